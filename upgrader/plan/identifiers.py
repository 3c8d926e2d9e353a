"""A job, function, anchor or input changes its name with every reference, or not at all."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from upgrader.index.artifacts import artifacts_of
from upgrader.index.index import between
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Group, Outcome, Request, ask, keep
from upgrader.plan.select import Selection
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document


def follow_identifiers(
    request: Request,
    selection: Selection,
    changes: Mapping[Mention, Change],
    kept: Mapping[Mention, str],
) -> Iterator[Outcome]:
    done: set[Mention] = set()
    for mention in (m for m in selection.old if m.role is Role.IDENTIFIER and m not in done):
        document = request.document(mention)
        start, end = document.word_at(mention.start)
        name, scope = document.text[start:end], _scope_of(request, document, mention)
        uses = list(occurrences(selection, mention, name, mention.start - start, scope))
        done.update(uses)
        change = changes.get(mention)
        if change is None or not change.to:
            if change:  # a job or template goes only once nothing needs it
                inside = (m for m, other in changes.items() if other.edits == change.edits)
                yield Group(tuple(use for use in uses if not use.only_describes), tuple(inside))
            if mention in kept:
                yield from (keep(use, kept[mention]) for use in uses if use in selection.old)
            continue
        new = change.edits[0].text
        renamed = name[: mention.start - start] + new + document.text[mention.end : end]
        if next(_places(document, renamed), None) is not None:
            yield from (keep(use, f"'{renamed}' exists already") for use in uses)
            if request.rule.mode in (Mode.DROP, Mode.REQUIRE):
                yield from _ask_about_twin(selection, document, mention, renamed)
            continue
        if any(_is_in_arm_for_it(request.document(use), use) for use in uses):
            question = f"'{name}' is still used for {mention.version}. Should it get a copy?"
            yield ask(mention, "identifier", question)
            yield Group((mention,), tuple(_set_under(selection, document, mention)))
        for use in (use for use in uses if use not in changes):
            edit = Edit(use.path, use.start, use.end, new)
            yield Change(
                use, (edit,), "follows the name that it repeats", change.to, follows=(mention,)
            )
        binding = tuple(use for use in uses if not use.only_describes)
        giving = variables_giving(request, selection, name)
        binding += tuple(pin for pin in giving if request.document(pin) in scope)
        if request.rule.mode in (Mode.DROP, Mode.REQUIRE):
            yield Group((mention,), tuple(_set_under(selection, document, mention)))
        yield Group(
            binding,
            code="identifier",
            question=f"'{name}' cannot become '{renamed}' wherever it is used.",
        )


def _is_in_arm_for_it(document: Document, use: Mention) -> bool:
    """A table loses no row, so `12.8) install_128` goes on needing that name."""
    arms = (
        s
        for s in document.scopes_at(use.start)
        if s.kind == "case arm" and s.header_end <= use.start
    )
    return any(use.version in document.text[arm.start : arm.header_end] for arm in arms)


def _ask_about_twin(
    selection: Selection, document: Document, name: Mention, twin: str
) -> Iterator[Outcome]:
    """A job that keeps the old version's name must not run the new one."""
    question = f"This is named for {name.version}, and '{twin}' exists already. Should it go?"
    yield from (ask(m, "dropped-default", question) for m in _set_under(selection, document, name))


def _set_under(selection: Selection, document: Document, name: Mention) -> list[Mention]:
    body = document.yaml.at(name.start) or next(iter(document.scopes_at(name.start)), None)
    inside = selection.within(document, body.start, body.end) if body else []
    return [mention for mention in inside if mention in selection.old and mention.sets_version]


def variables_giving(request: Request, selection: Selection, name: str) -> Iterator[Mention]:
    """The pins from which a name is put together: `V=cu128` for `cu128-base` in `${V}-base`."""
    whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    for pin in (m for m in selection.old if m.sets_version and m.kind != "file"):
        document = request.document(pin)
        if document.kind.builds and document.text[pin.start : pin.end] in name:
            built = (each for each in artifacts_of(request.index, pin) if len(each.pieces) > 1)
            yield from [pin] if any(whole.search(each.text) for each in built) else ()


def occurrences(
    selection: Selection, model: Mention, name: str, offset: int, documents: Iterable[Document]
) -> Iterator[Mention]:
    """A mention for each place where a name stands. `offset` is that of its version."""
    for document in documents:
        known = (
            [m for m in selection.old if m.path == document.path] if name in document.text else []
        )
        for start in (at + offset for at in _places(document, name)):
            role = Role.COMMENT if document.in_comment(start) else Role.LABEL
            role = role if role is Role.COMMENT or not document.kind.builds else Role.PIN
            line, end = document.line_of(start), start + model.end - model.start
            made = replace(model, path=document.path, line=line, start=start, end=end, role=role)
            yield next(iter(between(known, start, start + 1)), made)


def _places(document: Document, name: str) -> Iterator[int]:
    found = (
        re.finditer(rf"{re.escape(name)}(?![\w-]|\.\d)", document.text)
        if name in document.text
        else ()
    )
    return (
        each.start()
        for each in found
        if not re.match(r"[\w-]", document.text[each.start() - 1 : each.start()])
    )


def _scope_of(request: Request, document: Document, mention: Mention) -> list[Document]:
    """A job or anchor is known only in its own file. Anything else may be used from any."""
    node = document.yaml.at(mention.start)
    is_local = node is not None and (node.anchor or node.path[1:2] == ("jobs",))
    return [document] if is_local else list(request.project.documents.values())
