"""What the name of a variable, key or flag says."""

import re
from functools import cache
from itertools import takewhile

from upgrader.mentions.spelled import starts_word
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Binding, Span

_VERSION_WORDS = "versions?|vers?|release|tag|major|v"
_QUALIFIERS = (
    "main|full|short|long|default|docker|image|base|pkg|package|toolkit|display|dot|dotted|dash"
    "|nodot|apt|target|stable|build|test|list|options|matrix"
    "|min|minimum|max|maximum|required|id|arg|\\d++"
)
_ABOUT = re.compile(r"[_-]*(use|with|desired|host|install|setup|latest|supported|all|input|ci)[_-]")
_GENERIC = re.compile(
    rf"(?:{_VERSION_WORDS}|{_QUALIFIERS}|choices|values?|enum|spec|config|[\W_]){{0,8}}"
)


@cache
def is_generic(name: str) -> bool:
    """A name that says nothing of a product, such as `default` or `BASE_TAG`."""
    return _GENERIC.fullmatch(name.lower()) is not None


@cache
def plain_name(name: str) -> str:
    """One form for `CUDA_VERSION`, `matrix.cuda-version` and `CudaVersion`."""
    return re.sub(r"[\W_]", "", name.rpartition(".")[2].lower())


def holder_of(binding: Binding) -> str:
    """The name that says what a value is: for `cuda: {default: 12.4}`, `cuda`."""
    names = takewhile(lambda name: name != "matrix", (binding.name, *binding.parents[:2]))
    return next((name for name in names if not is_generic(name)), binding.name)


def names_toolkit(toolkit: Toolkit, name: str) -> bool:
    if not toolkit.names or not any(word in name.lower() for word in toolkit.names):
        return False
    name = re.sub(r"^D(?=[A-DF-Z][A-Z]{2})", "", name)  # CMake's -DCUDA_VERSION
    for found in _name_pattern(toolkit.names, toolkit.qualifiers).finditer(name.lower()):
        if starts_word(name, found.start()) and not _is_another_package(name, found.start()):
            others = (spelling for spelling in toolkit.ignore if not spelling.form)
            return not any(other.pattern.search(name.lower()) for other in others)
    return False


def toolkit_words(toolkit: Toolkit, document: Document, lines: list[Span]) -> list[Span]:
    """The ends of the names on these lines that may name the toolkit."""
    if not toolkit.names:
        return []
    search = _word_pattern(toolkit.names, toolkit.qualifiers).finditer
    return [found.span() for line in lines for found in search(document.lowered, *line)]


def variable_words(variable: str, document: Document) -> list[Span]:
    """Where a plain name stands, in any case style."""
    return [found.span() for found in _variable_pattern(variable).finditer(document.lowered)]


def _is_another_package(name: str, word_start: int) -> bool:
    """`markdown-it-py` and `tensorflow-rocm` end in a toolkit's word; `with-cuda` is about it."""
    prefix = name[:word_start].rpartition(".")[2]
    if prefix[-1:].isdigit():  # onnx2trt
        return True
    is_plain = name.islower() and "ver" not in name[word_start:]
    return is_plain and not (is_generic(prefix) or _ABOUT.fullmatch(prefix))


def _name_expression(
    names: tuple[str, ...], qualifiers: tuple[str, ...], gap: str, end: str
) -> str:
    """The toolkit's word, then only qualifiers up to the end or a word for "version"."""
    between = "|".join([_QUALIFIERS, *map(re.escape, qualifiers), gap])
    ending = rf"{end}|(?:{_VERSION_WORDS})(?![a-z])(?!{gap}*(?:minor|patch|sha|sum|hash))|version"
    return rf"(?:{'|'.join(map(re.escape, names))})(?:{between}){{0,8}}(?:{ending})"


@cache
def _name_pattern(names: tuple[str, ...], qualifiers: tuple[str, ...]) -> re.Pattern[str]:
    expression = _name_expression(names, qualifiers, r"[\W_]", "$")
    return re.compile(f"(?={expression})")


@cache
def _word_pattern(names: tuple[str, ...], qualifiers: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_name_expression(names, qualifiers, "[_-]", r"(?![\w-])") + r"[\w-]{0,80}")


@cache
def _variable_pattern(variable: str) -> re.Pattern[str]:
    return re.compile("[_-]?".join(variable.removesuffix("[]")) + r"(?![\w-])")
