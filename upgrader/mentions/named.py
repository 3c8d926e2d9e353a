"""The second net: values whose variable, key or flag names the toolkit."""

import re
from collections.abc import Iterable, Iterator, Mapping

from upgrader.mentions import notation
from upgrader.mentions.spelled import Sighting
from upgrader.mentions.variables import (
    holder_of,
    is_generic,
    names_toolkit,
    plain_name,
    variable_words,
)
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Binding, Span, Use

VERSION_FILE_BYTES = 40

# It starts with a digit, so that the search can skip ahead; what stands before is checked after.
_VALUE = re.compile(
    r"\d(?<![^\s=:;\"'(\[,*<>^~vV\xbf-]\d)\d{0,3}"
    r"(?:(?:\.\d{1,5}){1,3}|(?:[-_]|\\\.)\d{1,2}(?![\d.]))?(?![\da-wyzA-Z]|\.\d|_%)"
)
_OPENS_BLOCK = r"(?::[\d.]+)?[\"']?(?:@\S{1,60})? *:? *(?:&\S{1,80} *)?(?:#|\r?\n|=? *@?[\[({])"
# By what follows a name, how many bytes past it its values can stand.
_REACHES = (
    (re.compile(_OPENS_BLOCK), 4_000),  # a YAML block, list or array
    (re.compile(r"[\"'],"), 200),  # a Jenkins parameter
    (re.compile(r"\S{0,20} in\b"), 40_000),  # case
)
_DEFAULTED = re.compile(r"\b(\w+)=\"?\$\{\w+:[-=]$")
_SAYS_VERSION = re.compile(r"(?i)ver|release|tag|major|compact")
_SPLIT_REACH = 300


def named(
    toolkit: Toolkit, document: Document, words: list[Span], flows: Mapping[str, str]
) -> Iterator[Sighting]:
    """`flows` holds the variables that reach a spelling, each with the evidence."""
    if len(document.text) < VERSION_FILE_BYTES:  # a version file, named for its toolkit
        regions: Iterable[Span] = [(0, len(document.text))]
    else:
        regions = _regions(document, _name_places(toolkit, document, words, flows))
    for found in (each for span in regions for each in _VALUE.finditer(document.text, *span)):
        if (reading := _read_value(toolkit, found[0])) is None:
            continue
        binding = _binding(document, found)
        if binding is None or _is_anothers_default(toolkit, document, binding, flows):
            continue
        by_name = _claim(toolkit, binding, found[0], flows)
        if claim := by_name or _typed_claim(toolkit, document, binding):
            name, evidence = claim
            sighting = Sighting(*found.span(), *reading, "", evidence, name=name)
            yield from _with_other_parts(document, sighting)


def _is_anothers_default(
    toolkit: Toolkit, document: Document, binding: Binding, flows: Mapping[str, str]
) -> bool:
    """In `cuda=${version:-11.8}` and `rocm=${version:-5.5}`, each default is its own toolkit's."""
    outer = _DEFAULTED.search(document.before(binding.start))
    if outer is None or names_toolkit(toolkit, binding.name) or is_generic(outer[1]):
        return False
    return not (names_toolkit(toolkit, outer[1]) or plain_name(outer[1]) in flows)


def _claim(
    toolkit: Toolkit, binding: Binding, number: str, flows: Mapping[str, str]
) -> tuple[str, str] | None:
    """The name that makes a value this toolkit's version, and the evidence."""
    name = holder_of(binding)
    # `USE_NCCL=2` and `gpus_per_node: 8` hold a number, but no version.
    may_be_count = number.isdigit() and len(number) < 3
    if names_toolkit(toolkit, name) or names_toolkit(toolkit, binding.anchor):
        says_version = _SAYS_VERSION.search(name) or _is_bare(toolkit, name)
        return None if may_be_count and not says_version else (name, f"the name {name}")
    if binding.use is Use.KEY:
        table = flows.get(f"{plain_name(binding.name)}[]")
        return (binding.name, table) if table else None
    for variable in (binding.name, name, binding.anchor):
        evidence = flows.get(plain_name(variable))
        if evidence and (not may_be_count or _SAYS_VERSION.search(f"{variable} {evidence}")):
            return variable, evidence
    return None


def _typed_claim(toolkit: Toolkit, document: Document, binding: Binding) -> tuple[str, str] | None:
    """`gpu-arch-version: 12.6` beside `gpu-arch-type: cuda`."""
    stem = binding.name.removesuffix("version")
    node = document.yaml.at(binding.start) if stem != binding.name else None
    kind = node.parent.get(f"{stem}type") if node and node.parent else None
    if kind is None or kind.text.lower() not in toolkit.names:
        return None
    return binding.name, f"'{stem}type: {kind.text}' beside it"


def _name_places(
    toolkit: Toolkit, document: Document, words: list[Span], flows: Iterable[str]
) -> list[int]:
    unnamed = (variable for variable in flows if not names_toolkit(toolkit, variable))
    variables = (span for variable in unnamed for span in variable_words(variable, document))
    return sorted({end for _, end in [*words, *variables]})


def _regions(document: Document, name_ends: list[int]) -> Iterator[Span]:
    """Where the values of these names can be: on their line, or in the block that they open."""
    text, reached = document.text, 0
    for start in name_ends:
        reach = next((far for opening, far in _REACHES if opening.match(text, start)), 0)
        end = text.find("\n", start + reach)
        end = len(text) if end < 0 else end
        if end > reached:
            yield max(start, reached), end
            reached = end


def _is_bare(toolkit: Toolkit, name: str) -> bool:
    return plain_name(name) in toolkit.names


def _binding(document: Document, value: re.Match[str]) -> Binding | None:
    start = value.start()
    if document.in_comment(start):
        return None
    if (
        len(document.text) < VERSION_FILE_BYTES
        and document.text.strip("\xef\xbb\xbf \t\r\nv") == value[0]
    ):
        file_name = document.path.rpartition("/")[2].removesuffix(".txt")
        return Binding(file_name.lstrip("."), start)  # a version file
    binding = document.binding_at(start)
    if binding is None or (binding.use is Use.KEY and not binding.name):
        return None
    return binding if not document.text[binding.start : start].strip("*^~vV") else None


def _read_value(toolkit: Toolkit, number: str) -> tuple[str, str] | None:
    if number.isdigit():
        return notation.read(toolkit, "", {"compact": number})
    if separator := next((sign for sign in ("-", "_", "\\.") if sign in number), ""):
        fields = dict(zip(("major", "minor"), number.split(separator), strict=True))
        return notation.read(toolkit, f"{{major}}{separator}{{minor}}", fields)
    return notation.read(toolkit, "{version}", {"version": number})


def _with_other_parts(document: Document, major: Sighting) -> list[Sighting]:
    """`CUDA_MAJOR=11` beside `CUDA_MINOR=8`, and perhaps `CUDA_PATCH=0`, is one version."""
    name, parts, version = major.name.lower(), [major], major.version
    for part in ("minor", "patch") if "major" in name and "." not in version else ():
        sibling = re.compile(rf"{re.escape(name.replace('major', part))}[\"'\s=:]+(\d{{1,3}})\b")
        near = sibling.finditer(
            document.lowered, max(0, major.start - _SPLIT_REACH), major.end + _SPLIT_REACH
        )
        if (found := min(near, key=lambda m: abs(m.start() - parts[-1].end), default=None)) is None:
            break
        parts.append(major._replace(start=found.start(1), end=found.end(1), form=f"{{{part}}}"))
        version += f".{found[1]}"
    return [each._replace(version=version) for each in parts]
