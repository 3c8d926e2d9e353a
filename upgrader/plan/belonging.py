"""Whether a number that the index is unsure of belongs to a rule's toolkit.

The index knows no rule. A rule adds evidence: the old versions, which such a number may repeat.
"""

import re
from dataclasses import dataclass

from upgrader import versions
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.roles import is_own_version
from upgrader.index.words import find_name, product_words, says_version, words_of
from upgrader.plan.proposal import Objection, Request, Target, ask, keep
from upgrader.plan.write import ceiling_of
from upgrader.syntax.brackets import item_at
from upgrader.syntax.commands import is_installed
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, is_test
from upgrader.syntax.lines import quote_around

# A test that runs an image means it. One that only parses its name expects the old number back.
_RUNS = re.compile(r"(?i)image|docker|container|pull|run|install|from |uses")
_BARE_STRING = re.compile(r"[\"'`](\d+\.[\d.]+)[\"'`]")
_UNOWNED = "nothing says that it is this toolkit's version"


def is_sure(request: Request, target: Target, mention: Mention) -> bool:
    """Whatever its number. In a file that may be anything, only an artifact or a setting is."""
    document = request.document(mention)
    if mention.grade is not Grade.SURE or not document.kind.builds:
        return False
    if not (target.toolkit.has_file or "." in mention.version or mention.kind == "image"):
        is_glued = document.before(mention.start).rstrip("v")[-1:].isalpha()
        if "." in (target.source or target.to) and (is_glued or not target.source):
            return False  # the 2 of `psycopg2`
    is_set = mention.kind or mention.name.isupper() or not mention.is_spelled
    return document.kind is not Kind.OTHER or bool(is_set)


@dataclass(frozen=True)
class Belonging:
    request: Request
    target: Target
    olds: set[str]  # the versions that are leaving
    least: Grade  # that is enough for a number which is exactly one of those

    def agrees(self, mention: Mention) -> bool:
        """A bare `12` agrees with 12, but says too little to agree with 12.1."""
        version = mention.version
        if "." not in version:
            return version in self.olds
        exact = [old for old in self.olds if "." in old] or self.olds
        return any(versions.compare(version, old) == 0 for old in exact)

    def ours(self, document: Document, candidates: list[Mention]) -> list[Mention]:
        """Of the candidates in one file."""
        found = [mention for mention in candidates if self._is_ours(mention)]
        if not document.kind.is_code:
            return found
        keys = [m for m in candidates if m.role in (Role.SELECTOR, Role.IDENTIFIER)]
        pins = [m for m in found if is_plain_pin(document, m) and not _is_in_row(document, m, keys)]
        # A test that also has the bare number compares the two, and half an edit would break it.
        others = set(filter(self.agrees, candidates)).difference(pins)
        if is_test(document.path.lower()) and (
            any(m.role is not Role.COMMENT for m in others) or _repeats_bare(document, pins)
        ):
            return [m for m in pins if _is_constant(m) and not any(document.brackets_at(m.start))]
        return pins

    def _is_ours(self, mention: Mention) -> bool:
        if is_sure(self.request, self.target, mention):
            return True
        if _is_bare_digits(mention):
            return False
        if not self.agrees(mention) or self._is_another_package(mention):
            return False
        if mention.grade >= Grade.LIKELY or self._is_in_name_of_part(mention):
            return True
        # Four numbers never agree by chance.
        least = Grade.DOUBTFUL if mention.version.count(".") > 2 else self.least
        # A doubtful variable may be used for another product too, so it needs more.
        least = least if mention.is_spelled else Grade.HINTED
        is_exact = mention.grade >= least and mention.version in self.olds and _is_telling(mention)
        return is_exact and not self.request.index.is_anothers(mention)

    def _is_in_name_of_part(self, mention: Mention) -> bool:
        """As in `apt install zork-client-15`. Any other number needs `zork-1.2` beside it."""
        document = self.request.document(mention)
        if mention.grade is not Grade.HINTED or not mention.is_spelled or not document.kind.builds:
            return False
        is_long_major = mention.version.isdigit() and len(mention.version) > 1 and not mention.kind
        if is_long_major and (
            mention.role is Role.REMOVAL or is_installed(document, mention.start)
        ):
            return True
        pins = self.request.index.within(
            mention.toolkit, document, *document.statement_at(mention.start)
        )
        return not mention.kind and any(p.is_spelled and p.version == mention.version for p in pins)

    def _is_another_package(self, mention: Mention) -> bool:
        """Where `rails` itself is pinned, `rspec-rails` is something else."""
        toolkit, (scope, _, name) = self.target.toolkit, mention.package.rpartition("/")
        words = words_of(name if scope.startswith(toolkit.names) else mention.package)
        run = find_name(words, toolkit.names)
        if run is None or toolkit.has_file or mention.grade is Grade.SURE or mention.only_describes:
            return False
        is_longer = product_words((*words[: run[0]], *words[run[1] :]))
        pins = (m for m in self.request.index.mentions(toolkit.name) if m.sets_version)
        return bool(is_longer) and any(
            pin.kind == "image" or (pin.package and pin.path == mention.path) for pin in pins
        )

    def objection(self, mention: Mention, old: list[Mention]) -> Objection | None:
        """Why a weakly named number is kept or asked about. None for a label that can move."""
        document, toolkit = self.request.document(mention), self.target.toolkit
        # Without a toolkit file, nothing says that `react-dom` does not go with React.
        may_follow = _is_full(mention) and not (toolkit.has_file or toolkit.path)
        if mention.grade is Grade.NAMESAKE and not may_follow:
            return keep(mention, "the version of something else with a similar name")
        is_required = document.kind is Kind.PROGRAM and mention.kind == "requirement"
        if document.kind.is_code and not is_required:
            return keep(mention, "in program source, and not plainly a pin")
        if _is_bare_digits(mention):
            return keep(mention, _UNOWNED)
        scopes = document.scopes_at(mention.start)[:1]
        spans = [document.line_span(mention.line), *((s.start, s.end) for s in scopes)]
        pins = (m for m in old if m.sets_version)
        is_beside = any(
            start <= pin.start < end and not versions.compare(pin.version, mention.version)
            for pin in pins
            for start, end in spans
        )
        dots = document.text.count(".", mention.start, mention.end)
        if mention.only_describes:
            # The docs call the image `acme/zork` just Zork.
            least = Grade.DOUBTFUL if toolkit.path and dots > 1 else Grade.HINTED
            is_named = mention.grade >= least and mention.role is Role.DOCS
            return None if dots and (is_beside or is_named) else keep(mention, _UNOWNED)
        if mention.grade is Grade.UNOWNED:
            if mention.name == "version" and is_own_version(document, mention.start):
                return keep(mention, "the project's own version")
            words = [word for word in toolkit.search_words if len(word) > 2]
            is_named = any(w in document.lowered[start:end] for start, end in spans for w in words)
            is_worth_asking = dots > 1 or (is_named and "." in mention.version)
        else:
            is_in_name = mention.is_spelled and not toolkit.has_file  # `zorkdb-server-15`
            is_worth_asking = "." in mention.version or mention.grade >= Grade.LIKELY or is_in_name
        is_open = mention.operator and not ceiling_of(document, mention)
        if is_open or not (is_beside or is_worth_asking):
            return keep(mention, _UNOWNED)
        return self.question(mention)

    def question(self, mention: Mention) -> Objection:
        title = self.target.toolkit.title
        return ask(mention, "unclear", f"Is this {mention.version} the version of {title}?")


def _is_full(mention: Mention) -> bool:
    """A full version such as 8.6.0 rarely matches by chance, and is never a program's number."""
    return mention.version.count(".") > 1


def _is_telling(mention: Mention) -> bool:
    """A version with three numbers, or with the four digits of 23.06, is seldom another's too."""
    return _is_full(mention) or ("." in mention.version and len(mention.version) > 4)


def _is_bare_digits(mention: Mention) -> bool:
    """Without a sure name, 128 is far more often a size or a GPU than the version 12.8."""
    is_named = mention.is_spelled or (mention.grade is Grade.SURE and not mention.only_describes)
    return mention.form == "{major}{minor}" and not is_named


def _is_in_row(document: Document, mention: Mention, keys: list[Mention]) -> bool:
    """A program's table keeps its keys, so `"cu12": ["zork-cu12"]` must keep its values."""
    rows = (item_at(b.listing, mention.start) for b in document.brackets_at(mention.start))
    return any(
        row.start <= key.start < row.header_end
        and key != mention
        and not versions.compare(key.version, mention.version)
        for row in filter(None, rows if keys else ())
        for key in keys
    )


def _repeats_bare(document: Document, pins: list[Mention]) -> bool:
    """A pin's version is a string of its own elsewhere, under whatever name."""
    starts, numbers = {pin.start for pin in pins}, {pin.version for pin in pins}
    strings = _BARE_STRING.finditer(document.text) if pins else ()
    return any(found[1] in numbers and found.start(1) not in starts for found in strings)


def _is_constant(mention: Mention) -> bool:
    return mention.name.isupper() and not mention.is_spelled


def is_plain_pin(document: Document, mention: Mention) -> bool:
    """In program source: a string that a name holds, or one that holds an artifact."""
    line = document.line_text(mention.line)
    is_ref = document.before(mention.start).endswith("@v")
    is_artifact = mention.is_spelled and bool(mention.kind or is_ref or _is_full(mention))
    column = mention.start - document.line_span(mention.line)[0]
    if not (is_artifact or _is_full(mention) or quote_around(line, column)):
        return False
    is_text = mention.role in (Role.SELECTOR, Role.LABEL, Role.COMMENT)
    if is_text or mention.grade < Grade.LIKELY or _is_computed(document, mention):
        return False
    in_test = is_test(document.path.lower())
    if document.kind is Kind.PROGRAM and not in_test:
        return True
    if len(re.findall(r"[\"']\d[\w.+]*[\"']", line)) > 1:
        return False  # one of several that the program knows of
    # A test's settings are mostly inputs that it made up, unless they are the very release.
    is_made_up = in_test and not _is_full(mention)
    is_artifact &= not in_test or _RUNS.search(line) is not None
    is_setting = not (mention.is_spelled or is_made_up) and says_version(mention.name)
    # `LARGE_SMEM_ZORK_VERSION` is where a feature begins, and `ZORK_VERSIONS` what is known.
    words = words_of(mention.name)
    is_only_name = is_artifact or (len(product_words(words)) < 3 and "versions" not in words)
    is_named = (mention.grade is Grade.SURE and is_only_name) or _is_full(mention)
    return is_named and (is_artifact or is_setting or _is_constant(mention))


def _is_computed(document: Document, mention: Mention) -> bool:
    """A variable that a program gives several values is part of its logic."""
    assignment = rf"(?m)^[ \t]*{re.escape(mention.name)} *=(?!=)(.*)"
    is_assigned = mention.name and re.match(assignment, document.line_text(mention.line))
    return bool(is_assigned) and len(set(re.findall(assignment, document.text))) > 1
