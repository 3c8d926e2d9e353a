"""Move the ref of an action: a tag keeps its style, and a commit moves with its comment."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from upgrader import versions
from upgrader.catalog.actions import Tags, action_tags, bundled_tags, retirement, supported_here
from upgrader.catalog.catalog import Catalog
from upgrader.index.model import Mention, Role
from upgrader.migrate.ledger import Ledger
from upgrader.plan.model import Edit
from upgrader.rulebook.rule import LATEST, Mode, Rule, Upgrade
from upgrader.syntax.document import Document
from upgrader.syntax.lines import comment_start
from upgrader.syntax.model import Span

_AT_TARGET = "it is already at the target"
# `# v4.1.1`, `# tag=v3`, `# pin@v2`, `# 4.1.1`; not the versions of `# until v5 is out`.
_COMMENTED_VERSION = re.compile(
    r"#\s*(?:(?:renovate|tag|version|release|pin):? )?(?:\S*[=@/])?(?:v|(?=\d+\.\d))"
    r"(\d{1,9}(?:\.\d{1,9}){0,3})(?![\w-]|\.\d)",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class VersionComment:
    version: str
    span: Span


@dataclass(frozen=True)
class _Target:
    version: str
    tags: Tags
    until: date | None  # a release that the tool chooses must be as old as this
    floats: bool  # the user named no version, so `v3` may become `v4` rather than `v4.2.2`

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
    wanted = "" if upgrade.to == LATEST else upgrade.to
    # The bundled tags lag, so only the live ones can say what is newest.
    tags = action_tags(catalog, upgrade.toolkit, needed=True)
    newest = tags.newest(wanted, _cooled_until(rule, catalog))
    return None if newest is None or _failure(catalog, upgrade.toolkit, newest) else newest


def decide(ledger: Ledger, upgrade: Upgrade, mentions: Iterable[Mention]) -> None:
    if upgrade.to is None or ledger.rule.mode in (Mode.ADD, Mode.DROP):
        for mention in mentions:
            ledger.keep(mention, f"a step runs one version, so mode '{ledger.rule.mode}' leaves it")
        return
    target = None
    for mention in mentions:
        if reason := _not_a_pin(ledger.document(mention), mention):
            ledger.keep(mention, reason)
        else:
            target = target or _target(ledger, upgrade.toolkit, upgrade.to)
            _decide(ledger, mention, upgrade.source, target)


def bring_along(ledger: Ledger, mention: Mention, oldest: str, code: str, reason: str) -> None:
    """Move a ref that the rule does not name, no further than another upgrade needs."""
    tags = action_tags(ledger.catalog, mention.toolkit)
    _move(ledger, mention, _Target(oldest, tags, _cooled_until(ledger.rule, ledger.catalog), True))
    if ledger.changed(mention):
        ledger.decisions[mention] = replace(ledger.decisions[mention], reason=reason, code=code)


def new_ref(ledger: Ledger, mention: Mention) -> str:
    """The ref as it will stand."""
    edits = ledger.decisions[mention].edits if ledger.changed(mention) else ()
    old = ledger.document(mention).text[mention.start : mention.end]
    return next((edit.text for edit in edits if edit.start == mention.start), old)


def _target(ledger: Ledger, action: str, to: str) -> _Target:
    is_bundled = to in bundled_tags(ledger.catalog, action).names
    tags = action_tags(ledger.catalog, action, needed=not is_bundled)
    asked = next((u.to for u in ledger.rule.upgrades if u.toolkit == action), None) or to
    last_of_major = tags.newest(versions.cut(to, 1)) or to
    allows_major = versions.is_range(asked) and versions.matches(last_of_major, asked)
    # `==7,<=7.0.1` is how a pull request remembers "v7, which was 7.0.1 then".
    floats = asked == LATEST or allows_major or asked.startswith(f"=={versions.major(to)},")
    return _Target(to, tags, _cooled_until(ledger.rule, ledger.catalog), floats)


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


def _decide(ledger: Ledger, mention: Mention, source: str | None, target: _Target) -> None:
    comment = version_comment(ledger.document(mention), mention)
    version = mention.version or (comment.version if comment else "")
    reason = _why_it_stays(version, source, target) if version else ""
    if not mention.version:
        if reason:
            ledger.keep(mention, f"its commit is no known release, and by its comment {reason}")
        else:
            why = "its commit is no known release, so moving it might undo a fix"
            ledger.ask(mention, "unknown-commit", why)
    elif not reason:
        _move(ledger, mention, target)
    elif ledger.rule.pin and (mention.kind, reason) == ("tag", _AT_TARGET):
        running = target.tags.release_at(target.tags.commits.get(new_ref(ledger, mention), ""))
        exact = version if version in target.tags.releases else running or version
        _move_commit(ledger, mention, _Target(exact, target.tags, target.until, floats=False))
    else:
        ledger.keep(mention, reason)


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


def _move(ledger: Ledger, mention: Mention, target: _Target) -> None:
    pinned = mention.kind == "sha" or ledger.rule.pin
    (_move_commit if pinned else _move_tag)(ledger, mention, target)
    if not ledger.changed(mention):
        return
    if target.tags.may_be_ahead:
        ledger.doubt(mention, f"this server's copy of {mention.toolkit} may lack that release")
    supported = supported_here(ledger.catalog, mention.toolkit)
    if supported and not versions.matches(target.version, supported):
        reason = f"Enterprise Server supports only {mention.toolkit} {supported}"
        ledger.hazard(mention, "enterprise-server", reason, "Choose an older 'to' in the rule.")


def _move_tag(ledger: Ledger, mention: Mention, target: _Target) -> None:
    version = _in_same_style(mention.version, target)
    tag = target.tags.names.get(version)
    if tag is None and target.tags.complete:
        _ask_for_release(ledger, mention, target)
        return
    old = new_ref(ledger, mention)
    written = tag or (old[0] if old[0] in "vV" else "") + version
    _change(ledger, mention, version, written, version)
    if tag is None:
        ledger.doubt(mention, f"nothing confirms that {mention.toolkit} has a tag {written}")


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


def _move_commit(ledger: Ledger, mention: Mention, target: _Target) -> None:
    if (release := target.release) is None:
        _ask_for_release(ledger, mention, target)
        return
    _change(ledger, mention, release, target.tags.commit(release), target.tags.names[release])


def _ask_for_release(ledger: Ledger, mention: Mention, target: _Target) -> None:
    name = f"{mention.toolkit} {target.version}"
    if target.until and target.tags.newest(target.version):
        ledger.keep(mention, f"every release of {name} is younger than the cooldown")
    elif target.tags.complete and ledger.catalog.enterprise_server:
        answer = "Have an admin update the copy with actions-sync, or choose an older 'to'."
        ledger.ask(mention, "never-published", f"this server's copy lacks {name}", answer)
    elif target.tags.complete:
        ledger.ask(mention, "never-published", f"{name} has no tag", "Correct 'to' in the rule.")
    else:
        answer = "Run it with access to GitHub, or edit the commit by hand."
        ledger.ask(mention, "unknown-release", f"the commit of {name} is not known", answer)


def _change(ledger: Ledger, mention: Mention, version: str, ref: str, label: str) -> None:
    document = ledger.document(mention)
    edits = [Edit(mention.path, mention.start, mention.end, ref)]
    comment = version_comment(document, mention)
    if comment and (mention.kind == "sha" or _only_repeats(document, mention, comment)):
        edits.append(Edit(mention.path, *comment.span, version))
    elif ledger.rule.pin and mention.kind == "tag":
        edits += _new_comment(document, mention, label)
    pinned = "it is pinned to a release's commit"
    reason = pinned if mention.kind == "sha" or ledger.rule.pin else "it names the action's version"
    ledger.change(mention, reason, *edits, to=version)
    if failure := _failure(ledger.catalog, mention.name, version):
        ledger.doubt(mention, failure)


def _comment_span(document: Document, mention: Mention) -> Span:
    start, end = document.line_span(mention.line)
    return start + comment_start(document.text[start:end]), end


def version_comment(document: Document, mention: Mention) -> VersionComment | None:
    """The version that the comment at the end of the line begins with."""
    found = _COMMENTED_VERSION.match(document.text, *_comment_span(document, mention))
    if found is None or document.line_text(mention.line).count("@") > found[0].count("@") + 1:
        return None
    return VersionComment(found[1], found.span(1))


def _only_repeats(document: Document, mention: Mention, comment: VersionComment) -> bool:
    """Beside a tag, a comment that says more than the version gives a reason, and stays."""
    rest = document.text[comment.span[1] : document.line_span(mention.line)[1]]
    return not rest.strip() and versions.compare(comment.version, mention.version) == 0


def _new_comment(document: Document, mention: Mention, tag: str) -> list[Edit]:
    node = document.yaml.at(mention.start)
    if node and node.style == "block_scalar":  # there a comment would be part of the value
        return []
    at = len(document.text[: _comment_span(document, mention)[0]].rstrip(" \t"))
    return [Edit(mention.path, at, at, f" # {tag}")]
