"""Find the stacks: which versions meet in one image, command, stage, job or matrix row."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from upgrader import vendor, versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.images import image_can_have
from upgrader.catalog.stack import Stack, Use
from upgrader.grouping import grouped
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.plan.uses import IMAGE, Occurrence, images_of, mentions_in, occurrences, site_of
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.matrix import Cell, cell_at, matrix_of
from upgrader.syntax.model import Scope, Span
from upgrader.syntax.workflow import Job, Workflows

Context = tuple[Document, Scope | None]  # None stands for the rest of the file
_COPIES = re.compile(r"from=([\w.-]+)")
_ISOLATED = ("job", "stage")


class Stacks:
    """The stacks of some toolkits, each of which is looked for in the files that `paths` gives it.

    `added` are matrix cells that get a copy. The `exclude` rows that name one are not copied, so
    they are not honoured.
    """

    def __init__(
        self,
        index: Index,
        catalog: Catalog,
        paths: Mapping[str, set[str]],
        moving: Iterable[Mention] = (),
        added: Collection[Mention] = (),
    ) -> None:
        self._index, self._catalog, self._added = index, catalog, added
        self._workflows = Workflows(index.project.documents)
        self._rows, self.cell = cache(self._rows_of), cache(self._cell_of)
        self._arrivals, self._contexts = cache(self._arrivals_of), cache(self._contexts_at)
        self.mentions = {
            site_of(mention): mention
            for name in sorted(paths)
            for mention in mentions_in(index, catalog, name, paths[name])
        }
        pins = sorted(
            (m for m in moving if m.sets_version and site_of(m) in self.mentions), key=site_of
        )
        self._examples = {(mention.toolkit, mention.version): mention for mention in pins}
        self._own: dict[Context, list[Occurrence]] = {}
        for mention in self.mentions.values():
            for each in occurrences(index, mention):
                context = self._contexts(each.document, each.offset)[0]
                is_tested = context[1] and (context[1].is_branch or context[1].kind == "step")
                if mention.role is not Role.SELECTOR or is_tested:
                    self._own.setdefault(context, []).append(each)

    def all(self, *, trusts_scopes: bool = False) -> list[Stack]:
        """`trusts_scopes` is for a caller that makes sure by itself that two versions meet."""
        found = [*self._of_images(), *self._of_commands(), *self._of_scopes(trusts_scopes)]
        distinct = {(frozenset(stack.uses), stack.is_sure): stack for stack in found}
        return list(distinct.values())

    def reach_of(self, document: Document, offset: int) -> Iterator[tuple[Span, bool]]:
        """Its job, file or stage and those built on it. True marks a stage that only copies."""
        if document.kind is not Kind.DOCKERFILE:
            yield self._spans(document, offset)[0], False
            return
        own = document.dockerfile.stage_at(offset)
        yield from _built_on(document).get(own, {}).items() if own else ()

    def _spans(self, document: Document, offset: int) -> list[Span]:
        """The job or stage at a place, then the stages that it is built on; else the file."""
        scopes = (scope for _, scope in self._contexts(document, offset) if scope)
        spans = [(scope.start, scope.end) for scope in scopes if scope.kind in _ISOLATED]
        return spans or [(0, len(document.text))]

    def _of_images(self) -> Iterator[Stack]:
        images: dict[object, list[Use]] = {}
        found = (o.mention for own in self._own.values() for o in own if "image" in o.use.kind)
        for mention in dict.fromkeys(found):
            for key, use in images_of(self._index, mention):
                can_have = image_can_have(self._catalog, use) if use.kind == IMAGE else None
                images.setdefault(key, []).append(use._replace(can_have=can_have))
        for uses in images.values():
            yield from self._split(uses[0].artifact, uses, "", is_sure=True)

    def _of_commands(self) -> Iterator[Stack]:
        for (document, _), own in self._own.items():
            pins = (each for each in own if each.mention.role is not Role.SELECTOR)
            commands = grouped(pins, lambda each: each.document.statement_at(each.offset))
            for command in (c for c in commands.values() if len({o.use.toolkit for o in c}) > 1):
                uses = [_in_package(each) for each in command]
                text = self.text_at(document, command[0].offset)
                yield from self._split(uses[0].site, uses, text, is_sure=True)

    def _of_scopes(self, is_sure: bool) -> Iterator[Stack]:
        seen: set[tuple[object, ...]] = set()
        for (document, _), own in self._own.items():
            offset = own[0].offset
            visible, text = self._visible(document, offset), self.text_at(document, offset)
            for outer, outer_text in self._arrivals(document) or [({}, "")]:
                found = {**self._everywhere(own, {**outer, **visible}), **outer, **visible}
                uses = [use for each in found.values() for use in each]
                if (key := (*uses, outer_text)) in seen:
                    continue
                seen.add(key)
                whole = f"{text}\n{outer_text}"
                yield from self._split(own[0].use.site, uses, whole, is_sure=is_sure)
                # GitHub runs every row, so the cells of one are used together for certain.
                for row in self._by_row(uses) if self._added else ():
                    cells = tuple(use for use in row if self.cell(use.site))
                    yield Stack(own[0].use.site, cells, whole)

    def _visible(self, document: Document, offset: int) -> dict[str, list[Use]]:
        """By toolkit. The nearest scope that sets or tests one hides those around it."""
        visible: dict[str, list[Use]] = {}
        for context in self._contexts(document, offset):
            own = [o for o in self._own.get(context, ()) if o.mention.role is not Role.BUILD]
            for name in {each.use.toolkit for each in own} - visible.keys():
                uses = (o.use for o in own if o.use.toolkit == name and _holds(o))
                visible[name] = list(dict.fromkeys(uses))
        return visible

    def _arrivals_of(self, inner: Document) -> list[tuple[dict[str, list[Use]], str]]:
        """For each job or stage that runs this script: the versions in use there, and its text."""
        if inner.kind is Kind.DOCKERFILE or self._workflows.jobs(inner.path):
            return []
        name, arrivals = re.escape(inner.path.rpartition("/")[2].lower()), {}
        for user in self._index.links.users_of(inner.path):
            starts = (found.start() for found in re.finditer(name, user.lowered))
            by_context = {
                self._contexts(user, at)[0]: at for at in starts if not user.in_comment(at)
            }
            for at in by_context.values():
                outer = self._visible(user, at)
                key = frozenset(use for uses in outer.values() for use in uses)
                arrivals[key] = outer, self.text_at(user, at) if key else ""
        return list(arrivals.values())

    def _everywhere(
        self, own: list[Occurrence], known: dict[str, list[Use]]
    ) -> dict[str, list[Use]]:
        """A list of GPUs in a CMake file is compiled by whatever moves, if nothing is near."""
        found: dict[str, list[Use]] = {}
        for name in {vendor.LISTED.get(each.use.toolkit) for each in own} - {None, *known}:
            pins = (m for m in self._examples.values() if m.toolkit == name)
            found[str(name)] = [Use(m.toolkit, m.version, site_of(m)) for m in pins]
        return found

    def _contexts_at(self, document: Document, offset: int) -> list[Context]:
        """Nearest first. Steps share their job, unless they run only on a condition."""
        if document.path.endswith(".toml"):  # its tables describe one project
            return [(document, None)]
        is_cell = self._job_at(document, offset) and cell_at(document, offset)
        scopes = [
            scope
            for scope in document.scopes_at(offset)
            if not (is_cell and scope.kind != "job")
            and (scope.kind != "step" or _has_condition(document, scope))
        ]
        if document.kind is not Kind.DOCKERFILE or not scopes:
            return [(document, scope) for scope in (*scopes, None)]
        bases = document.dockerfile.lineage(scopes[-1])[1:]
        return [(document, scope) for scope in (*scopes, *bases)]

    def text_at(self, document: Document, offset: int) -> str:
        return "\n".join(document.text[slice(*span)] for span in self._spans(document, offset))

    def _split(self, name: str, uses: list[Use], text: str, *, is_sure: bool) -> Iterator[Stack]:
        """One stack for each row. Of two toolkits with several versions each, nobody knows which
        go together, so each of those versions only meets the toolkits that have one."""
        for row in self._by_row(list(dict.fromkeys(uses))):
            choices = _choices(row)
            single = [use for own in choices.values() if len(own) == 1 for use in own[0]]
            several = [alike for own in choices.values() if len(own) > 1 for alike in own]
            yield from (Stack(name, (*single, *alike), text, is_sure=False) for alike in several)
            if not several:
                yield Stack(name, tuple(single), text, is_sure)

    def _by_row(self, uses: list[Use]) -> list[list[Use]]:
        cells = {use: found for use in uses if (found := self.cell(use.site))}
        plain, rows = [use for use in uses if use not in cells], dict[tuple[Use, ...], None]()
        # Cells are looked up by their values, since a matrix may have as many cells as rows.
        by_values: dict[Job, dict[tuple[str, ...], dict[object, list[Use]]]] = {}
        for use, (job, cell) in cells.items():
            alike = by_values.setdefault(job, {}).setdefault(tuple(cell.beside), {})
            alike.setdefault(tuple(cell.beside.values()), []).append(use)
        order = {use: at for at, use in enumerate(uses)}
        for job, by_keys in by_values.items():
            for row in self._rows(job):
                own = (u for k, at in by_keys.items() for u in at.get(tuple(map(row.get, k)), ()))
                rows[tuple(sorted([*plain, *own], key=order.__getitem__))] = None
        return [list(row) for row in rows] or [uses]

    def _rows_of(self, job: Job) -> list[dict[str, str]]:
        added = (self.cell(site_of(mention)) for mention in self._added)
        return matrix_of(job, [cell for own, cell in filter(None, added) if own is job]).rows

    def _cell_of(self, site: str) -> tuple[Job, Cell] | None:
        if (mention := self.mentions.get(site)) is None:
            return None
        document = self._index.project.document(mention.path)
        job = self._job_at(document, mention.start)
        cell = cell_at(document, mention.start) if job else None
        return (job, cell) if job and cell else None

    def _job_at(self, document: Document, offset: int) -> Job | None:
        jobs = self._workflows.jobs(document.path)
        return next((job for job in jobs if job.node.start <= offset < job.node.end), None)


@cached_on_first_argument
def _built_on(document: Document) -> dict[Scope, dict[Span, bool]]:
    """For each stage, itself and the stages that get its files, and whether those only copy."""
    found: dict[Scope, dict[Span, bool]] = {}
    lineages: dict[str, list[Scope]] = {}  # a stage and its bases, by its name and by its number
    for number, stage in enumerate(document.dockerfile.stages):
        lineage, span = document.dockerfile.lineage(stage), (stage.start, stage.end)
        copied = (
            s for name in _COPIES.findall(document.lowered, *span) for s in lineages.get(name, ())
        )
        for source, is_copied in (
            dict.fromkeys(copied, True) | dict.fromkeys(lineage, False)
        ).items():
            found.setdefault(source, {})[span] = is_copied
        lineages[stage.name.lower() or str(number)] = lineage
    return found


def around(index: Index, toolkits: Iterable[str], paths: Iterable[str]) -> dict[str, set[str]]:
    """For `Stacks`: some files, and the files that those use or are used by."""
    everywhere = set(index.project.documents)
    own = everywhere.intersection(paths)
    near = own | {user.path for path in own for user in index.links.users_of(path)}
    near |= {*index.links.used_by(path) for path in own}
    return {name: everywhere if name in vendor.LISTED else near for name in toolkits}


def _holds(occurrence: Occurrence) -> bool:
    """Inside `if CUDA = 12.1` that version holds. After `>=` or `!=` nobody knows which does."""
    mention = occurrence.mention
    is_negated = "!=" in occurrence.document.before(occurrence.offset)
    return mention.role is not Role.SELECTOR or not (mention.operator or is_negated)


def _has_condition(document: Document, step: Scope) -> bool:
    node = document.yaml.at(step.start)
    return bool(node and node.parent and node.parent.get("if"))


def _choices(uses: list[Use]) -> dict[str, list[list[Use]]]:
    """By toolkit, the uses of each series. `12` goes with 12.1 and with 12.4."""
    series: dict[str, dict[str, list[Use]]] = {}
    for use in uses:
        # A list of GPUs is no choice between them: all are used.
        own = "" if use.toolkit in vendor.LISTED else versions.series(use.version)
        series.setdefault(use.toolkit, {}).setdefault(own, []).append(use)
    choices = {}
    for toolkit, found in series.items():
        majors = {own.partition(".")[0] for own in found if "." in own}
        choices[toolkit] = [
            alike + (found.get(own.partition(".")[0], []) if "." in own else [])
            for own, alike in found.items()
            if own not in majors
        ]
    return choices


def _in_package(occurrence: Occurrence) -> Use:
    """With the requirement that it stands in, such as `nvidia-cudnn-cu12==9.1.0.70`."""
    document, offset = occurrence.document, occurrence.offset
    span = document.line_span(document.line_of(offset))
    words = re.compile(r"[^\s,\"']+").finditer(document.text, *span)
    word = next((each[0] for each in words if offset < each.end()), "")
    return occurrence.use._replace(artifact=word) if "=" in word else occurrence.use
