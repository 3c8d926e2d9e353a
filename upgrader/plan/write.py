"""Write a version in the notation and precision of the place where the old one stands."""

import re

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.index import notation
from upgrader.index.artifacts import artifacts_of, image_of
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Objection, Request, Target, ask, keep
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import quote_around

UNKNOWN_RELEASE = "unknown-release"
# In these languages a number without quotes is a number, so 3.10 would be read as 3.1.
_TYPED = (
    *(".json", ".jsonnet", ".libsonnet", ".toml", ".ps1", ".psm1", ".hcl", ".tf", ".tfvars"),
    *(".groovy", ".gradle", ".kts", ".bzl", ".star", ".nix", "jenkinsfile"),
)
_STAYS_A_NUMBER = re.compile(r"\d+|\d+\.\d*[1-9]")
_IS_NUMBER = re.compile(r"\btype *[:=] *[\"']?number\b")
_EARLIER_CEILING = re.compile(r"< *v?(\d+(?:\.\d+)*) *,? *>= *v?$")
_CEILING = re.compile(r"(?: *,? *< *v?|, ?(?=[\d.]+\)))(\d+(?:\.\d+)*)")


def move(
    request: Request, target: Target, mention: Mention, reason: str = ""
) -> Change | Objection:
    toolkit, to = target.toolkit, target.to
    version = _version_for(request, target, mention)
    text = notation.write(toolkit, mention.form, version) if version else None
    if version is None or text is None:
        question = f"Which {toolkit.title} {to} release is meant? This place needs more than {to}."
        return ask(mention, UNKNOWN_RELEASE, question, "Give the whole version as the rule's 'to'.")
    if mention.version.partition("-")[2] not in ("", version.partition("-")[2]):
        question = f"Which kind of machine is meant? This is {mention.version}; the rule says {to}."
        return ask(mention, "runner-variant", question)
    whole = max(to, version, key=len)
    reason = reason or target.reason or f"{toolkit.title} {mention.version} becomes {version}"
    if (end := suffix_end(request.document(mention), mention, to)) is not None:
        edit = Edit(mention.path, mention.start, end, to)
        return Change(mention, (edit,), f"{toolkit.title} becomes {to}", to)
    return rewrite(request, mention, text, reason, whole)


def suffix_end(document: Document, mention: Mention, to: str) -> int | None:
    """Where a version ends that takes the numbered suffix of `4.1-p3` or `2.0.0-rc1`, if it does.

    A suffix of the same shape is replaced. A pre-release's is added to any whole version.
    """
    suffix = to.removeprefix(to.partition("-")[0])
    if mention.form != "{version}" or mention.operator or not suffix[-1:].isdigit():
        return None
    alike = re.compile(re.sub(r"\d+", r"\\d+", re.escape(suffix)) + r"(?!\w)")
    if found := alike.match(document.lowered, mention.start + len(mention.version)):
        return found.end()
    is_whole = len(versions.parts(mention.version)) == len(versions.parts(to))
    return mention.end if is_whole and suffix.startswith(("-rc", "-alpha", "-beta")) else None


def rewrite(
    request: Request, mention: Mention, text: str, reason: str, to: str
) -> Change | Objection:
    """Put a text in place of a mention's, in quotes if it would otherwise change its meaning."""
    document = request.document(mention)
    if text == document.lowered[mention.start : mention.end]:
        return keep(mention, "written the same for the new version")
    if quote := _quote_needed(document, mention, text):
        node = document.yaml.at(mention.start)
        record = node.parent if node else next(document.brackets_at(mention.start), None)
        is_default = mention.name == "default"
        if is_default and record and _IS_NUMBER.search(document.text, record.start, record.end):
            question = f"This input is a number, and {text} cannot be one. Make its type 'string'?"
            return ask(mention, "number-input", question)
        text = f"{quote}{text}{quote}"
    return Change(mention, (Edit(mention.path, mention.start, mention.end, text),), reason, to)


def ceiling_of(document: Document, floor: Mention) -> re.Match[str] | None:
    """The `<4.7` of `>=4.6.1,<4.7`, or of `<4.7,>=4.6.1`."""
    if floor.operator != ">=":
        return None
    earlier = _EARLIER_CEILING.search(document.text, document.line_span(floor.line)[0], floor.start)
    return earlier or _CEILING.match(document.text, floor.end)


def ceiling_above(ceiling: str, version: str) -> str:
    """The next ceiling in the same style: above 5.0.3, `4.7` gives 5.1 and `5.0` gives 6.0."""
    parts, numbers = versions.parts(ceiling), versions.numbers(ceiling)
    telling = max((at for at, number in enumerate(numbers) if number), default=0)
    new = [*versions.numbers(version), 0, 0, 0][: telling + 1]
    new[-1] += 1
    padded = (
        str(n).zfill(len(p) if p.startswith("0") else 0) for n, p in zip(new, parts, strict=False)
    )
    return ".".join([*padded, *parts[telling + 1 :]])


def _quote_needed(document: Document, mention: Mention, text: str) -> str:
    old = document.text[mention.start : mention.end]
    if _STAYS_A_NUMBER.fullmatch(text) or not re.fullmatch(r"\d+(\.\d+)?", old):
        return ""
    node = document.yaml.at(mention.start)
    plain = (each for each in (node, node and node.key) if each and each.style == "plain_scalar")
    if any((each.start, each.end) == (mention.start, mention.end) for each in plain):
        loses_zero = re.fullmatch(r"\d+\.\d*0", text)
        return (
            ("'" if document.text.count("'") > document.text.count('"') else '"')
            if loses_zero
            else ""
        )
    is_alone = re.search(r"[=:\[,(] *$|^\s*$", document.before(mention.start)) and re.match(
        r" *(?:[,\])}#;\r\n]|$)", document.text[mention.end : mention.end + 10]
    )
    column = mention.start - document.line_span(mention.line)[0]
    around = quote_around(document.line_text(mention.line), column)
    is_inline_json = around == "'" and re.search(r"'\[[^']*$", document.before(mention.start))
    is_typed = document.path.lower().endswith(_TYPED) or document.kind is Kind.PROGRAM
    return (
        '"'
        if is_alone
        and not document.in_comment(mention.start)
        and (is_inline_json or (is_typed and not around))
        else ""
    )


def _version_for(request: Request, target: Target, mention: Mention) -> str | None:
    """The target at the precision of this place; None if nobody knows that many numbers."""
    style, to = target.toolkit.short_versions, target.to
    shown = notation.precision(mention.form, mention.version)
    if "{variant}" in mention.form:
        return (
            to
            if "-" in to
            else "-".join([versions.cut(to, shown), *mention.version.split("-")[1:]])
        )
    if style == "zero" and "." in to and shown > 1:
        # The `7.2` that a rule for 7.2.1 reaches is the series, and not 7.2.0.
        is_series = shown == 2 and versions.parts(target.source or "")[2:] not in ([], ["0"])
        return versions.series(to) if is_series else _with_or_without_zero(mention, to)
    if mention.form == "{version}" and versions.compare(mention.version, to) == 0:
        return to
    document = request.document(mention)
    is_exact = (
        document.before(mention.start).endswith("==")
        and document.text[mention.end : mention.end + 2] != ".*"
    )
    if (
        mention.form == "{version}"
        and not target.toolkit.has_file
        and (shown > 2 or is_exact)
        and shown < len(versions.parts(to))
        and not _is_shortened(request, mention)
    ):
        return to  # it names one release, and cut short it would name another
    if _takes_all_of_target(request, target, mention):
        return to
    if shown <= len(versions.parts(to)):
        return versions.cut(to, shown)
    is_range = mention.operator or request.document(mention).before(mention.start).endswith(
        ("~", "^", "~=")
    )
    is_first = mention.role is Role.REMOVAL and mention.version.endswith(".0")  # `zork/3.2.0/cache`
    if is_first or (is_range and mention.role is not Role.SELECTOR):
        return versions.cut(f"{to}.0.0.0", shown)  # the first release of a series is its floor
    is_file_name = document.text.startswith(("_", "-"), mention.end) and not target.toolkit.has_file
    is_plain_image = not target.toolkit.has_file and _is_in_image(request, mention)
    if is_file_name and not is_plain_image and shown > len(versions.parts(target.release)):
        return None
    if target.release != to or (style != "newest" and to in request.catalog.releases(target.name)):
        return versions.cut(target.release, shown)
    is_valid = is_plain_image or (mention.kind == "image" and style == "newest")
    # Nothing lists the releases, so the user's word holds. An address or path needs the exact name.
    is_value = mention.kind == "requirement" or (mention.name and not mention.kind)
    is_as_asked = (
        is_value and not target.toolkit.has_file and "/" not in document.before(mention.start)
    )
    return to if is_valid or is_as_asked or mention.only_describes else None


def _is_in_image(request: Request, mention: Mention) -> bool:
    return mention.kind == "image" or any(map(image_of, artifacts_of(request.index, mention)))


def holds_whole_source(document: Document, target: Target, mention: Mention) -> bool:
    """It is exactly the rule's `from`, in a place that can take a longer version too."""
    is_wildcard = document.text.startswith((".x", ".*", "*"), mention.end)
    is_whole = mention.form == "{version}" and (bool(mention.kind) or not mention.is_spelled)
    return is_whole and target.source == mention.version and not is_wildcard


def _takes_all_of_target(request: Request, target: Target, mention: Mention) -> bool:
    """In `1.20..1.21.4` the last number must go somewhere, if no pin has three."""
    is_longer = "." in mention.version and target.to.count(".") > mention.version.count(".")
    return (
        is_longer
        and mention.sets_version
        and bool(mention.kind)  # a setting, as in a Pipfile, may take only a series
        and holds_whole_source(request.document(mention), target, mention)
        and not _is_shortened(request, mention)
        and not _is_continued(request.project, mention.version)
    )


def _is_shortened(request: Request, mention: Mention) -> bool:
    """The project writes this release, or the toolkit's others, with more numbers elsewhere."""
    others = [other.version for other in request.index.mentions(mention.toolkit)]
    if mention.version.count(".") < 2:
        return any(other.startswith(f"{mention.version}.") for other in others)
    has_longer = any(other.count(".") > mention.version.count(".") for other in others)
    return has_longer or _is_continued(request.project, mention.version)


@cached_on_first_argument
def _is_continued(project: Project, version: str) -> bool:
    """Three numbers rarely begin a longer version by chance, whatever its name."""
    longer = re.compile(rf"(?<![\d.]){re.escape(version)}\.\d")
    return any(longer.search(document.text) for document in project.holding([f"{version}."]))


def _with_or_without_zero(mention: Mention, to: str) -> str:
    """Where 6.2.0 is published as `6.2`, it is written so; 6.2.4 is never `6.2`."""
    whole = versions.cut(f"{to}.0", 3)
    if mention.form == "{major}.{minor}":
        return versions.series(to)
    writes_zero = mention.form != "{version}" or versions.parts(mention.version)[2:] == ["0"]
    return whole if writes_zero else whole.removesuffix(".0")
