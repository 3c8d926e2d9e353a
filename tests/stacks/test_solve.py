import pytest

from tests.cases import cases
from tests.stacks.support import knowledge, lines, moved, newest_patch, solved, stack
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.stack import Use, fit_if
from upgrader.plan import backtrack

IMAGE = "nvidia/cuda:12.1.1-devel-ubuntu20.04"
GPU = stack(
    Use("cuda", "12.1.1", "Dockerfile:1:17", "image", IMAGE),
    Use("ubuntu", "20.04", "Dockerfile:1:36", "image suffix", IMAGE),
    *("python 3.9", "pytorch 2.4.1", "torchvision 0.19.1", "cuda 12.1 wheel index"),
)


def test_a_whole_stack_is_carried_by_least():
    solution = solved([GPU], {"cuda": "13.0.2"}, carry=True)
    assert lines(solution) == [
        "cuda 12.1.1 → 13.0.2: the rule asks for it.",
        "cuda 12.1 → 13.0.2: the rule asks for it.",
        f"python 3.9 → {newest_patch('python', '3.10')}: the first series that fits. PyTorch 2.9.1 has no wheels for Python 3.9.",
        "pytorch 2.4.1 → 2.9.1: the first series that fits. PyTorch 2.4.1 has no wheels for CUDA 13.0.2.",
        "torchvision 0.19.1 → 0.24.1: it goes with pytorch 2.9.1.",
        "ubuntu 20.04 → 22.04: the first series that fits. nvidia/cuda 13.0.2 has no such image for Ubuntu 20.04.",
    ]
    assert solution.conflicts == solution.unknown == ()


def test_without_carry_the_target_moves_and_each_conflict_is_named():
    solution = solved([GPU], {"cuda": "13.0.2"})
    assert moved(solution) == {"cuda": "13.0.2"}
    assert sorted(c.misfits[0].code for c in solution.conflicts) == ["no-image", "torch-wheel"]


def test_the_smallest_conflict_names_what_blocks_the_carried_toolkit():
    solution = solved([GPU], {"cuda": "13.0.2"}, carry=["pytorch", "ubuntu"])
    assert moved(solution) == {"cuda": "13.0.2", "ubuntu": "22.04"}
    assert [conflict.sentence for conflict in solution.conflicts] == [
        "PyTorch 2.4.1 has no wheels for CUDA 13.0.2. No newer pytorch is known to work with cuda 13.0.2 and python 3.9."
    ]


@pytest.mark.parametrize(
    ("uses", "targets", "moves"),
    [
        pytest.param(["node 20"], {"node": "<26"}, {"node": newest_patch("node", "24")}, id="25 is retired"),
        pytest.param(["java 17"], {"java": "lts"}, {"java": "25"}, id="lts"),
        pytest.param(["java 26"], {"java": "lts"}, {}, id="lts is no way back"),
        pytest.param(["node 26"], {"node": "<26"}, {"node": newest_patch("node", "24")}, id="a range may be"),
        pytest.param(["python 3.9.1"], {"python": "patch"}, {"python": "3.9.25"}, id="patch"),
        pytest.param(["node 22.1.0"], {"node": "minor"}, {"node": newest_patch("node", "22")}, id="minor"),
        pytest.param(["python 3.8"], {"python": "3.9"}, {"python": "3.9.25"}, id="retired, but named"),
        pytest.param(["python 3.12.99"], {"python": "3.12"}, {}, id="ahead of the catalog"),
        pytest.param(["ruff 0.4.1"], {"ruff": "0.9"}, {"ruff": "0.9"}, id="no release data"),
        pytest.param(["ruff 0.4.1"], {"ruff": "latest"}, {}, id="nothing to choose from"),
        pytest.param(["runner-macos 13"], {"runner-macos": "15-intel"}, {"runner-macos": "15-intel"}, id="variant"),
        pytest.param(["cuda 11.8.0", "sm 70"], {"cuda": "latest"}, {"cuda": "12.9.2"}, id="old GPU"),
        pytest.param(
            ["pytorch 2.4.1", "torchvision 0.19.1", "torchaudio 2.4.1", "torchmetrics 1.4.1"],
            {"pytorch": "2.5.1"},
            {"pytorch": "2.5.1", "torchvision": "0.20.1", "torchaudio": "2.5.1"},
            id="followers need no carry",
        ),
        pytest.param(["pytorch 2.11.0", "torchaudio 2.11.0"], {"pytorch": "2.13.0"}, {"pytorch": "2.13.0"}, id="the follower still fits"),
        pytest.param(["pytorch 2.4.1", "cuda 12.1.1 image"], {"pytorch": "2.8.0"}, {"pytorch": "2.8.0"}, id="torch brings its own CUDA"),
        pytest.param(["pytorch 2.4.1", "cuda 12.1 wheel index"], {"cuda": "12.5.1"}, {"cuda": "12.5.1"}, id="cu124 serves 12.5"),
    ],
)  # fmt: skip
def test_targets(uses, targets, moves):
    solution = solved([stack(*uses)], targets)
    assert (moved(solution), solution.conflicts) == (moves, ())


@cases(
    ("uses", "targets", "code", "carried"),
    {
        "CuPy follows CUDA": (["cupy 13.3.0", "cuda 12 cupy"], {"cuda": "13.0"}, "no-wheel", {"cupy": "13.6.0"}),
        "JAX follows CUDA": (["jax 0.4.30", "cuda 12 jax"], {"cuda": "13.0"}, "no-wheel", {"jax": "0.7.2"}),
        "the index follows torch": (["pytorch 2.4.1", "cuda 12.1 wheel index"], {"pytorch": "2.8.0"}, "torch-wheel", {"cuda": "12.6.3"}),
        "torch follows Python": (["pytorch 2.6.0", "python 3.13"], {"python": "3.14"}, "torch-wheel", {"pytorch": "2.9.1"}),
        "torch follows torchvision": (["pytorch 2.4.1", "torchvision 0.19.1"], {"torchvision": "0.20.1"}, "follower", {"pytorch": "2.5.1"}),
        "apt's Python follows Ubuntu": (["ubuntu 22.04 image", "python 3.10 apt package"], {"ubuntu": "24.04"}, "distribution-package", {"python": newest_patch("python", "3.12")}),
        "CUDA follows GCC": (["cuda 12.1.1", "gcc 12"], {"gcc": "14"}, "compiler", {"cuda": "12.8.2"}),
        "the NGC container follows CUDA": (["ngc 24.10", "cuda 12.6"], {"cuda": "12.9"}, "ngc-image", {"ngc": "25.04"}),
        "the action follows its input": (["jimver/cuda-toolkit 0.2.30", "cuda 12.4.1 action input"], {"cuda": "13.2"}, "action-version", {"cuda": "13.2.0", "jimver/cuda-toolkit": "0.2.35"}),
    },
)  # fmt: skip
def test_a_conflict_is_solved_by_carrying(uses, targets, code, carried):
    (conflict,) = solved([stack(*uses)], targets).conflicts
    assert conflict.misfits[0].code == code
    solution = solved([stack(*uses)], targets, carry=True)
    assert solution.conflicts == ()
    assert moved(solution).items() >= carried.items()


def test_the_order_of_keys_does_not_matter():
    stacks = [stack("cuda 11.8.0", "gcc 11")]
    one = solved(stacks, {"cuda": "latest", "gcc": "latest"})
    assert one == solved(stacks, {"gcc": "latest", "cuda": "latest"})
    assert one.releases == {"cuda": "13.4.1", "gcc": "15"}


def test_a_release_that_is_held_back_is_explained():
    solution = solved([stack("python 3.10", "pytorch 2.4.1")], {"python": "latest"})
    assert solution.held_back == (
        f"python {(held := newest_patch('python', '3.13'))} is held back: "
        f"PyTorch 2.4.1 has no wheels for Python {held}.",
    )


def test_only_the_row_that_needs_it_is_carried():
    python = Use("python", "3.13", "ci.yml:7")
    rows = [stack(python, f"pytorch {torch}", name=torch) for torch in ("2.6.0", "2.10.0")]
    assert [c.misfits[0].stacks for c in solved(rows, {"python": "3.14"}).conflicts] == [("2.6.0",)]
    moves = solved(rows, {"python": "3.14"}, carry=True).moves
    assert [(move.use.version, move.to) for move in moves] == [
        ("3.13", newest_patch("python", "3.14")),
        ("2.6.0", "2.9.1"),
    ]


def test_a_place_that_stacks_share_must_fit_them_all():
    torch = Use("pytorch", "2.4.1", "requirements.txt:1")
    kept = Use("python", "3.8", "old.yml:3", movable=False)
    stacks = [stack(torch, "python 3.12", name="new"), stack(torch, kept, name="old")]
    solution = solved(stacks, {"python": "3.13"}, carry=True)
    assert (moved(solution), len(solution.conflicts)) == (
        {"python": newest_patch("python", "3.13")},
        1,
    )


def test_each_series_gets_its_own_patch():
    moves = solved([stack("python 3.11.1", "python 3.12.1")], {"python": "patch"}).moves
    assert [move.to for move in moves] == [
        newest_patch("python", "3.11"),
        newest_patch("python", "3.12"),
    ]


def test_the_release_is_one_that_every_place_can_have():
    image = Use("python", "3.11", "Dockerfile:1")._replace(
        can_have=lambda version: fit_if(version.startswith(("3.11", "3.13"))),
    )
    assert solved([stack(image, "python 3.11")], {"python": "latest"}).releases == {
        "python": newest_patch("python", "3.13")
    }


def test_what_was_wrong_before_and_does_not_move_is_left_alone():
    solution = solved([stack("cuda 11.8.0", "gcc 14", "node 20")], {"node": "22"}, carry=True)
    assert (moved(solution), solution.conflicts) == ({"node": newest_patch("node", "22")}, ())


def test_unknown_is_not_no_and_a_look_up_settles_it():
    stacks, known = [stack("pytorch 2.9.1", "cuda 12.6 wheel index")], knowledge()
    solution = solved(stacks, {"pytorch": "latest"}, known=known)
    assert moved(solution) == {"pytorch": "2.16.0"}
    assert [misfit.code for misfit in solution.unknown] == ["torch-wheel"]
    query = Query(Source.WHEELS, "cu126", "torch")
    assert known.catalog.needed == {query}
    known = knowledge({query: {"versions": ["2.9.1", "2.14.1"]}})
    assert moved(solved(stacks, {"pytorch": "latest"}, known=known)) == {"pytorch": "2.14.1"}


def test_a_follower_and_a_constraint_from_yaml_alone():
    known = knowledge(
        spark="""
        fits:
          - {with: java, versions: {"3": [8, 11, 17], "4": ">=17"}}
        followers:
          - pyspark
          - {toolkit: delta, versions: {3.5: 3.2.0, 4.0: 4.0.0}}
        """
    )
    stacks = [stack("spark 3.5.1", "pyspark 3.5.1", "delta 3.2.0", "java 11")]
    solution = solved(stacks, {"spark": "4.0.1"}, carry=True, known=known)
    assert moved(solution) == {"spark": "4.0.1", "pyspark": "4.0.1", "delta": "4.0.0", "java": "17"}


def test_toolkits_that_follow_each_other_do_not_loop():
    known = knowledge(a="followers: b", b="followers: a")
    assert moved(solved([stack("a 1", "b 1")], {"b": "2"}, known=known)) == {"a": "2", "b": "2"}


def test_latest_does_not_carry_a_toolkit_on_a_doubt():
    solution = solved([stack("pytorch 2.4.1", "cuda 12.1 wheel index")], {"cuda": "latest"}, True)
    assert (moved(solution), solution.unknown) == ({"cuda": "13.2.2", "pytorch": "2.12.1"}, ())
    assert "13.3.0 is held back: Nothing confirms" in solution.held_back[0]


def test_toolkits_that_are_not_to_blame_do_not_use_up_the_search():
    uses = ("python 3.9", "pytorch 2.2.2", "cuda 11.8 wheel index", "cudnn 8.9.7.29", "gcc 9")
    solution = solved([stack(*uses, "nccl 2.16.5")], {"python": "3.14"}, carry=True)
    assert moved(solution).items() >= {"pytorch": "2.9.1", "cuda": "12.6.3"}.items()
    assert solution.conflicts == ()


def test_an_architecture_with_a_letter_is_understood():
    uses = stack("cuda 12.4.1", "cudnn 9.14.0.64", "sm 101a")
    assert moved(solved([uses], {"cuda": "latest"}, carry=True)) == {"cuda": "12.9.2"}


def test_the_registry_settles_images_that_the_bundled_data_does_not_know():
    tags = {"tags": ["13.2.1-devel-ubuntu22.04", "13.2.2-base-ubuntu22.04"]}
    known = knowledge({Query(Source.IMAGE_TAGS, "nvidia/cuda"): tags})
    solution = solved([stack("cuda 12.4.1 image", "ubuntu 22.04")], {"cuda": "13.2"}, known=known)
    assert (moved(solution), solution.unknown) == ({"cuda": "13.2.1"}, ())


@cases(
    ("use", "needs", "to", "says"),
    {
        "a later one is supported": (
            "node 22",
            ">=23",
            newest_patch("node", "24"),
            "the first supported series",
        ),
        "past several retired ones": (
            "python 3.7",
            ">=3.9",
            newest_patch("python", "3.11"),
            "the first supported series",
        ),
        "the next has no long-term support": (
            "node 20",
            ">=21",
            newest_patch("node", "22"),
            "the first supported series",
        ),
        "only a retired one fits": ("node 22", "23", "23.11.1", "the first series"),
        "a patch of its own series": ("python 3.9.1", ">=3.9.2", "3.9.25", "the first series"),
        "one step from a retired one": (
            "python 3.9",
            ">=3.10",
            newest_patch("python", "3.10"),
            "the first series",
        ),
    },
)
def test_a_carry_avoids_retired_releases(use, needs, to, says):
    toolkit = use.partition(" ")[0]
    known = knowledge(a=f"fits: {{with: {toolkit}, versions: {{2: '{needs}'}}}}")
    solution = solved([stack("a 1", use)], {"a": "2"}, carry=True, known=known)
    assert moved(solution) == {"a": "2", toolkit: to}
    assert says in lines(solution)[-1]


def test_a_search_that_meets_its_limit_says_so_and_claims_no_conflict(monkeypatch):
    monkeypatch.setattr(backtrack, "MAX_STEPS", 3)
    solution = solved([GPU], {"cuda": "13.0.2"}, carry=True)
    assert solution.conflicts
    for conflict in solution.conflicts:
        assert not conflict.is_certain
        assert "stopped at its limit of 3 tries" in conflict.sentence
        assert conflict.sentence in solution.held_back


def test_a_search_for_targets_that_meets_its_limit_says_so(monkeypatch):
    stacks, targets = [stack("cuda 11.8.0", "gcc 11")], {"cuda": "<13", "gcc": "latest"}
    assert not any("limit" in note for note in solved(stacks, targets).held_back)
    monkeypatch.setattr(backtrack, "MAX_STEPS", 1)
    assert "of cuda and gcc stopped at its limit" in solved(stacks, targets).held_back[-1]
