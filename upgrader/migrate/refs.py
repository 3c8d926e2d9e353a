"""Move the ref of an action: a tag keeps its style, and a commit moves with its comment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from upgrader import versions
from upgrader.catalog.actions import Tags, action_tags, bundled_tags, retirement, supported_here
from upgrader.catalog.catalog import Catalog
from upgrader.index.actions import VersionComment, comment_span, tag_prefix, version_comment
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Outcome, Request, Target, ask, doubt, hazard, keep
from upgrader.rulebook.migration import Migration
from upgrader.rulebook.rule import CHOICES, MINOR, PATCH, Mode, Rule, Upgrade
from upgrader.syntax.document import Document

_AT_TARGET = "it is already at the target"


@dataclass(frozen=True)
class _Target:
    version: str
    tags: Tags
    until: date | None  # a release that the tool chooses must be as old as this
    floats: bool  # the user named no version, so `v3` may become `v4` rather than `v4.2.2`
    prefix: str = ""  # the `lint/` of `lint/v1.0.0`; `tags` are those under it, without it

    @property
    def release(self) -> str | None:
        if self.version in self.tags.releases:
            return self.version
        fitting = self.tags.newest(self.version, self.until)
        return fitting if fitting and versions.within(fitting, self.version) else None


def resolve(upgrade: Upgrade, rule: Rule, catalog: Catalog) -> str | None:
    """The version that `latest` or a range stands for; None if nothing known fits."""
    if upgrade.to is None or versions.is_version(upgrade.to):
        return upgrade.to
    wanted = "" if upgrade.to in CHOICES else upgrade.to
    # The bundled tags lag, so only the live ones can say what is newest.
    tags = action_tags(catalog, upgrade.toolkit, needed=True)
    newest = tags.newest(wanted, _cooled_until(rule, catalog))
    return None if newest is None or _failure(catalog, upgrade.toolkit, newest) else newest


def decide(request: Request, wanted: Target, mention: Mention) -> Iterator[Outcome]:
    if not wanted.to or (request.rule.mode in (Mode.ADD, Mode.DROP) and not wanted.reason):
        yield keep(mention, f"a step runs one version, so mode '{request.rule.mode}' leaves it")
    elif reason := _not_a_pin(request.document(mention), mention):
        yield keep(mention, reason)
    else:
        for each in _decide(request, mention, wanted.source, _target(request, wanted, mention)):
            if wanted.reason and isinstance(each, Change):
                each = replace(each, reason=wanted.reason)
            yield each


def bring_along(
    request: Request, mention: Mention, oldest: str, migration: Migration
) -> Iterator[Outcome]:
    """Move a ref that the rule does not name, no further than another upgrade needs."""
    tags = action_tags(request.catalog, mention.toolkit)
    target = _Target(oldest, tags, _cooled_until(request.rule, request.catalog), floats=True)
    for outcome in _move(request, mention, target):
        yield (
            replace(outcome, reason=migration.why, code=migration.code)
            if isinstance(outcome, Change)
            else outcome
        )


def _target(request: Request, wanted: Target, mention: Mention) -> _Target:
    action, to, until = mention.toolkit, wanted.to, _cooled_until(request.rule, request.catalog)
    is_bundled = to in bundled_tags(request.catalog, action).names
    tags = action_tags(request.catalog, action, needed=not is_bundled)
    asked = next((u.to for u in request.rule.upgrades if u.toolkit == wanted.name), None) or to
    if prefix := tag_prefix(_ref(request, mention)):
        tags = tags.under(prefix)
        if not versions.is_version(asked):  # each part of such a repository has its own newest
            to = tags.newest("" if asked in CHOICES else asked, until) or mention.version
    if asked in (MINOR, PATCH) and mention.version:
        line = versions.cut(mention.version, 1 if asked == MINOR else 2)
        to = tags.newest(line, until) or mention.version
    last_of_major = tags.newest(versions.cut(to, 1)) or to
    allows_major = versions.is_range(asked) and versions.matches(last_of_major, asked)
    # `==7,<=7.0.1` is how a pull request remembers "v7, which was 7.0.1 then".
    floats = asked in CHOICES or allows_major or asked.startswith(f"=={versions.major(to)},")
    return _Target(to, tags, until, floats, prefix)


def _ref(request: Request, mention: Mention) -> str:
    return request.document(mention).text[mention.start : mention.end]


def _cooled_until(rule: Rule, catalog: Catalog) -> date | None:
    return catalog.today - rule.cooldown if rule.cooldown else None


def _failure(catalog: Catalog, uses: str, version: str) -> str:
    end = retirement(catalog, uses, version)
    return f"it was retired on {end.day}: {end.reason}" if end and end.fails else ""


def _not_a_pin(document: Document, mention: Mention) -> str:
    if mention.role is Role.COMMENT:
        return "it is commented out"
    if mention.kind == "branch":
        return "it follows a branch"
    node = document.yaml.at(mention.start)  # None in a template, which is not YAML yet
    return "it is text, not a step" if node and node.name != "uses" else ""


def _decide(
    request: Request, mention: Mention, source: str | None, target: _Target
) -> Iterator[Outcome]:
    comment = version_comment(request.document(mention), mention)
    version = mention.version or (comment.version if comment else "")
    reason = _why_it_stays(version, source, target) if version else ""
    if not mention.version:
        if reason:
            yield keep(mention, f"its commit is no known release, and by its comment {reason}")
        else:
            why = "its commit is no known release, so moving it might undo a fix"
            yield ask(mention, "unknown-commit", why)
    elif not reason:
        yield from _move(request, mention, target)
    elif request.rule.pin and (mention.kind, reason) == ("tag", _AT_TARGET):
        tag = _ref(request, mention).removeprefix(target.prefix)
        running = target.tags.release_at(target.tags.commits.get(tag, ""))
        exact = version if version in target.tags.releases else running or version
        pinned = replace(target, version=exact, floats=False)
        yield from _move_commit(request, mention, pinned)
    else:
        yield keep(mention, reason)


def _why_it_stays(version: str, source: str | None, target: _Target) -> str:
    if source and not versions.matches(version, source):
        return f"it is not at {source}"
    sign = versions.compare(version, target.version)
    # Only a `from` that names the version itself asks for a downgrade, or for `v4` to be narrowed.
    named = source is not None and versions.is_version(source) and versions.within(version, source)
    if sign > 0 and not (named and source and versions.compare(source, target.version) > 0):
        return "it is newer than the target"
    narrowed = named and not target.floats and not versions.within(version, target.version)
    return _AT_TARGET if sign == 0 and not narrowed else ""


def _move(request: Request, mention: Mention, target: _Target) -> Iterator[Outcome]:
    pinned = mention.kind == "sha" or request.rule.pin
    outcomes = list((_move_commit if pinned else _move_tag)(request, mention, target))
    is_moved = isinstance(outcomes[0], Change)
    if is_moved and target.tags.may_be_ahead:
        yield doubt(mention, f"this server's copy of {mention.toolkit} may lack that release")
    yield from outcomes
    supported = supported_here(request.catalog, mention.toolkit)
    if is_moved and supported and not versions.matches(target.version, supported):
        reason = f"Enterprise Server supports only {mention.toolkit} {supported}"
        yield hazard(mention, "enterprise-server", reason, "Choose an older 'to' in the rule.")


def _move_tag(request: Request, mention: Mention, target: _Target) -> Iterator[Outcome]:
    version = _in_same_style(mention.version, target)
    tag = target.tags.names.get(version)
    if tag is None and target.tags.complete:
        yield _without_release(request, mention, target)
        return
    old = _ref(request, mention).removeprefix(target.prefix)
    written = target.prefix + (tag or (old[0] if old[0] in "vV" else "") + version)
    yield from _change(request, mention, version, written, version)
    if tag is None:
        yield doubt(mention, f"nothing confirms that {mention.toolkit} has a tag {written}")


def _in_same_style(old: str, target: _Target) -> str:
    """As precise as the old tag where such a tag exists, and never shorter than the user's `to`."""
    precision = len(versions.parts(old))
    if not target.floats:
        precision = max(precision, len(versions.parts(target.version)))
    if precision == len(versions.parts(target.version)) and target.version in target.tags.names:
        return target.version
    release = target.release or target.version
    short = versions.cut(release, precision)
    return short if short in target.tags.names else release


def _move_commit(request: Request, mention: Mention, target: _Target) -> Iterator[Outcome]:
    if (release := target.release) is None:
        yield _without_release(request, mention, target)
    else:
        tag = target.prefix + target.tags.names[release]
        yield from _change(request, mention, release, target.tags.commit(release), tag)


def _without_release(request: Request, mention: Mention, target: _Target) -> Outcome:
    name = f"{mention.toolkit} {target.prefix}{target.version}"
    if target.until and target.tags.newest(target.version):
        return keep(mention, f"every release of {name} is younger than the cooldown")
    if target.tags.complete and request.catalog.enterprise_server:
        answer = "Have an admin update the copy with actions-sync, or choose an older 'to'."
        return ask(mention, "never-published", f"this server's copy lacks {name}", answer)
    if target.tags.complete:
        return ask(mention, "never-published", f"{name} has no tag", "Correct 'to' in the rule.")
    answer = "Run it with access to GitHub, or edit the commit by hand."
    return ask(mention, "unknown-release", f"the commit of {name} is not known", answer)


def _change(
    request: Request, mention: Mention, version: str, ref: str, label: str
) -> Iterator[Outcome]:
    document = request.document(mention)
    edits = [Edit(mention.path, mention.start, mention.end, ref)]
    comment = version_comment(document, mention)
    if comment and (mention.kind == "sha" or _only_repeats(document, mention, comment)):
        edits.append(Edit(mention.path, *comment.span, version))
    elif request.rule.pin and mention.kind == "tag":
        edits += _new_comment(document, mention, label)
    is_pinned = mention.kind == "sha" or request.rule.pin
    reason = "it is pinned to a release's commit" if is_pinned else "it names the action's version"
    yield Change(mention, tuple(edits), reason, version)
    if failure := _failure(request.catalog, mention.name, version):
        yield doubt(mention, failure)


def _only_repeats(document: Document, mention: Mention, comment: VersionComment) -> bool:
    """Beside a tag, a comment that says more than the version gives a reason, and stays."""
    rest = document.text[comment.span[1] : document.line_span(document.line_of(comment.span[1]))[1]]
    return not rest.strip() and versions.compare(comment.version, mention.version) == 0


def _new_comment(document: Document, mention: Mention, tag: str) -> list[Edit]:
    node = document.yaml.at(mention.start)
    if node and node.style == "block_scalar":  # there a comment would be part of the value
        return []
    at = len(document.text[: comment_span(document, mention.line)[0]].rstrip(" \t"))
    return [Edit(mention.path, at, at, f" # {tag}")]
