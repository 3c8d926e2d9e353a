"""Names that change by more than their number, from `vendor-names`."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from tests.cases import cases
from tests.planning import plan_for, upgrade
from upgrader.errors import UpgraderError
from upgrader.rulebook.vendor_names import FORM_KEYS, NAME_KEYS

ROOT = Path(__file__).parents[2]
TOOLKIT = ".github/upgrades/acme-toolkit.yml"
ACME = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/vendor-names.md").read_text("utf-8"))[1]


def install(text, rule, toolkit=ACME):
    outcome = upgrade({TOOLKIT: toolkit, "a.sh": f"apt install {text}\n"}, rule)
    codes = [code for code, _ in outcome.asked]
    return outcome.files["a.sh"].removeprefix("apt install ").strip(), codes


@cases(
    ("rule", "old", "new", "asked"),
    {
        "into another form": (
            "acme@3.1",
            "libacme2-dev libacme2",
            "acme-sdk-dev-3.1 acme-sdk-3.1",
            [],
        ),
        "within the old form": ("acme@2.4", "libacme1", "libacme2", []),
        "within the new form": ("acme@4.0", "acme-sdk-dev-3.1", "acme-sdk-dev-4.0", []),
        "back to the old form": ("acme@3.1..2.4", "acme-sdk-dev-3.1", "libacme2-dev", []),
        "no form covers the target": ("acme@5.0", "libacme2-dev", "libacme2-dev", ["vendor-name"]),
        "the form needs a number that the target lacks": (
            "acme@3",
            "libacme2",
            "libacme2",
            ["vendor-name"],
        ),
    },
)
def test_a_toolkit_file_alone_gives_a_vendor_name(rule, old, new, asked):
    assert install(old, rule) == (new, asked)


def test_a_name_can_hold_another_toolkits_version_and_reorder_its_parts():
    toolkit = """toolkit: acme
vendor-names:
  - parts: {dev: "(|-dev)", lib: "(|lib)"}
    forms:
      - {for: "<3", text: "{lib}acme{major}{dev}"}
      - {for: ">=3", text: "acme{dev}-{major}-{lib}py{python.version}"}
"""
    assert install("libacme2-dev python3.11", "acme@3.1", toolkit)[0].startswith(
        "acme-dev-3-libpy3.11 "
    )
    assert install("libacme2-dev", "acme@3.1", toolkit) == ("libacme2-dev", ["vendor-name"])


def test_a_repositorys_entry_overrules_a_built_in_one():
    toolkit = 'toolkit: cuda\nvendor-names: [{forms: [{text: "nvidia-cublas-cu{major}"}]}]'
    assert install("nvidia-cublas-cu12", "cuda@13.0", toolkit) == ("nvidia-cublas-cu13", [])


@cases(
    ("rule", "old", "new"),
    {
        "cuBLAS becomes a lib package": ("cuda@11.8", "cuda-cublas-dev-10-0", "libcublas-dev-11-8"),
        "a renamed part with its own version": (
            "cuda@11.8",
            "cuda-cufft-10-2=10.2.89-1",
            "libcufft-11-8=10.9.0.58-1",
        ),
        "back to the cuda- prefix": ("cuda@11.8..10.2", "libcufft-dev-11-8", "cuda-cufft-dev-10-2"),
        "CuPy by major": ("cuda@11.8", "cupy-cuda102", "cupy-cuda11x"),
        "CuPy by series before 11.2": ("cuda@11.1", "cupy-cuda102", "cupy-cuda111"),
        "JAX's pip extra": ("cuda@12.4", "'jax[cuda11_pip]'", "'jax[cuda12_pip]'"),
        "JAX drops _pip for CUDA 13": (
            "cuda@13.0",
            "'jax[cuda12_pip]' 'jax[cuda12]'",
            "'jax[cuda13]' 'jax[cuda13]'",
        ),
        "JAX's local extra beside another": (
            "cuda@13.0",
            "'jax[cuda12_local,k8s]'",
            "'jax[cuda13-local,k8s]'",
        ),
        "wheels lose their suffix": (
            "cuda@13.0",
            "nvidia-cuda-nvcc-cu12 NVIDIA-cufft-cu12",
            "nvidia-cuda-nvcc NVIDIA-cufft",
        ),
        "a wheel that keeps its suffix": (
            "cuda@13.0",
            "nvidia-nvshmem-cu12==3.4.5",
            "nvidia-nvshmem-cu13==3.4.5",
        ),
        "cuDNN 9's rpm": (
            "cudnn@9.1.0.70",
            "libcudnn8-devel-8.9.6.50-1.cuda12.2",
            "libcudnn9-devel-cuda-12-9.1.0.70-1",
        ),
        "cuDNN 9 with a wildcard": (
            "cudnn@9.1.0.70",
            "libcudnn8=8.9.*+cuda12.2",
            "libcudnn9-cuda-12=9.1.*",
        ),
        "TensorRT's range": (
            "tensorrt@10.8",
            "'tensorrt>=10.7.0,<10.8.0'",
            "'tensorrt>=10.8.0,<10.9.0'",
        ),
        "from the driver's old numbering": (
            "rocm@6.2",
            "amdgpu-install/22.20.3/ubuntu/focal/amdgpu-install_22.20.50203-1_all.deb",
            "amdgpu-install/6.2/ubuntu/focal/amdgpu-install_6.2.60200-1_all.deb",
        ),
    },
)
def test_built_in_names(rule, old, new):
    assert install(old, rule) == (new, [])


@cases(
    ("rule", "text", "code"),
    {
        "cuBLAS in 10.2": ("cuda@10.2", "cuda-cublas-10-0", "package-name"),
        "a local repository": ("cuda@12.4", "cuda-repo-ubuntu2204-11-8-local", "local-repository"),
        "a pinned wheel": ("cuda@12.4", "nvidia-cublas-cu11==11.11.3.6", "wheel-name"),
        "an unknown wheel": ("cuda@13.0", "nvidia-unheard-of-cu12", "wheel-name"),
        "cuDNN 9 without a CUDA": ("cudnn@9.1.0.70", "libcudnn8", "cudnn-package"),
        "an old installer": ("rocm@5.2.3", "amdgpu-install_22.10.50100-1_all.deb", "no-installer"),
        "TensorRT 11's archive": (
            "tensorrt@11.1.0.106",
            "TensorRT-10.6.0.26.Linux.x86_64-gnu.tar.gz",
            "retired-name",
        ),
    },
)
def test_a_name_that_nobody_knows_is_asked(rule, text, code):
    assert install(text, rule) == (text, [code])


@cases(
    ("to", "is_known"),
    {
        "confirmed for the series": ("6.2", True),
        "unconfirmed for 6.2.4": ("6.2.4", False),
        "unconfirmed for 6.4.1": ("6.4.1", False),
    },
)
def test_only_a_name_from_the_release_data_is_verified(to, is_known):
    plan = plan_for({"a.sh": "get amdgpu-install_6.1.60102-1_all.deb"}, f"rocm@{to}")
    assert plan.changes
    assert (not plan.unverified) == is_known


def test_a_pin_in_a_variable_moves_inside_the_new_name():
    text = "CUDNN=8.9.6.50\nCUDA=12.2\napt install libcudnn8=${CUDNN}-1+cuda${CUDA}\n"
    outcome = upgrade({"a.sh": text}, "cudnn@9.1.0.70")
    new = "CUDNN=9.1.0.70\nCUDA=12.2\napt install libcudnn9-cuda-12=${CUDNN}-1\n"
    assert (outcome.files["a.sh"], outcome.asked) == (new, [])


@cases(
    ("rule", "old", "use", "words"),
    {
        "a wheel": (
            "cuda@13.0",
            "12",
            "pip install nvidia-cublas-cu${CUDA}",
            "the name is nvidia-cublas.",
        ),
        "an apt package": (
            "cuda@11.8",
            "10-2",
            "apt install cuda-cufft-${CUDA}",
            "the name is libcufft-11-8.",
        ),
        "an installer": (
            "cuda@12.4",
            "11.8.0",
            "sh cuda_${CUDA}_520.61.05_linux.run",
            "12.4.1_550.54.15_linux",
        ),
    },
)
def test_a_name_built_from_a_variable_is_a_hazard_where_it_is_built(rule, old, use, words):
    plan = plan_for({"a.sh": f"CUDA={old}\n{use}\nbuild --cuda=$CUDA\n"}, rule)
    assert plan.changes
    assert [(q.mention.line, words in q.reason) for q in plan.questions] == [(2, True)]


def test_a_variable_that_holds_the_whole_name_is_renamed():
    text = "NCCL_VERSION=2.3.5-2+cuda9.0\napt install libnccl2=$NCCL_VERSION\n"
    outcome = upgrade({"a.sh": text}, "nccl@2.4.2")
    assert (outcome.files["a.sh"], outcome.asked) == (text.replace("2.3.5-2", "2.4.2-1"), [])


def test_a_variable_stays_if_its_every_use_would_be_wrong():
    outcome = upgrade({"a.sh": "V=6.4.1\nget repo.radeon.com/amdgpu/$V/ubuntu\n"}, "rocm@7.2.1")
    assert (outcome.asked, outcome.plan.changes) == ([("no-installer", 1)], ())
    assert "amdgpu/30.30.1" in outcome.plan.questions[0].reason


@pytest.mark.parametrize("seed", range(10))
def test_there_and_back_gives_the_same_names(seed):
    pick = random.Random(seed)
    libraries = pick.sample(["cufft", "curand", "cusolver", "npp", "nvcc", "cudart"], 3)
    names = [f"cuda-{name}{pick.choice(['', '-dev', '-devel'])}-10-2" for name in libraries]
    old, to = pick.choice([" ", "\t", " \\\r\n "]).join(names), pick.choice(["11.8", "12.4"])
    new, asked = install(old, f"cuda@{to}")
    assert ("10-2" in new, asked) == (False, [])
    assert install(new, f"cuda@{to}..10.2") == (old, [])


@cases(
    ("entry", "words"),
    {
        "a misspelt field": ('{forms: [{text: "a{majr}"}]}', "Did you mean 'major'"),
        "a star in a name to write": ('{forms: [{text: "a*{major}"}]}', "under 'parts'"),
        "a word for a version": (
            '{forms: [{for: new, text: "a{major}"}]}',
            "is no version or range",
        ),
        "no way to read the old name": (
            '{forms: [{text: "a{release.file}"}]}',
            "how the old name is written",
        ),
        "release data in a name to read": ('{reads: "a{release.file}"}', "unknown field"),
        "too many stars": ('{reads: "*a*b*{major}"}', "too intricate"),
        "a field twice": ('{reads: "a{version}{version}"}', "repeats a field"),
        "a part without a choice": ('{parts: {dev: -dev}, reads: "a{major}"}', "a choice"),
        "a part named like a field": (
            '{parts: {major: "*"}, reads: "a{major}"}',
            "cannot name a part",
        ),
    },
)
def test_a_mistake_gives_its_line_and_advice(entry, words):
    with pytest.raises(UpgraderError, match=f"acme-toolkit.yml:3: .*{re.escape(words)}"):
        install("libacme2", "acme@3.1", f"toolkit: acme\nvendor-names:\n  - {entry}\n")


@pytest.mark.parametrize(
    ("rule", "unread"),
    [("ruff@0.9.0", "cuda|images|python"), ("cuda@12.4", "rocm|images|pytorch|cudnn")],
)
def test_a_plan_reads_no_data_that_it_does_not_need(rule, unread):
    code = f"""
import sys
from tests.planning import plan_for
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
assert plan_for({{"a.sh": "RUFF=0.8.0 CUDA=12.1"}}, "{rule}").changes
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True)
    files = re.findall(r"rules/(\S+)", done.stdout.decode().replace("\\", "/"))
    assert files
    assert [f for f in files if re.search(unread, f) and re.match("releases|vendor", f)] == []


def test_the_schema_has_the_keys_and_accepts_what_ships():
    schema = json.loads((ROOT / "schemas/toolkit.json").read_bytes())
    keys = schema["properties"]["vendor-names"]["items"]["properties"]
    assert (set(keys), set(keys["forms"]["items"]["properties"])) == ({*NAME_KEYS}, {*FORM_KEYS})
    for file in (ROOT / "rules/vendor-names").iterdir():
        Draft7Validator(schema).validate({"toolkit": file.stem} | YAML(typ="safe").load(file))
