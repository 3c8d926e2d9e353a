"""Start from each number of a file, and ask whether it is one toolkit's version."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import NamedTuple

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.index import notation
from upgrader.index.claims import (
    Basis,
    Claim,
    claims_around,
    claims_in_word,
    declaration,
    value_binding,
)
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.owners import Finding, fit, says_nothing, weigh
from upgrader.index.parts import with_other_parts
from upgrader.index.roles import operator_at, role_at
from upgrader.index.sites import Site, sites
from upgrader.index.spellings import Spelled, spelled_in
from upgrader.index.variables import MOST_LINKS, Piece, Reference, Variables
from upgrader.index.words import is_generic, says_version
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.holders import SUBJECT_KEYS, holders
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE
from upgrader.syntax.model import Span, Use

_CONTEXT = 300  # bytes of a long line that are read on each side of a number
_WHOLE_FILE_BYTES = 65_536
_ADDRESS = re.compile(r"://[^\s\"']+")
_WHOLE_VALUE = re.compile(
    r"[=:\[,(-][ \t]*[\"']?[=~^]*v?$|^[\s\xef\xbb\xbf]*v?$|^\s*(?:arg|env) \w+ +v?$"
)
_KINDS = {Basis.IMAGE: "image", Basis.PACKAGE: "requirement", Basis.REPOSITORY: "download"}
_ROLES = {"floor": Role.BOUND, "support": Role.SUPPORT}


class Flow(NamedTuple):
    """A use of a variable, with the text around the number once the variable is filled in."""

    reference: Reference
    before: str
    after: str
    is_cut_short: bool = False  # the chain of variables goes on past the limit


def surroundings(
    variables: Variables | None, document: Document, start: int, end: int
) -> tuple[str, str]:
    """The line on each side of a span. An image's name is filled in if a variable holds it."""
    line_start, line_end = document.line_span(document.line_of(start))
    first = max(line_start, start - _CONTEXT)
    before = document.text[first:start]
    if variables and before.endswith((":", ":v")) and "$" in before:
        word = Piece(document, first + before.rfind(" ") + 1, start)
        before = document.text[first : word.start] + "".join(
            p.text for p in variables.expansions(word)[0]
        )
    return before, document.text[end : min(line_end, end + _CONTEXT)]


@cached_on_first_argument
def flows_from(variables: Variables, document: Document, start: int, end: int) -> list[Flow]:
    flows: list[Flow] = []
    seen: set[Reference] = set()
    pending = [(Piece(document, start, end), "", "", 0)]
    for piece, head, tail, depth in pending:  # it grows, as `A=$B` leads on from B to A
        binding = piece.document.binding_at(piece.start)
        if (
            binding is None
            or binding.use is not Use.VALUE
            or piece.document.in_comment(piece.start)
        ):
            continue
        names = tuple(holder.name for holder in list(holders(piece.document, binding))[:3])
        for value, reference in variables.uses(piece.document, piece.start, names):
            if reference in seen or not reference.is_unchanged and depth:
                continue
            seen.add(reference)
            before, after = surroundings(
                variables, reference.document, reference.start, reference.end
            )
            text = piece.document.text
            inner = text[value.start : piece.start] + head, tail + text[piece.end : value.end]
            inner = re.sub(r"\$\{\w+:-", "", inner[0]), inner[1].removeprefix("}")
            flows.append(Flow(reference, before + inner[0], inner[1] + after, depth == MOST_LINKS))
            if depth < MOST_LINKS:
                pending.append(
                    (Piece(reference.document, reference.start, reference.end), *inner, depth + 1)
                )
    return flows


def claims_on(document: Document, start: int, before: str, after: str) -> Iterator[Claim]:
    yield from declaration(document, start)
    yield from claims_in_word(before, after)
    yield from claims_around(document, start, before)


class Attribution:
    def __init__(
        self, toolkit: Toolkit, document: Document, variables: Variables | None, rulebook: Rulebook
    ) -> None:
        self._toolkit = toolkit
        self._document = document
        self._variables = variables
        self._rulebook = rulebook

    def mentions(self, lines: list[Span] | None = None) -> list[Mention]:
        document = self._document
        named = sorted(
            {s for word in self._toolkit.search_words for s in document.lines_holding(word)}
        )
        found: dict[int, Mention] = {}
        taken: set[int] = set()
        for start, end in named if lines is None else lines:
            for each in spelled_in(self._toolkit, document.text[start:end]):
                span = range(start + each.start, start + each.end)
                is_here = fnmatchcase(document.path.rpartition("/")[2].lower(), each.spelling.file)
                if (
                    is_here
                    and taken.isdisjoint(span)
                    and self._is_near(each.spelling.near, span.start)
                ):
                    taken.update(span)
                    if not each.is_ignored and (mention := self._spelled(start, each)):
                        found[mention.start] = mention
        starts = {start for start, _ in named}
        spans = self._searched() if lines is None else lines
        for site in (
            each for span in spans if self._toolkit.names for each in sites(document, *span)
        ):
            if site.start not in taken and (mention := self._inferred(site, starts)):
                found[site.start] = mention
        for mention in [each for each in found.values() if each.grade >= Grade.LIKELY]:
            found |= {each.start: each for each in self._repeats(mention, found, taken)}
        for mention in list(found.values()) if self._variables else ():
            found |= {part.start: part for part in self._parts(mention)}
        return _with_echoes(document, sorted(found.values(), key=lambda mention: mention.start))

    def _searched(self) -> list[Span]:
        """A large file is mostly data, so only what names the toolkit, or reaches that, is read."""
        document = self._document
        if len(document.text) < _WHOLE_FILE_BYTES // (4 if document.kind is Kind.OTHER else 1):
            return [(0, len(document.text))]
        return sorted(
            {*(piece[1:] for piece in _named_pieces(document, self._toolkit)), *self._sources}
        )

    @cached_property
    def _sources(self) -> set[Span]:
        """The values in this file that can reach a line or record which names the toolkit."""
        variables, document = self._variables, self._document
        if variables is None:
            return set()
        readers = (each for each in variables.reach(document) if variables.references(each))
        named = (piece for each in readers for piece in _named_pieces(each, self._toolkit))
        # In `${BASE}:${TAG}` only the value of BASE names the toolkit.
        tags = (
            Piece(document, each.end, document.line_span(document.line_of(each.end))[1])
            for each in variables.references(document)
            if document.text.startswith(":", each.end)
            for value in variables.values(each)
            if any(word in value.text.lower() for word in self._toolkit.search_words)
        )
        sources = (source for piece in (*named, *tags) for source in variables.sources(piece)[1:])
        return {(source.start, source.end) for source in sources if source.document is document}

    def _repeats(
        self, mention: Mention, found: dict[int, Mention], taken: set[int]
    ) -> Iterator[Mention]:
        """In one address the same number is the same version: `protobuf/v21.1/protoc-21.1.zip`."""
        document = self._document
        word = (
            next(
                (
                    w
                    for w in _ADDRESS.finditer(document.text, *document.line_span(mention.line))
                    if w.start() <= mention.start < w.end()
                ),
                None,
            )
            if "://" in document.before(mention.start)
            else None
        )
        for site in sites(document, *word.span()) if word and "." in mention.version else ():
            is_weaker = site.start not in taken and (
                site.start not in found or found[site.start].grade < mention.grade
            )
            if (
                is_weaker
                and site.is_dotted
                and versions.is_version(site.text)
                and versions.within(mention.version, site.text)
            ):
                yield replace(
                    mention, start=site.start, end=site.end, version=site.text, form="{version}"
                )

    def _parts(self, mention: Mention) -> list[Mention]:
        if mention.is_spelled or mention.grade is not Grade.SURE or not self._variables:
            return []
        flows = flows_from(self._variables, self._document, mention.start, mention.end)
        return with_other_parts(
            self._variables, self._document, mention, [f.reference for f in flows]
        )

    def _is_near(self, word: str, offset: int) -> bool:
        """On the same command, record or call."""
        document = self._document
        if not word or word in document.lowered[slice(*document.statement_at(offset))]:
            return True
        spans = [*document.brackets_at(offset), *document.scopes_at(offset)][:1]
        return any(word in document.lowered[each.start : each.end] for each in spans)

    def _spelled(self, line_start: int, found: Spelled) -> Mention | None:
        spelling, start = found.spelling, line_start + found.start
        site = next(sites(self._document, start, line_start + found.end + 12), None)
        suffix = site.suffix if site and site.end == line_start + found.end else ""
        site = Site(start, line_start + found.end, "", suffix)
        mention = self._mention(site, found.version, found.form, "", bool(spelling.kind))
        role = mention.role
        if not mention.only_describes:
            role = Role.BUILD if spelling.kind == "build" else _ROLES.get(spelling.role, role)
        if spelling.kind == "runner" and (role := self._runner_role(mention)) is None:  # type: ignore[assignment]
            return None
        operator = ">=" if spelling.role == "floor" else mention.operator
        evidence = f"spelling {spelling.text}"
        return replace(
            mention,
            role=role,
            kind=spelling.kind,
            found_by=evidence,
            until=spelling.until,
            operator=operator,
        )

    def _runner_role(self, mention: Mention) -> Role | None:
        """`ubuntu-22.04-arm` is a hosted runner; `ubuntu-22.04-16core` is somebody's own."""
        document = self._document
        start, end = document.word_at(mention.start)
        if mention.role is Role.IDENTIFIER or re.search(
            "[/:]", document.text[start - 1 : start] + document.text[end : end + 1].strip(":")
        ):
            return None  # a job's id names no runner, and required checks may depend on it
        is_whole = end == mention.end and document.text[start : mention.start].count("-") == 1
        is_hosted = is_whole and mention.version.partition("-")[2] in ("", *self._toolkit.variants)
        node = document.yaml.at(mention.start)
        if is_hosted and not (
            node and node.parent and node.parent.is_list and "self-hosted" in node.parent.text
        ):
            return Role.PIN if mention.role is Role.OUTSIDE else mention.role
        return Role.OUTSIDE if mention.role is Role.OUTSIDE or mention.name == "os" else None

    def _inferred(self, site: Site, named_lines: set[int]) -> Mention | None:
        toolkit, document = self._toolkit, self._document
        if (reading := notation.read_number(toolkit, site.text)) is None and not site.is_dotted:
            first = re.split("[-_]", site.text)[0]  # the `39` of `py39_4`
            site, reading = (
                Site(site.start, site.start + len(first), first),
                notation.read_number(toolkit, first),
            )
        if reading is None:
            return None
        line_start = document.text.rfind("\n", 0, site.start) + 1
        if not site.is_dotted and line_start not in named_lines:
            is_short = len(site.text) < 3 or not toolkit.has_file
            is_value = _WHOLE_VALUE.search(
                document.lowered[max(line_start, site.start - 80) : site.start]
            )
            if not document.kind.builds or (is_short and not is_value):
                return None
        before, after = surroundings(self._variables, document, site.start, site.end)
        finding = self._weigh(document, site.start, before, after, reading[0])
        is_held = isinstance(finding, Finding) or finding.basis in (Basis.KEY, Basis.SUBJECT)
        is_held = is_held and not any(
            c.is_firm and not says_nothing(c) for c in claims_in_word(before, after)
        )
        is_sure = isinstance(finding, Finding) and finding.grade is Grade.SURE
        may_flow = is_held and (is_sure or any(a <= site.start < b for a, b in self._sources))
        flowed = self._flowed(site, reading[0], finding) if may_flow else None
        if isinstance(finding, Claim) and flowed is None:
            return None
        grade, claim = finding if isinstance(finding, Finding) else (Grade.UNOWNED, None)
        if claim and _has_own_number(toolkit, claim, reading[0]):
            return None
        if not site.is_dotted and claim and not _may_be_version(toolkit, site, claim):
            grade = Grade.UNOWNED
        kind = _KINDS.get(claim.basis, "") if claim else ""
        kind = (
            "download"
            if "://" in before.rpartition(" ")[2] and not kind and not toolkit.has_file
            else kind
        )
        is_artifact = claim is not None and claim.is_artifact
        mention = self._mention(site, *reading, claim.name if claim else "", is_artifact)
        evidence = f"{claim.basis.value} {claim.name.strip()[:60]}" if claim else ""
        mention = replace(
            mention, kind=kind, grade=grade, found_by=evidence, is_spelled=not is_held
        )
        if flowed is None:
            return mention
        form = (
            flowed.form
            if mention.form == "{version}" and mention.version.count(".") == 1
            else mention.form
        )
        if grade is Grade.SURE:
            return replace(mention, kind=flowed.kind or kind, form=form)
        return replace(
            mention,
            kind=flowed.kind,
            form=form,
            grade=max(grade, flowed.grade) if flowed.grade is Grade.SURE else flowed.grade,
            found_by=flowed.evidence,
        )

    def _weigh(
        self, document: Document, start: int, before: str, after: str, version: str
    ) -> Finding | Claim:
        def settled(claim: Claim) -> Claim:
            """`rust` in `chef:rust-1.74` owns the number, since Rust has such a version."""
            if claim.basis is Basis.VARIANT and self._is_known(claim.name, version):
                return claim._replace(basis=Basis.PREFIX)
            return claim

        return weigh(self._toolkit, map(settled, claims_on(document, start, before, after)))

    def _is_known(self, name: str, version: str) -> bool:
        """Whether a name is that of some toolkit with a file, which has such a version."""
        claim = Claim(Basis.KEY, name)
        others = (each for each in self._rulebook.known_toolkits if each is not self._toolkit)
        return any(
            fit(each, claim) is Grade.SURE and notation.is_possible(each, version)
            for each in others
        )

    def _flowed(self, site: Site, version: str, own: Finding | Claim) -> "_Flowed | None":
        """What the uses of the number's variable say, if any is for this toolkit."""
        if not self._variables or value_binding(self._document, site.start) is None:
            return None
        flows = flows_from(self._variables, self._document, site.start, site.end)
        ours, others = [], []
        for flow in flows:
            use = self._use(flow, site.text, version)
            line = (
                flow.reference.document.path,
                flow.reference.document.line_of(flow.reference.start),
            )
            ours += [use._replace(line=line)] if isinstance(use, _Flowed) else []
            others += [(use, line)] if isinstance(use, Claim) and use.is_artifact else []
        if any(flow.is_cut_short for flow in flows) and not ours:
            return _Flowed(
                Grade.DOUBTFUL,
                f"a chain of more than {MOST_LINKS} variables",
                "",
                "{version}",
                False,
            )
        if not ours:
            return None
        best = max(ours, key=lambda use: (use.grade, use.is_artifact, bool(use.kind)))
        best = best._replace(
            form=next((use.form for use in ours if use.form != "{version}"), best.form)
        )
        if isinstance(own, Finding) and own.grade is Grade.SURE:
            return best
        binding = self._document.binding_at(site.start)
        name = own.name if isinstance(own, Claim) else binding.name if binding else ""
        # `wheels-cuda-${{ matrix.python }}` is no CUDA version.
        if not is_generic(name) and (not best.is_artifact or self._is_known(name, version)):
            return None
        lines = {use.line for use in ours}
        if rivals := [claim for claim, line in others if line not in lines]:
            return best._replace(
                grade=Grade.DOUBTFUL, evidence=f"{best.evidence}, and also {rivals[0].name}"
            )
        return best if isinstance(own, Claim) or best.grade > own.grade else None

    def _use(self, flow: Flow, number: str, version: str) -> "_Flowed | Claim | None":
        reference, at = flow.reference, len(flow.before)
        line = reference.document.line_of(reference.start)
        place = (
            f"line {line}"
            if reference.document is self._document
            else f"{reference.document.path}:{line}"
        )
        if reference.document.in_comment(reference.start):
            return None
        for found in spelled_in(
            self._toolkit, flow.before + number + REFERENCE.sub("0", flow.after)
        ):
            if found.start <= at < found.end and not found.spelling.role:
                form = (
                    found.form
                    if reference.is_unchanged and found.end == at + len(number)
                    else "{version}"
                )
                form = form if form == "{major}.{minor}" else "{version}"
                evidence = f"it reaches {found.spelling.text} on {place}"
                use = _Flowed(
                    Grade.SURE, evidence, found.spelling.kind, form, found.spelling.is_distinctive
                )
                return None if found.is_ignored else use
        finding = self._weigh(reference.document, reference.start, flow.before, flow.after, version)
        if isinstance(finding, Claim):
            return finding
        if (
            finding.claim is None
            or finding.grade < Grade.HINTED
            or finding.claim.basis is Basis.FILE
        ):
            return None
        if operator_at(reference.document, reference.start, reference.end, "") or (
            finding.claim.basis is Basis.NEARBY
            and finding.claim.name != reference.document.line_at(reference.start)[:300]
        ):
            return None
        is_file = "/" in flow.before.rpartition(" ")[2] or re.match(
            r"\S*\.(?:tar|tgz|zip)", flow.after
        )
        kind = _KINDS.get(
            finding.claim.basis, "download" if is_file and not self._toolkit.has_file else ""
        )
        evidence = f"it reaches {finding.claim.name.strip()[:60]} on {place}"
        return _Flowed(
            finding.grade,
            evidence,
            kind,
            "{version}",
            finding.claim.is_artifact or finding.claim.basis is Basis.KEY or bool(is_file),
        )

    def _mention(
        self, site: Site, version: str, form: str, owner: str, is_artifact: bool
    ) -> Mention:
        document = self._document
        operator = operator_at(document, site.start, site.end + len(site.suffix), owner)
        role = role_at(document, site.start, operator, is_artifact)
        binding = None if role is Role.COMMENT else document.binding_at(site.start)
        # The suffix of a pre-release goes with its version, except in a ceiling such as `<13.0a0`.
        end = site.end + (0 if operator else len(site.suffix))
        return Mention(
            *(document.path, document.line_of(site.start), site.start, end, self._toolkit.name),
            *(version, role, form),
            name=binding.name.lstrip("-") if binding else "",
            operator=operator,
        )


class _Flowed(NamedTuple):
    grade: Grade
    evidence: str
    kind: str
    form: str
    is_artifact: bool
    line: tuple[str, int] = ("", 0)


@cached_on_first_argument
def _named_pieces(document: Document, toolkit: Toolkit) -> list[Piece]:
    spans = set()
    for start, end in (s for word in toolkit.search_words for s in document.lines_holding(word)):
        node = document.yaml.at(end - 1) if len(document.text) < _WHOLE_FILE_BYTES else None
        if node and node.name in SUBJECT_KEYS and " " not in node.text:
            node = node.parent
        is_record = node is not None and node.children
        spans.add(
            (min(start, node.start), max(end, node.end)) if node and is_record else (start, end)
        )
    return [Piece(document, *span) for span in sorted(spans)]


def _has_own_number(toolkit: Toolkit, claim: Claim, version: str) -> bool:
    """`cuda-12-9.1.0` is something for CUDA 12, whereas `gcc-13-13.2.0` is GCC."""
    if not toolkit.has_file or claim.basis not in (Basis.PREFIX, Basis.PACKAGE, Basis.IMAGE):
        return False
    own = re.search(rf"(?:{'|'.join(map(re.escape, toolkit.names))})[-_]?(\d+)", claim.name.lower())
    return own is not None and not version.replace(".", "").startswith(own[1])


def _may_be_version(toolkit: Toolkit, site: Site, claim: Claim) -> bool:
    """`USE_NCCL=2` and `gpus_per_node: 8` hold a number without a dot, but no version."""
    if len(site.text) > 2 and toolkit.has_file:
        return True
    if claim.basis is Basis.KEY:
        return says_version(claim.name) or claim.name.lower().strip("-.") in toolkit.names
    return claim.basis not in (Basis.NEARBY, Basis.FILE, Basis.COMMENT, Basis.FOLDER)


def _with_echoes(document: Document, mentions: list[Mention]) -> list[Mention]:
    """A header that repeats the version of its body is about it: `install_118() { cuda-11.8 }`.

    So are the headers beside it that differ only in their number.
    """
    weak = [m for m in mentions if Grade.UNOWNED <= m.grade < Grade.SURE and not m.only_describes]
    headers = {m: span for m in weak if "." in m.version and (span := _headed(document, m))}
    sure = (
        [m for m in mentions if m.grade is Grade.SURE and m.role is not Role.COMMENT]
        if headers
        else []
    )

    def lead(mention: Mention) -> str:
        return re.sub(r"[\d\s.]|\bel(?:se ?)?|\}", "", document.before(mention.start))

    echoing = {
        lead(m)
        for m, (start, end) in headers.items()
        if any(
            start <= s.start < end
            and "." in s.version
            and not versions.compare(s.version, m.version)
            for s in sure
        )
    }
    evidence = "it heads the lines for this version"
    return [
        replace(m, grade=Grade.SURE, found_by=evidence)
        if m in headers and lead(m) in echoing
        else m
        for m in mentions
    ]


def _headed(document: Document, mention: Mention) -> tuple[int, int] | None:
    """The lines that a number is the name, key or condition of."""
    if mention.role not in (Role.SELECTOR, Role.IDENTIFIER) or mention.operator:
        return None
    node = document.yaml.at(mention.start)
    headers = (s for s in document.scopes_at(mention.start) if mention.start < s.header_end)
    if scope := next(headers, None):
        return scope.start, scope.end
    return (node.entry_start, node.end) if node else document.line_span(mention.line)
