"""What does not choose a version follows the pins that do: tests of it, labels, comments, docs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from upgrader import versions
from upgrader.grouping import grouped
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.words import plain_name
from upgrader.plan.proposal import Change, Outcome, Request, Target, ask, hazard, keep
from upgrader.plan.prose import commented, compares, is_historical, is_record
from upgrader.plan.select import Selection
from upgrader.plan.twins import is_in_list
from upgrader.plan.write import move
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Use
from upgrader.syntax.text import HASH


class Followers:
    def __init__(
        self,
        request: Request,
        selection: Selection,
        target: Target,
        changes: Mapping[Mention, Change],
    ) -> None:
        """`changes` are those made in place, and `target` is where they lead."""
        self._request = request
        self._selection = selection
        self._target = target
        self._moved = [m for m, change in changes.items() if change.to and not m.only_describes]
        self._staying = [m for m in selection.old if m not in changes]
        self._by_path = grouped(self._moved, lambda mention: mention.path)

    def decide(self, mentions: list[Mention]) -> Iterator[Outcome]:
        for mention in mentions:
            if mention.role in (Role.SELECTOR, Role.EXCEPTION):
                yield from self._selector(mention, mentions)
            elif mention.only_describes:
                yield self._description(mention)
            else:
                yield keep(mention, f"a default, which mode '{self._request.rule.mode}' leaves")

    def _follow(self, mention: Mention, leaders: list[Mention], reason: str) -> Outcome:
        outcome = move(self._request, self._target, mention, reason)
        if not isinstance(outcome, Change):
            return keep(mention, outcome.reason) if mention.only_describes else outcome
        first = leaders[0]
        evidence = (f"it follows {first.path}:{first.line}",) * (mention.role is not Role.DOCS)
        return replace(outcome, follows=tuple(leaders[:50]), evidence=evidence)

    def _selector(self, selector: Mention, mentions: list[Mention]) -> Iterator[Outcome]:
        tested = [value for value in self._moved if self._tests(selector, value)]
        is_needed = any(m.sets_version and self._tests(selector, m) for m in self._staying)
        is_list = selector.role is Role.EXCEPTION and not self._is_matrix_cell(selector)
        if selector.operator or is_list:
            yield keep(
                selector,
                "compares versions" if selector.operator else "in a list of what to leave out",
            )
        elif self._covers_target(selector):
            yield keep(selector, "its statement tests for the new version too")
        elif tested and not is_needed:
            yield self._follow(selector, tested, "follows the value that it tests")
        elif (
            not is_needed and self._is_key(selector) and (leaders := _alike(self._moved, selector))
        ):
            yield self._follow(selector, leaders, "the only key of its table follows the pins")
        elif selector.role is Role.EXCEPTION or not (
            self._is_model(selector) or (not is_needed and _alike(self._moved, selector))
        ):
            yield keep(selector, "tests a version that stays")
        else:
            title, to = self._target.toolkit.title, self._target.to
            question = (
                f"This test does not cover {title} {to}. Should it get what {selector.version} "
                "gets?"
            )
            answer = f"Add {to} by hand, or put '# upgrader: keep' on the line above."
            yield ask(selector, "missing-row", question, answer)

    def _covers_target(self, selector: Mention) -> bool:
        document = self._request.document(selector)
        tests = self._selection.within(document, *document.statement_at(selector.start))
        others = (m for m in tests if m.role is Role.SELECTOR and m.version != selector.version)
        return any(not versions.compare(test.version, self._target.to or "0") for test in others)

    def _is_model(self, selector: Mention) -> bool:
        """A script treats the version specially that the added one is modelled on.

        A workflow's `if` is no such case: it mostly picks one job of a matrix for a chore.
        """
        if self._request.rule.mode not in (Mode.ADD, Mode.ROTATE):
            return False
        newest = versions.newest(m.version for m in self._selection.old if m.role is Role.PIN)
        tests = (m for m in self._selection.by_path[selector.path] if m.role is Role.SELECTOR)
        return (
            self._request.document(selector).kind is not Kind.YAML
            and "." in selector.version
            and not versions.compare(selector.version, newest or "0")
            and all(versions.compare(test.version, self._target.to) for test in tests)
        )

    def _is_key(self, selector: Mention) -> bool:
        binding = self._request.document(selector).binding_at(selector.start)
        # A row that holds a checksum is for that version alone.
        has_hash = HASH.search(self._request.document(selector).line_text(selector.line))
        return binding is not None and binding.use is Use.KEY and not has_hash

    def _is_matrix_cell(self, mention: Mention) -> bool:
        node = self._request.document(mention).yaml.at(mention.start)
        return node is not None and "matrix" in node.path

    def _tests(self, selector: Mention, value: Mention) -> bool:
        if versions.compare(value.version, selector.version) != 0 or not value.sets_version:
            return False
        document = self._request.document(selector)
        if is_guarded_by(document, selector, value):
            return False
        if value.path == selector.path and document.kind is Kind.YAML:
            jobs, own = (
                [s for s in document.scopes_at(m.start) if s.kind == "job"]
                for m in (selector, value)
            )
            return jobs == own or not (jobs and own)
        return plain_name(selector.name).rstrip("s") == plain_name(value.name).rstrip("s")

    def _description(self, mention: Mention) -> Outcome:
        document = self._request.document(mention)
        here = _alike(self._by_path.get(mention.path, []), mention)
        on_line = [pin for pin in here if pin.line == mention.line]
        if mention.role is Role.REMOVAL:
            word = self._word(mention)
            if made := [
                pin
                for pin in here
                if pin.is_spelled
                if word.startswith(self._word(pin).rstrip(".")) or self._word(pin).startswith(word)
            ]:
                return self._follow(mention, made, "removes what the file itself made")
            if base := self._in_base_image(document, mention, here):
                return self._follow(mention, base, "removes a part of the base image")
            return keep(mention, "in a command that removes this version")
        word = self._word(mention)
        files = (
            m for m in self._moved if m.kind == "file" and len(word) > mention.end - mention.start
        )
        if renamed := [m for m in files if f"/{word}" in f"/{m.path}"]:
            return self._follow(mention, renamed, "names a file that is renamed")
        if mention.role is Role.COMMENT and here and self._names_target(document, mention):
            reason = f"This comment speaks of {self._target.to} too, and may warn against it."
            return hazard(mention, "comment", reason, "Read it, and correct it by hand.")
        if compares(document, mention, self._selection):
            return keep(mention, "it names other versions too")
        if mention.role is Role.COMMENT:
            following = self._selection.within(document, *commented(document, mention))
            below = _alike([m for m in following if here and m.role is not Role.COMMENT], mention)
            if (on_line or below) and not is_historical(document, mention):
                return self._follow(mention, on_line or below, "follows the pin that it describes")
            return keep(mention, "a comment")
        if mention.role is Role.LABEL and (pins := self._described(document, mention)):
            if leaders := _alike(
                [pin for pin in pins if pin in self._by_path.get(pin.path, ())], mention
            ):
                return self._follow(mention, leaders, "follows the pin that it describes")
            return keep(mention, "describes nothing that changes")
        return self._statement(document, mention)

    def _word(self, mention: Mention) -> str:
        return self._request.document(mention).word_up_to(mention.start, mention.end)

    def _in_base_image(self, document: Document, at: Mention, pins: list[Mention]) -> list[Mention]:
        """The pins that are in the FROM line under a place."""
        if document.kind is not Kind.DOCKERFILE:
            return []
        first = document.dockerfile.first_stage_under(at.start)
        return [pin for pin in pins if first and first.start <= pin.start < first.header_end]

    def _names_target(self, document: Document, comment: Mention) -> bool:
        """As in "22.04 instead of 24.04"."""
        series = re.escape(versions.series(self._target.to))
        contrast = rf"\b(?:not|instead of|rather than) \S{{0,12}}(?<![\d.]){series}(?!\d)"
        return re.search(contrast, document.line_text(comment.line)) is not None

    def _described(self, document: Document, label: Mention) -> list[Mention]:
        """The label of a row or step that sets a version is about that one."""
        spans = [
            *((s.start, s.end) for s in document.scopes_at(label.start)),
            (0, len(document.text)),
        ]
        found = (
            [m for m in self._selection.within(document, *span) if m.sets_version] for span in spans
        )
        return next(filter(None, found), [])

    def _statement(self, document: Document, mention: Mention) -> Outcome:
        """The docs say what is used now, so they follow once the old version has left the build."""
        # A pin that gives only the major says nothing about one series of it.
        leaders = [
            m
            for m in _alike(self._moved, mention)
            if "." in m.version or "." not in mention.version
        ]
        lasting = _alike(
            [
                m
                for m in self._staying
                if m.sets_version
                and m.grade is Grade.SURE
                and not m.is_spelled
                and m.path not in self._by_path
                # A list says what is supported. The docs speak of what is used.
                and not is_in_list(self._request.document(m), m)
            ],
            mention,
        )
        floors = _alike([m for m in self._staying if m.role is Role.BOUND], mention)
        if is_historical(document, mention) or is_record(document, mention, leaders):
            return keep(mention, "it tells what was, and not what is used")
        # `cu130` in the docs is about the stage of that name, whatever else moves.
        if (word := self._word(mention))[0].isalpha() and mention.role is Role.DOCS:
            pins = (m for m in (*leaders, *self._staying) if m.sets_version and m.kind != "file")
            leaders = [m for m in pins if self._word(m) == word] or leaders
        if self._target.source is None and mention.role is Role.DOCS:
            # Nobody said which version is meant. Only the newest one can be "what is used now".
            newest = versions.newest(m.version for m in self._moved)
            leaders = leaders if newest and not versions.compare(mention.version, newest) else []
            lasting = _alike(
                [m for m in self._staying if not m.only_describes and m.role is not Role.SUPPORT],
                mention,
            )
        if mention.role is Role.DOCS and self._pins_another(document, mention, leaders):
            return keep(mention, "it is for another package's version than the build uses")
        if not leaders or lasting or (mention.operator and floors):
            return keep(mention, "describes a version that stays in use")
        is_floor = mention.operator[:1] == ">"
        if is_floor and not (self._target.source or any(each.operator for each in leaders)):
            return keep(mention, "says what is supported, and no floor of the build rises")
        if mention.operator[:1] == "<" or (
            self._request.rule.mode is not Mode.REPLACE
            and not is_floor
            and not mention.kind
            and "=" not in document.before(mention.start)[-3:]
        ):
            return keep(mention, "a statement about the old version")
        return self._follow(
            mention,
            leaders,
            "the docs follow the build"
            if mention.role is Role.DOCS
            else "follows the pins that it describes",
        )

    def _pins_another(self, document: Document, mention: Mention, leaders: list[Mention]) -> bool:
        """`torch==2.6.0+cu126` may not exist for the new version, unless the build uses it too."""
        pins = re.findall(r"[\w-]+==\d[\d.]*(?=\+)", document.line_text(mention.line))
        files = {self._request.document(leader) for leader in leaders} if pins else set()
        is_suffix = self._target.toolkit.one_per_build
        return is_suffix and any(all(pin not in file.text for file in files) for pin in pins)


def is_guarded_by(document: Document, selector: Mention, mention: Mention) -> bool:
    branches = (
        s
        for s in document.scopes_at(selector.start)[:1]
        if s.is_branch and selector.start < s.header_end
    )
    node = document.yaml.at(selector.start)
    steps = (s for s in document.scopes_at(selector.start)[:1] if s.kind == "step")
    guarded = (
        steps
        if node and node.name == "if" and not node.start <= mention.start < node.end
        else branches
    )
    return mention.path == selector.path and any(scope.holds(mention.start) for scope in guarded)


def _alike(mentions: list[Mention], other: Mention) -> list[Mention]:
    return [mention for mention in mentions if not versions.compare(mention.version, other.version)]
