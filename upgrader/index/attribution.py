"""Start from each number of a file, and ask whether it is one toolkit's version."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from upgrader.index import echoes, notation
from upgrader.index.claims import Basis, Claim, claims_in_word
from upgrader.index.flows import (
    LOST,
    Reach,
    flows_from,
    reach_of,
    sources_of,
    surroundings,
)
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.neighbours import value_binding
from upgrader.index.owners import Finding, Owners, says_nothing
from upgrader.index.parts import with_other_parts
from upgrader.index.regions import merged, named_lines, numbered_headers, regions
from upgrader.index.roles import operator_at, role_at, runner_role
from upgrader.index.sites import Site, sites
from upgrader.index.spellings import Spelled, applies_at, spelled_in
from upgrader.index.variables import Variables
from upgrader.index.words import is_generic, says_version, squeezed, words_of
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

_WHOLE_VALUE = re.compile(
    r"[=:\[,(-][ \t]*[\"']?[=~^]*v?$|^[\s\xef\xbb\xbf]*v?$|^\s*(?:arg|env) \w+ +v?$"
)
_AFTER_KEY = re.compile(r'" ?[:=] ')
_ROLES = {"floor": Role.BOUND, "support": Role.SUPPORT, "test": Role.SELECTOR}


class Attribution:
    def __init__(self, owners: Owners, document: Document, variables: Variables | None) -> None:
        """Without `variables`, no value is followed to its uses."""
        self._owners = owners
        self._toolkit = owners.toolkit
        self._document = document
        self._variables = variables

    def mentions(self, lines: list[Span] | None = None) -> list[Mention]:
        """Spellings come first, then the names around each number, then what repeats those."""
        document = self._document
        named = named_lines(document, self._toolkit)
        found, taken = self._spelled_on(named if lines is None else lines)
        starts = {start for start, _ in named}

        def infer(spans: list[Span]) -> None:
            for site in (each for span in merged(spans) for each in sites(document, *span)):
                is_open = site.start not in taken and site.start not in found
                if is_open and (mention := self._inferred(site, starts)):
                    found[site.start] = mention

        if self._toolkit.names:
            infer([*regions(document, self._toolkit), *self._sources] if lines is None else lines)
        if (
            self._toolkit.names
            and lines is None
            and (any("." in m.version for m in found.values()) or (named and "[$" in document.text))
        ):
            infer(numbered_headers(document))
        likely = [each for each in found.values() if each.grade >= Grade.LIKELY]
        downloads = [echo for mention in likely for echo in self._in_addresses(mention)]
        for echo in (*downloads, *echoes.named_again(document, downloads)):
            if echo.start not in taken:
                found[echo.start] = max(found.get(echo.start, echo), echo, key=lambda m: m.grade)
        found |= {part.start: part for mention in likely for part in self._parts(mention)}
        found |= {echo.start: echo for echo in echoes.in_headers(document, list(found.values()))}
        return [found[start] for start in sorted(found)]

    @cached_property
    def _sources(self) -> set[Span]:
        variables = self._variables
        return sources_of(variables, self._toolkit, self._document) if variables else set()

    def _in_addresses(self, mention: Mention) -> Iterator[Mention]:
        variables, document = self._variables, self._document
        yield from echoes.in_address(document, mention, mention.start)
        if variables and mention.is_spelled and mention.name:  # `ZIP=zork-1.2.zip`
            for flow in flows_from(variables, document, mention.start, mention.end):
                if flow.reference.document is document:
                    yield from echoes.in_address(document, mention, flow.reference.start)

    def _parts(self, mention: Mention) -> list[Mention]:
        variables, document = self._variables, self._document
        if mention.is_spelled or mention.grade is not Grade.SURE or variables is None:
            return []
        flows = flows_from(variables, document, mention.start, mention.end)
        return with_other_parts(variables, document, mention, [flow.reference for flow in flows])

    def _spelled_on(self, lines: list[Span]) -> tuple[dict[int, Mention], set[int]]:
        """The mentions, and the bytes that spellings and look-alikes cover."""
        found: dict[int, Mention] = {}
        taken: set[int] = set()
        for start, end in lines:
            for each in spelled_in(self._toolkit, self._document.text[start:end]):
                span, spelling = range(start + each.start, start + each.end), each.spelling
                if applies_at(spelling, self._document, span[0]) and taken.isdisjoint(span):
                    taken.update(span)
                    spelled = () if each.is_ignored else self._spelled(span, each)
                    found |= {mention.start: mention for mention in spelled}
        return found, taken

    def _spelled(self, span: range, found: Spelled) -> Iterator[Mention]:
        spelling = found.spelling
        site = next(sites(self._document, span.start, span.stop + 20), None)
        site = Site(
            span.start, span.stop, "", site.suffix if site and site.end == span.stop else ""
        )
        mention = self._mention(site, found.version, found.form, "", bool(spelling.kind))
        role: Role | None = mention.role
        if not mention.only_describes:
            role = Role.BUILD if spelling.kind == "build" else _ROLES.get(spelling.role, role)
        if spelling.kind == "runner":
            role = runner_role(self._document, mention, self._toolkit.variants)
        if role is not None:
            yield replace(
                mention,
                role=role,
                kind=spelling.kind,
                found_by=f"spelling {spelling.text}",
                spelling=spelling.text,
                until=spelling.until,
                operator=">=" if spelling.role == "floor" else mention.operator,
            )

    def _read(self, site: Site, named: set[int]) -> tuple[Site, str, str] | None:
        """The site with its version and form, unless it cannot be one. This must be quick."""
        toolkit, document = self._toolkit, self._document
        if (reading := notation.read_number(toolkit, site.text)) is None and not site.is_dotted:
            first = re.split("[-_]", site.text)[0]  # the `39` of `py39_4`
            site = Site(site.start, site.start + len(first), first)
            reading = notation.read_number(toolkit, first)
        if reading is None:
            return None
        line_start = document.text.rfind("\n", 0, site.start) + 1
        if not site.is_dotted and line_start not in named:
            is_short = len(site.text) < 3 or not toolkit.has_file
            before = document.lowered[max(line_start, site.start - 80) : site.start]
            if not document.kind.builds or (is_short and not _WHOLE_VALUE.search(before)):
                return None
        return site, *reading

    def _inferred(self, site: Site, named: set[int]) -> Mention | None:
        if (reading := self._read(site, named)) is None:
            return None
        site, version, form = reading
        before, after = surroundings(self._variables, self._document, site.start, site.end)
        own = self._owners.weigh(self._document, site.start, before, after, version)
        is_spelled = any(c.is_firm and not says_nothing(c) for c in claims_in_word(before, after))
        reach = None if is_spelled else self._reach(site, version, own)
        # Whatever a table is called, its keys may repeat the versions in their rows.
        is_key = before.endswith('"') and _AFTER_KEY.match(after) is not None
        if isinstance(own, Claim) and reach is None and (own.is_firm or not is_key):
            return None
        grade, claim = own if isinstance(own, Finding) else (Grade.UNOWNED, None)
        if claim and self._has_own_number(claim, version):
            return None
        if claim and not site.is_dotted and not self._may_be_version(site, claim):
            grade = Grade.UNOWNED
        if grade <= Grade.UNOWNED and "." not in version and reach is None and not is_key:
            return None  # counts and ports are everywhere
        kind = claim.kind if claim else ""
        if "://" in before.rpartition(" ")[2] and not (kind or self._toolkit.has_file):
            kind = "download"
        evidence = f"{claim.basis.value} {claim.name.strip()[:60]}" if claim else ""
        if reach:
            kind = reach.kind or kind
            form = "{major}.{minor}" if reach.is_series and form == "{version}" else form
            grade, evidence = (
                (grade, evidence) if grade is Grade.SURE else (reach.grade, reach.evidence)
            )
        owner = claim.name if claim else ""
        mention = self._mention(site, version, form, owner, bool(claim and claim.is_artifact))
        return replace(
            mention,
            kind=kind,
            grade=grade,
            found_by=evidence,
            is_spelled=is_spelled,
            is_lost=reach is LOST,
            package=owner if claim and claim.may_be_package else "",
        )

    def _reach(self, site: Site, version: str, own: Finding | Claim) -> Reach | None:
        """What the uses of the number's variable say, if any is for this toolkit."""
        is_sure = isinstance(own, Finding) and own.grade is Grade.SURE
        may_reach = is_sure or any(start <= site.start < end for start, end in self._sources)
        binding = value_binding(self._document, site.start) if may_reach else None
        if self._variables is None or binding is None:
            return None
        flows = flows_from(self._variables, self._document, site.start, site.end)
        said = [(flow, reach_of(self._owners, flow, site.text, version)) for flow in flows]
        ours = [reach for _, reach in said if isinstance(reach, Reach)]
        if not ours:
            is_lost = any(flow.is_cut_short for flow in flows) and not is_sure
            return LOST if is_lost else None
        best = max(ours, key=lambda reach: (reach.grade, reach.is_firm, bool(reach.kind)))
        best = replace(best, is_series=any(reach.is_series for reach in ours))
        if is_sure:
            return best
        name = own.name if isinstance(own, Claim) else binding.name
        # `wheels-cuda-${{ matrix.python }}` is no CUDA version, and `--node ${GPUS:-8}` no Node.js.
        is_anothers = not is_generic(name) and (
            not best.is_firm
            or (best.kind != "requirement" and self._owners.is_known(name, version))
        )
        is_count = len(site.text) < 3 and not (best.kind or says_version(f"{name} {best.evidence}"))
        if is_anothers and version.count(".") > 1 and not self._owners.is_known(name, version):
            return (
                Reach(Grade.DOUBTFUL, f"{best.evidence}, as {name}")
                if isinstance(own, Claim)
                else None
            )
        if is_anothers or is_count:
            return None
        lines = {flow.line for flow, reach in said if isinstance(reach, Reach)}
        for flow, rival in said:
            if isinstance(rival, Claim) and rival.is_artifact and flow.line not in lines:
                return Reach(Grade.DOUBTFUL, f"{best.evidence}, and also {rival.name}")
        return best if isinstance(own, Claim) or best.grade > own.grade else None

    def _has_own_number(self, claim: Claim, version: str) -> bool:
        """`cuda-12-9.1.0` is something for CUDA 12, whereas `gcc-13-13.2.0` is GCC."""
        toolkit = self._toolkit
        if not toolkit.has_file or claim.basis not in (Basis.PREFIX, Basis.PACKAGE, Basis.IMAGE):
            return False
        numbered = re.findall(r"([a-z+]+)[-_]?(\d+)", claim.name.lower())
        own = next((number for word, number in numbered if word.endswith(toolkit.names)), "")
        return not version.replace(".", "").startswith(own)

    def _may_be_version(self, site: Site, claim: Claim) -> bool:
        """`USE_NCCL=2` and `gpus_per_node: 8` hold a number without a dot, but no version."""
        if len(site.text) > 2 and self._toolkit.has_file:
            return True
        if claim.basis in (Basis.KEY, Basis.FOLDER):  # `node: 20`, `/usr/lib/node/20/`
            names = (*self._toolkit.names, *self._toolkit.maybe_names)
            plain = squeezed(claim.name).replace(".", "")
            is_name = plain in map(squeezed, names)
            if claim.basis is Basis.FOLDER:  # in an address it is as often a page's number
                is_name |= plain.startswith(names) and len(words_of(claim.name)) == 1
                return is_name and "://" not in self._document.before(site.start)
            return is_name or says_version(claim.name)
        if claim.basis is Basis.SUBJECT:  # `{name: zork, retries: 3}`
            binding = self._document.binding_at(site.start)
            return binding is None or is_generic(binding.name)
        return claim.basis not in (Basis.NEARBY, Basis.SCOPE, Basis.FILE, Basis.COMMENT)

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
            *(version, role, "{version}" if site.suffix and form == "{major}" else form),
            name=binding.name.lstrip("-") if binding else "",
            operator=operator,
        )
