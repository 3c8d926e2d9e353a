"""Whether the claims on a number make it a toolkit's version. The nearest real name wins."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from upgrader.caching import cached_on_first_argument
from upgrader.index.claims import Basis, Claim
from upgrader.index.model import Grade
from upgrader.index.neighbours import claims_on
from upgrader.index.notation import is_possible
from upgrader.index.words import (
    GENERIC_WORDS,
    PACKAGING_WORDS,
    VERSION_WORDS,
    abbreviates,
    find_name,
    is_generic,
    product_words,
    says_version,
    squeezed,
    stem,
    words_of,
)
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

_MOST = {
    Basis.FILE: Grade.LIKELY,
    Basis.ANSWER: Grade.LIKELY,  # the script may be looking for a version that it rejects
    Basis.NAMESPACE: Grade.LIKELY,
    Basis.MODULE: Grade.HINTED,  # a protocol or a branch is written so too: `HTTP/1.1`
    Basis.NEARBY: Grade.HINTED,
    Basis.SCOPE: Grade.HINTED,
    Basis.ACTION: Grade.DOUBTFUL,  # `setup-go@v5` is no version of Go
}
_AFAR = (Basis.FILE, Basis.NEARBY, Basis.SCOPE)
_IN_A_NAME = (Basis.PREFIX, Basis.FOLDER, Basis.IMAGE, Basis.PACKAGE)
_MAY_BE_ANYTHING = (
    Basis.VARIANT,
    Basis.COMMENT,
    Basis.FILE,
    Basis.CALL,
    Basis.NAMESPACE,
    Basis.REQUIREMENT,
)
_TELLING_LETTERS = 5  # a shorter name is often part of another word by chance
_MODULES = re.compile(r"module|conan|\bml ")
_REGISTRY = re.compile(r"^(?:.*\$/|\$|docker\.io/|index\.docker\.io/)?(?:(?:.*/)?library/)?")


class Finding(NamedTuple):
    grade: Grade
    claim: Claim | None  # the one that names the toolkit


class Owners:
    """Weighs claims for one toolkit, against the others that a rulebook knows."""

    def __init__(self, toolkit: Toolkit, rulebook: Rulebook) -> None:
        self.toolkit = toolkit
        self._rulebook = rulebook

    def weigh(
        self, document: Document, start: int, before: str, after: str, version: str
    ) -> Finding | Claim:
        # Each value of a variable asks about each use, and only an image's tag needs the value.
        return self._weigh(document, start, before, after, version if ":" in before else "")

    @cached_on_first_argument
    def _weigh(
        self, document: Document, start: int, before: str, after: str, version: str
    ) -> Finding | Claim:
        def settled(claim: Claim) -> Claim:
            """`rust` in `chef:rust-1.74` owns the number, since Rust has such a version."""
            is_owner = claim.basis is Basis.VARIANT and self.is_known(claim.name, version)
            is_owner |= claim.basis is Basis.MODULE and _has_modules(document)
            return claim._replace(basis=Basis.PREFIX) if is_owner else claim

        return weigh(self.toolkit, map(settled, claims_on(document, start, before, after)))

    def is_known(self, name: str, version: str) -> bool:
        """Whether a name is that of another toolkit with a file, which has such a version."""
        claim = Claim(Basis.KEY, name)
        others = (each for each in self._rulebook.known_toolkits if each is not self.toolkit)
        return any(fit(each, claim) is Grade.SURE and is_possible(each, version) for each in others)


def weigh(toolkit: Toolkit, claims: Iterable[Claim]) -> Finding | Claim:
    """Gives the claim of another owner, if that is nearer."""
    most, rival, is_contested = Grade.SURE, None, False
    for claim in claims:
        if (grade := fit(toolkit, claim)) is not None:
            is_exact = bool(toolkit.path) and claim.path.lower() == toolkit.path
            grade = min(grade, most, Grade.SURE if is_exact else _MOST.get(claim.basis, Grade.SURE))
            is_past_rival = (rival and claim.basis in _AFAR) or (
                is_contested and claim.basis is Basis.SCOPE
            )
            return Finding(min(grade, Grade.DOUBTFUL) if is_past_rival else grade, claim)
        if says_nothing(claim) or claim.basis in _MAY_BE_ANYTHING:
            continue
        if claim.is_firm:
            return claim
        # It may be another owner, or a word like `linux` that only tells builds apart.
        rival = rival or (claim if claim.basis is Basis.KEY and most is Grade.SURE else None)
        is_contested |= claim.basis is Basis.WORD
        most = (
            Grade.LIKELY if most is Grade.SURE and claim.basis is not Basis.WORD else Grade.HINTED
        )
    return rival or Finding(Grade.UNOWNED, None)


@cached_on_first_argument
def _has_modules(document: Document) -> bool:
    return "conan" in document.path.lower() or _MODULES.search(document.lowered) is not None


def owner(claims: Iterable[Claim]) -> Claim | None:
    """The nearest claim that names anything."""
    return next((claim for claim in claims if not says_nothing(claim)), None)


def says_nothing(claim: Claim) -> bool:
    """`cpu` in `cpu-2.6.0` says nothing, but the `cu` of `cu121` and `linux` of `linux64` do."""
    if claim.basis is Basis.GLUED:
        return says_version(claim.name) and is_generic(claim.name)
    return claim.basis is not Basis.PACKAGE and is_generic(claim.name)


@cache
def fit(toolkit: Toolkit, claim: Claim) -> Grade | None:
    """How well one name stands for a toolkit; None if it does not."""
    path = _REGISTRY.sub("", claim.path.lower())
    # `acme/dev` is the same at any registry, whereas `nginx` is Docker's own image alone.
    if toolkit.path and toolkit.path in (path, re.sub(r"^[^/]+\.[^/]+/(?=.+/)", "", path)):
        return Grade.SURE
    if any(each.pattern.search(claim.name.lower()) for each in toolkit.ignore if not each.form):
        return None
    grade = _fit_words(toolkit, claim)
    if grade is None or not toolkit.path:
        return grade
    # `image:nginx` is not `acme/nginx`, but `NGINX_VERSION` may be about it.
    if claim.path:
        return Grade.NAMESAKE
    return min(grade, Grade.LIKELY if claim.basis is Basis.KEY else Grade.DOUBTFUL)


def _fit_words(toolkit: Toolkit, claim: Claim) -> Grade | None:
    words = words_of(claim.name)
    if (run := find_name(words, toolkit.names)) is None:
        if longer := _longer_form(toolkit, claim):
            grade = _fit_words(toolkit, claim._replace(name=longer))
            return grade and min(grade, Grade.DOUBTFUL if _is_in_manifest(claim) else Grade.LIKELY)
        if find_name(words, toolkit.maybe_names) or claim.name.lower() in toolkit.maybe_names:
            return Grade.LIKELY
        image = claim.path if is_generic(claim.name) else claim.name
        if claim.basis is Basis.IMAGE and _is_inside(toolkit, image) and not toolkit.path:
            return Grade.HINTED  # `zorkproxy` and `zork/stable` are like `zork-proxy`
        is_akin = find_name(words, toolkit.related) or _is_akin(toolkit, claim)
        return Grade.DOUBTFUL if is_akin or _is_short_form(toolkit, claim) else None
    if claim.basis in _AFAR:
        return Grade.SURE
    before, name, after = words[: run[0]], "".join(words[run[0] : run[1]]), words[run[1] :]
    if claim.basis is Basis.GLUED and not VERSION_WORDS.issuperset(after):
        return None  # the 121 of `torch-cu121` is not torch's
    if claim.basis is Basis.KEY and not VERSION_WORDS.isdisjoint(after):
        last = max(at for at, word in enumerate(after) if word in VERSION_WORDS)
        after = after[: last + 1]  # `CUDA_VERSION_FOR_TESTS`
    # A word with a number of its own names the build: the `cu12` of `nvcomp-cu12`.
    after = tuple(w for w in after if stem(w) == w and w not in toolkit.qualifiers)
    if product_words(after):
        return None if len(name) <= 2 else _with_ending(toolkit, claim)
    is_its_package = claim.basis in (Basis.PACKAGE, Basis.IMAGE) and len(words) == 1  # `pip==25.2`
    if (
        name in GENERIC_WORDS
        and not is_its_package
        and (before or not says_version(claim.name) or "tag" in after)
    ):
        return Grade.HINTED  # `GIT_TAG` is not about git
    if product_words(before):
        return _with_beginning(toolkit, claim, name)
    is_other_package = claim.is_artifact and product_words((*before, *after), PACKAGING_WORDS)
    if is_other_package and len(name) <= 2:
        return Grade.NAMESAKE  # `go-tool` is written in Go, and is not Go
    return Grade.LIKELY if is_other_package else Grade.SURE


def _longer_form(toolkit: Toolkit, claim: Claim) -> str:
    """`postgresql` is `postgres` with an ending. Gives the claim's name without that ending."""
    if not _is_inside(toolkit, claim.name) or claim.basis in _AFAR:
        return ""
    name = toolkit.names[0]
    plain, count = re.subn(rf"(?i)({re.escape(name)})[a-z]{{1,3}}(?![a-z])", r"\1", claim.name)
    return plain if count and find_name(words_of(plain), toolkit.names) else ""


def _is_in_manifest(claim: Claim) -> bool:
    """Among packages, a name with an ending is another product: `mongoose` is not `mongo`."""
    is_record = claim.basis in (Basis.SUBJECT, Basis.NAMESPACE)
    return claim.may_be_package and claim.name.islower() and not is_record


def _is_inside(toolkit: Toolkit, text: str) -> bool:
    name = "" if toolkit.has_file else toolkit.names[0]
    return len(name) >= _TELLING_LETTERS and name in text.lower()


def _is_akin(toolkit: Toolkit, claim: Claim) -> bool:
    """`pyarrow` may be `arrow`, and `cypress/included` may be Cypress."""
    if toolkit.has_file or not (claim.basis in _IN_A_NAME or claim.is_firm):
        return False
    name, publisher = toolkit.names[0], claim.path.rpartition("/")[0]
    is_inside = _is_inside(toolkit, f"{publisher} {claim.name}")
    return is_inside or name in words_of(publisher) or claim.name.lower() == f"py{name}"


def _is_short_form(toolkit: Toolkit, claim: Claim) -> bool:
    """`ORT_VERSION` for onnxruntime, or the other way round."""
    words = product_words(words_of(claim.name))
    if toolkit.has_file or len(words) != 1 or not claim.is_firm:
        return False
    return any(abbreviates(*sorted((words[0], squeezed(name)), key=len)) for name in toolkit.names)


def _with_ending(toolkit: Toolkit, claim: Claim) -> Grade:
    """The last word is the noun: `pytorch-lightning` is Lightning, and `CUDA_ARCH` no version."""
    if claim.basis in (Basis.KEY, Basis.COMMENT):
        return Grade.DOUBTFUL if says_version(claim.name) else Grade.NAMESAKE
    if toolkit.has_file:  # it lists the parts that share its version
        return Grade.NAMESAKE
    return Grade.DOUBTFUL if claim.basis is Basis.PACKAGE else Grade.HINTED


def _with_beginning(toolkit: Toolkit, claim: Claim, name: str) -> Grade:
    """`WHEEL_CUDA_VERSION` and `test-cuda-12.1` are about CUDA; `docker-py` is not Python."""
    if claim.basis is Basis.PACKAGE and (toolkit.has_file or name[-1].isdigit()):
        return Grade.NAMESAKE
    is_plain_key = (
        claim.basis is Basis.KEY and claim.name.islower() and not says_version(claim.name)
    )
    # Without a range of versions, nothing tells this toolkit's numbers from a namesake's.
    is_sure = toolkit.has_file and not (claim.is_artifact or is_plain_key)
    return Grade.SURE if is_sure and claim.basis is not Basis.SUBJECT else Grade.LIKELY
