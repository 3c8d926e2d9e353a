import base64
import json
import shutil
from datetime import date, timedelta

import pytest

from tests.live.site import Page
from tests.live.test_indexes import cycle
from tests.live.test_sources import MANIFEST, ONE, TWO, packages, release
from upgrader.catalog.live.refresh import refresh
from upgrader.data import RULES_DIR
from upgrader.rulebook.settings import LookupSettings

TODAY = date(2040, 1, 1)
IMAGES = {"images-nvidia", "images-rocm"}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RULES_DIR / "releases", tmp_path / "releases")


@pytest.fixture
def run(site, folder, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", site.url)
    mirrors = {"docker.io": site.url, "endoflife.date": site.url}
    lookups = LookupSettings(mirrors, site.url, site.url, cache=timedelta(0))
    return lambda: refresh(folder, lookups, TODAY)


def read(folder):
    return {file.stem: json.loads(file.read_bytes()) for file in folder.iterdir()}


def holds(new, old):
    if isinstance(old, dict):
        return all(key == "as_of" or holds(new[key], value) for key, value in old.items())
    return all(item in new for item in old) if isinstance(old, list) else new == old


def test_new_releases_are_added_and_nothing_is_lost(site, folder, run):
    site.pages = {
        "/v2/nvidia/cuda/tags/list": Page({"tags": ["19.0.0-cudnn-devel-ubuntu38.04", "latest"]}),
        "/v2/rocm/dev-ubuntu-22.04/tags/list": Page({"tags": ["6.0.9-complete", "99.0"]}),
        "/cuda/repos/ubuntu2404/x86_64/Packages.gz": packages(
            ("libnccl2", "2.99.1-1+cuda19.0"), ("libcudnn9-cuda-19", "9.99.0.1-1")
        ),
        "/cu190/torch/": Page(b'<a href="torch-9.0.0%2Bcu190-cp320-cp320-linux_x86_64.whl">'),
        "/repos/actions/checkout/tags": Page(
            [{"name": tag, "commit": {"sha": ONE}} for tag in ("v99.0.0", "v99.1.0", "v4.1.1")]
        ),
        "/repos/actions/checkout/git/matching-refs/heads/v": Page(
            [{"ref": "refs/heads/v99", "object": {"sha": TWO}}]
        ),
        "/repos/actions/checkout/releases": Page(
            [release("v99.0.0", "2039-05-05"), release("v99.1.0", "2039-06-06", prerelease=True)]
        ),
        "/repos/actions/checkout/contents/action.yml?ref=v99.0.0": Page(
            {"content": base64.b64encode(MANIFEST).decode()}
        ),
    }
    before = read(folder)

    assert set(run()) == {"actions", "cuda", "cudnn", "nccl", "pytorch", "rocm"} | IMAGES

    after = read(folder)
    assert holds(after, before)
    added = {
        name: {
            v: entry for v, entry in data["releases"].items() if v not in before[name]["releases"]
        }
        for name, data in after.items()
        if "releases" in data and data["as_of"] == "2040-01-01"
    }
    assert added == {
        "cuda": {"19.0.0": {}},
        "cudnn": {"9.99.0.1": {"builds": {"package": ["19"]}}},
        "nccl": {"2.99.1": {"builds": {"package": ["19.0"]}}},
        "pytorch": {"9.0.0": {"unconfirmed_indexes": {"cuda": ["19.0"]}}},
        "rocm": {"6.0.9": {}},
    }
    nvidia, rocm = (after[name]["repositories"] for name in sorted(IMAGES))
    assert nvidia["cuda"]["19.0.0"] == {"listed": ["cudnn-devel-ubuntu38.04"]}
    assert rocm["dev-ubuntu-22.04"]["6.0.9"] == {"listed": ["complete"]}
    assert "99.0" not in rocm["dev-ubuntu-22.04"]
    checkout = after["actions"]["actions"]["actions/checkout"]
    assert list(checkout["tags"].items())[-2:] == [("v99", TWO), ("v99.0.0", ONE)]
    assert checkout["dates"]["99"] == "2039-05-05"
    assert checkout["manifests"][""]["99"]["required"] == ["distribution"]
    assert run() == []


def test_a_sighting_is_confirmed(site, folder, run):
    files = read(folder)
    files["cuda"]["releases"] = {"19.0.0": {"unconfirmed": True}}
    files["images-nvidia"]["repositories"]["cuda"] = {"19.0.0": {"sighted": ["base-x"]}}
    for name in ("cuda", "images-nvidia"):
        (folder / f"{name}.json").write_text(json.dumps(files[name]))
    site.pages["/v2/nvidia/cuda/tags/list"] = Page({"tags": ["19.0.0-base-x"]})
    run()
    assert read(folder)["cuda"]["releases"] == {"19.0.0": {}}
    assert read(folder)["images-nvidia"]["repositories"]["cuda"] == {
        "19.0.0": {"listed": ["base-x"]}
    }


def test_no_answer_at_all_is_an_error(folder, run):
    before = read(folder)
    with pytest.raises(SystemExit, match="no source answered"):
        run()
    assert read(folder) == before


def test_life_cycles_gain_series_and_dates(site, folder, run):
    cycles = [cycle("1.28"), cycle("1.26", eolFrom="2027-02-09")]
    site.pages = {"/api/v1/products/go": Page({"result": {"releases": cycles}})}
    assert run() == ["go"]
    releases = read(folder)["go"]["releases"]
    assert (releases["1.26"]["retired"], releases["1.26"]["date"]) == ("2027-02-09", "2026-02-10")
    assert list(releases)[-1] == "1.28"
