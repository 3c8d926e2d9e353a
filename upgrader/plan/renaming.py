"""Read an old name with one of a vendor name's forms, and write the new name with another."""

import re
from dataclasses import dataclass
from functools import lru_cache

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.index import notation
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Proposal
from upgrader.plan.targets import target_for
from upgrader.rulebook.vendor_names import RELEASE, Form, Template, VendorName
from upgrader.syntax.model import Span
from upgrader.syntax.text import from_user


@dataclass(frozen=True)
class Reading:
    """An old name in a line."""

    name: VendorName
    span: Span
    form: Form | None = None  # None if it was found by `reads` or `kinds`
    template: Template | None = None
    match: re.Match[str] | None = None

    def part(self, field: str) -> Span | None:
        is_read = self.template and field in self.template.fields
        return self.match.span(field) if self.match and is_read else None


@dataclass(frozen=True)
class Renaming:
    form: Form
    edits: tuple[Edit, ...]  # within the line; none if only the number changes


def release_of(proposal: Proposal, mention: Mention) -> str:
    """The whole release that a mention moves to, as far as it is known."""
    request = proposal.request
    target = request.targets.get(mention.toolkit)
    to = proposal.version_after(mention)
    # With `patch`, or where it is carried, a toolkit may move to several releases.
    is_another = mention in proposal.changes and target and target.source and to != mention.version
    if target and target.to and not (is_another and versions.compare(target.release, to)):
        return target.release
    return target_for(request, request.toolkit(mention.toolkit), None, to).release


def series_at(proposal: Proposal, toolkit: str, at: Mention, *, builds: bool = False) -> str | None:
    """The newest series that holds at a place after the upgrade, if all are of one major."""

    def usable(other: Mention) -> bool:
        return builds or (other.role is not Role.BUILD and "." in other.version)

    evidence = version_evidence(proposal.request.index, toolkit, at, usable)
    after = map(proposal.version_after, evidence.mentions if evidence else ())
    found = set(map(versions.series, after))
    return versions.newest(found) if len(set(map(versions.major, found))) == 1 else None


def read_name(name: VendorName, mention: Mention, line: str, span: Span) -> Reading | None:
    """The longest name around a version. A form counts only for the versions that it is for."""
    forms = [f for f in name.forms if f.holds(mention.version) and not f.release_keys]
    templates = [(f, f.template) for f in forms if f.template] + [(None, t) for t in name.reads]
    readings = (
        Reading(name, match.span(), form, template, match)
        for form, template in templates
        for match in _matches(template, line)
        if match.start() <= span[0] and span[1] <= match.end()
    )
    own = (each for each in readings if not _is_in_part(each, span))
    if longest := max(own, key=lambda each: each.span[1] - each.span[0], default=None):
        return longest
    is_by_kind = not name.reads and (not name.forms or any(not f.template for f in forms))
    return Reading(name, span) if name.kinds and is_by_kind else None


def write_name(
    proposal: Proposal, mention: Mention, reading: Reading, line: str
) -> Renaming | None:
    """In the form that it has if that still holds, else in the first that can be filled in."""
    release, forms = release_of(proposal, mention), reading.name.forms
    ordered = sorted(forms, key=lambda form: (not form.release_keys, form is not reading.form))
    for form in (each for each in ordered if each.holds(release)):
        if form.template is None:
            return Renaming(form, ())
        if (edits := _edits(proposal, mention, reading, form.template, line)) is not None:
            return Renaming(form, edits)
    return None


def facts_of(proposal: Proposal, mention: Mention) -> Release:
    releases, release = (
        proposal.request.catalog.releases(mention.toolkit),
        release_of(proposal, mention),
    )
    return releases.get(release) or releases.get(f"{release}.0", {})


@lru_cache(maxsize=1024)  # a line may hold many versions
def _matches(template: Template, line: str) -> list[re.Match[str]]:
    return list(template.pattern.finditer(line))


def _is_in_part(reading: Reading, span: Span) -> bool:
    parts = map(reading.part, reading.template.parts if reading.template else ())
    return any(part[0] <= span[0] < part[1] for part in parts if part)


def _edits(
    proposal: Proposal, mention: Mention, reading: Reading, template: Template, line: str
) -> tuple[Edit, ...] | None:
    """The text between the parts is replaced. A part is not, so a version in it can move too."""
    edits, (at, end), text = [], reading.span, ""
    for token in template.tokens:
        field = token[1:-1]
        if len(token) == 1:
            text += from_user(token)
        elif field not in template.parts:
            if (value := _value(proposal, mention, reading, field)) is None:
                return None
            text += value
        elif (part := reading.part(field)) is None:
            return None
        elif part[0] < at:  # the new name has its parts in another order
            text += line[slice(*part)]
        else:
            edits.append(Edit(mention.path, at, part[0], text))
            at, text = part[1], ""
    edits.append(Edit(mention.path, at, end, text))
    return tuple(edit for edit in edits if line[edit.start : edit.end].lower() != edit.text.lower())


def _value(proposal: Proposal, mention: Mention, reading: Reading, field: str) -> str | None:
    if field.startswith(RELEASE):
        value = facts_of(proposal, mention).get(field.removeprefix(RELEASE))
        return value if isinstance(value, str) else None
    other, _, field = field.rpartition(".")
    toolkit = proposal.request.toolkit(other or mention.toolkit)
    version = release_of(proposal, mention)
    if other:
        series = series_at(proposal, other, mention) or series_at(
            proposal, other, mention, builds=True
        )
        return notation.write(toolkit, f"{{{field}}}", series) if series else None
    if toolkit.short_versions == "zero":
        version = versions.cut(f"{version}.0.0", 3)
        version = version.removesuffix(".0") if field == "version" else version
    elif field == "version" and (old := reading.part("version")) and reading.match:
        version = versions.cut(version, reading.match.string.count(".", *old) + 1)
    return notation.write(toolkit, f"{{{field}}}", version)
