import pytest

from tests.cases import cases
from tests.stacks.support import knowledge, misfits, stack
from upgrader.catalog.hazards import find_hazards
from upgrader.catalog.stack import Fit, Use
from upgrader.data import RULES_DIR
from upgrader.errors import UpgraderError
from upgrader.rulebook.compatibility import bundled_compatibility

FOLDER = RULES_DIR / "compatibility"
TABLE = """
fits:
  - with: b
    versions:
      1.0: [3.10, ">=12.4,<13"]
      1.1: [3.10]
      ">=2": {works: 5, fails: "<4"}
"""


@cases(
    ("own", "other", "fit"),
    {
        "a listed series": ("1.0.7", "3.10.2", Fit.YES),
        "3.10 is text": ("1.0", "3.1", Fit.NO),
        "12 may be 12.4": ("1.0", "12", Fit.UNKNOWN),
        "outside the range": ("1.0", "13", Fit.NO),
        "both rows agree": ("1", "3.10", Fit.YES),
        "the rows disagree": ("1", "12.5", Fit.UNKNOWN),
        "no row": ("1.2", "3.10", Fit.UNKNOWN),
        "under works": ("2.5", "5.1", Fit.YES),
        "under fails": ("2.5", "3", Fit.NO),
        "neither list": ("2.5", "6", Fit.UNKNOWN),
    },
)
def test_answers(own, other, fit):
    known = knowledge(a=TABLE)
    (pair,) = known.pairs([stack("a 0", "b 0")])
    assert known.fit(pair, own, other) is fit


@cases(
    ("uses", "text", "codes"),
    {
        "Ubuntu lacks that Python": (["ubuntu 24.04", "python 3.10 apt package"], "", ["distribution-package"]),
        "a PPA has it": (["ubuntu 24.04", "python 3.10 apt package"], "add-apt-repository ppa:deadsnakes/ppa", []),
        "a comment adds no PPA": (["ubuntu 24.04", "python 3.10 apt package"], "# no deadsnakes", ["distribution-package"]),
        "the Python is not from apt": (["ubuntu 24.04", "python 3.10"], "", []),
        "no image for that Ubuntu": (["cuda 13.0.2 image", "ubuntu 20.04"], "", ["no-image"]),
        "the CUDA is no image": (["cuda 13.0.2", "ubuntu 20.04"], "", []),
        "the image is for another system": ([Use("cuda", "13.0.2", "1", "image", "nvidia/cuda:13.0.2-base-ubi9"), "ubuntu 20.04"], "", []),
        "torch has that index": (["pytorch 2.10.0", "cuda 12.9 wheel index"], "", []),
        "torch has no such image": (["pytorch 2.4.1", "cuda 12.8 torch image"], "", ["no-image"]),
        "torch has no such ROCm wheel": (["pytorch 2.4.1", "rocm 6.4 wheel index"], "", ["torch-wheel"]),
        "an old torch that the data does not rule out": (["pytorch 1.10.0", "cuda 11.3 wheel index"], "", []),
        "torchvision for another torch": (["pytorch 2.4.1", "torchvision 0.20.1"], "", ["follower"]),
        "series that go together": (["pytorch 2.4", "torchvision 0.19"], "", []),
        "cuDNN is too old": (["cudnn 8.9.7.29", "cuda 13.0"], "", ["library-build"]),
        "cuDNN dropped the GPU": (["cudnn 9.14.0.64", "sm 70"], "", ["architecture"]),
        "26.04 lacks Python 3.12": (["ubuntu 26.04", "python 3.12 apt package"], "", ["distribution-package"]),
        "a bare major may still have the GPU": (["cudnn 9", "sm 70"], "", []),
        "CuPy dropped that CUDA": (["cupy 14.2.0", "cuda 11 cupy"], "", ["no-wheel"]),
    },
)  # fmt: skip
def test_versions_as_they_are(uses, text, codes):
    assert [misfit.code for misfit in misfits(knowledge(), [stack(*uses, text=text)])] == codes


def test_an_own_table_replaces_the_bundled_one_with_its_code():
    known = knowledge(cuda="fits: {with: gcc, code: compiler, versions: {11.8: '<=14'}}")
    assert misfits(known, [stack("cuda 11.8.0", "gcc 14")]) == []


@pytest.mark.parametrize("file", sorted(FOLDER.rglob("*.yml")), ids=lambda file: file.stem)
def test_bundled_files_load_and_name_facts_that_exist(file):
    name = file.relative_to(FOLDER).with_suffix("").as_posix()
    known, releases = bundled_compatibility(name), knowledge().catalog.releases(name).values()
    assert known.fits or known.hazards
    for fact in filter(None, (each.fact for each in known.fits)):
        assert any(fact in facts for facts in releases)


@cases(
    ("text", "message"),
    {
        "an empty table": ("fits:\n- with: b", "a.yml:2: this table is empty"),
        "a table with itself": (
            "fits:\n- with: a\n  versions: {1: 2}",
            "a.yml:2: 'with' needs the name of another",
        ),
        "a wildcard for a version": (
            "fits:\n- with: b\n  versions:\n    1: 3.x",
            "a.yml:4: '3.x' is no version or range",
        ),
        "an empty row": (
            "fits:\n- with: b\n  versions:\n    1:",
            "a.yml:4: '1' needs the versions",
        ),
        "where names a third toolkit": (
            "fits:\n- with: b\n  fact: b\n  where: {c: image}",
            "a.yml:4: 'c' is not in this table",
        ),
        "an unknown field": (
            "fits:\n- with: b\n  fact: b\n  says: no {b}",
            "a.yml:4: 'says' cannot use {b}",
        ),
        "rows by both toolkits": (
            "fits:\n- with: b\n  fact: b\n  other-versions: {1: 2}",
            "a.yml:4: a table goes by",
        ),
        "a range for a follower": (
            "followers:\n- toolkit: b\n  versions: {1: '>2'}",
            "a.yml:3: '1' needs the follower's",
        ),
        "a fix without a pattern": (
            "hazards:\n- {code: x, says: y, remove: true}",
            "a.yml:2: this hazard lacks the key 'matches'",
        ),
        "an open bracket": (
            "hazards:\n- {code: x, says: y, matches: 'a(b'}",
            "a.yml:2: write alternatives as",
        ),
        "three stars": (
            "hazards:\n- {code: x, says: y, matches: 'a*b*c*d'}",
            "a.yml:2: a pattern may have",
        ),
    },
)
def test_mistakes_are_located(text, message):
    with pytest.raises(UpgraderError) as caught:
        knowledge(a=text)
    assert str(caught.value).startswith(message)


def hazards(move, text):
    toolkit, old, new, kind = move.split(" ", 3)
    return find_hazards(knowledge(), Use(toolkit, old, "", kind), new, text)


@cases(
    ("move", "text", "codes"),
    {
        "another user id": ("ubuntu 22.04 24.04 image", "RUN useradd -m -u 10001 app", []),
        "a comment": ("ubuntu 22.04 24.04 image", "# RUN useradd -m -u 1000 app", []),
        "the image's user is deleted first": ("ubuntu 22.04 24.04 image", "RUN userdel -r ubuntu && useradd -u 1000 app", []),
        "another command's -u": ("ubuntu 22.04 24.04 image", "RUN useradd app && ulimit -u 1000", []),
        "the old image had the user too": ("ubuntu 24.04 26.04 image", "RUN useradd -m -u 1000 app", []),
        "a repository is no image": ("ubuntu 22.04 24.04 repository", "pip install flask", []),
        "pip is allowed": ("ubuntu 22.04 24.04 image", "ENV PIP_BREAK_SYSTEM_PACKAGES=1\nRUN pip install flask", []),
        "a virtual environment": ("ubuntu 22.04 24.04 image", "RUN python3 -m venv /v && /v/bin/pip install flask", []),
        "a language's image has its own pip": ("debian 11 12 image suffix", "RUN pip install flask", []),
        "a patch release": ("python 3.11 3.11.9 image", "FROM gcr.io/distroless/python3-debian12", []),
        "distroless has the new Python": ("python 3.11 3.13 image", "FROM gcr.io/distroless/python3-debian13", []),
        "user 1000": ("ubuntu 22.04 24.04 image", "RUN useradd -m -u 1000 app", ["user-1000"]),
        "user 1000 on a continued line": ("ubuntu 20.04 26.04 image suffix", "RUN useradd -m \\\r\n\t--uid=1000 app", ["user-1000"]),
        "pip as a module on Ubuntu": ("ubuntu 22.04 24.04 image", "RUN python3 -m pip install flask", ["system-pip"]),
        "pip3 on Debian": ("debian 11 13 image", "RUN pip3 install flask", ["system-pip"]),
        "distroless has the old Python": ("python 3.11 3.13 image", "FROM gcr.io/distroless/python3-debian12", ["distroless-python"]),
        "distroless moves with Debian": ("debian 12 13 image suffix", "FROM gcr.io/distroless/python3-debian13", ["distroless-python"]),
    },
)  # fmt: skip
def test_hazards(move, text, codes):
    assert [found.code for found in hazards(move, text)] == codes


@cases(
    ("move", "text", "mended"),
    {
        "a plain argument goes": ("python 3.10 3.12 ", "apt install python3.12 python3.12-distutils git", "apt install python3.12 git"),
        "a continued line goes": ("python 3.10 3.12 ", "RUN apt install git \\\r\n  python${PY}-distutils\r\nUSER a", "RUN apt install git\r\nUSER a"),
        "a list's item stays": ("python 3.10 3.12 ", "packages:\n  - python3.12-distutils\n", None),
        "a quoted argument stays": ("python 3.10 3.12 ", 'apt install "python3.12-distutils"', None),
        "a pinned package stays": ("python 3.10 3.12 ", "apt install python3.12-distutils=1.0", None),
        "the path follows the default Python": ("ubuntu 20.04 24.04 image", "COPY a /usr/local/lib/python3.8/dist-packages/a", "COPY a /usr/local/lib/python3.12/dist-packages/a"),
    },
)  # fmt: skip
def test_a_mend_is_offered_only_where_it_is_sure(move, text, mended):
    (mend,) = (found.mend for found in hazards(move, text))
    assert (mend and text[: mend.start] + mend.text + text[mend.end :]) == mended


def test_the_example_in_the_docs():
    page = (RULES_DIR.parent / "docs/stacks.md").read_text("utf-8")
    known = knowledge(spark=page.split("```yaml\n")[1].partition("```")[0])
    (misfit,) = misfits(known, [stack("spark 4.0.1", "java 11", "delta 4.0.0")])
    assert misfit.sentence == "Spark 4.0.1 does not run on Java 11."
    (found,) = find_hazards(known, Use("spark", "3.5.1", ""), "4.0.1", "get spark-sql_2.12.jar")
    assert found.says == "Spark 4.0.1 is not built for Scala 2.12."
