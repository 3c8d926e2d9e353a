import base64
import gzip

import pytest

from tests.cases import cases
from tests.live.site import Page
from upgrader.catalog.live import look_up
from upgrader.catalog.live.addresses import INDEX_HOSTS
from upgrader.catalog.queries import Query, Source
from upgrader.rulebook.settings import LookupSettings

ONE, TWO, SHA256 = "1" * 40, "2" * 40, "c" * 64
MANIFEST = b"""\
inputs:
  distribution: {required: true}
  token: {required: True, default: ''}
  cache:
runs: {using: node24, main: index.js}
"""


@pytest.fixture
def ask(site, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", site.url)
    lookups = LookupSettings(nvidia=site.url, pytorch=site.url)
    return lambda *parts: look_up([Query(*parts)], lookups).get(Query(*parts))


def packages(*pairs):
    stanzas = (f"Package: {name}\nDepends: x\nVersion: {version}\n" for name, version in pairs)
    return Page(gzip.compress("\n".join(stanzas).encode()))


def release(tag, day, *, draft=False, prerelease=False):
    published = None if draft else f"{day}T10:00:00Z"
    return {"tag_name": tag, "published_at": published, "draft": draft, "prerelease": prerelease}


def test_action_tags_with_version_branches_and_release_dates(site, ask):
    link = {"Link": f'<{site.url}/repositories/1/tags?page=2>; rel="next"'}
    site.pages = {
        "/repos/a/b/tags": Page([{"name": "v2.0.0", "commit": {"sha": TWO}}], headers=link),
        "/repositories/1/tags": Page([{"name": "v1.0.0", "commit": {"sha": ONE}}]),
        "/repos/a/b/git/matching-refs/heads/v": Page(
            [{"ref": f"refs/heads/{name}", "object": {"sha": ONE}} for name in ("v1", "very-new")]
        ),
        "/repos/a/b/releases": Page(
            [
                release("v3.0.0", "", draft=True),
                release("v2.0.0", "2025-02-01", prerelease=True),
                release("v1.0.0", "2024-01-01"),
            ]
        ),
    }
    assert ask(Source.ACTION_TAGS, "a/b") == {
        "tags": {"v2.0.0": TWO, "v1.0.0": ONE, "v1": ONE},
        "dates": {"v2.0.0": "2025-02-01", "v1.0.0": "2024-01-01"},
        "prereleases": ["v2.0.0"],
    }


def test_action_manifest_in_a_folder_and_under_its_other_name(site, ask):
    content = {"content": base64.encodebytes(MANIFEST).decode()}
    site.pages["/repos/a/b/contents/init/action.yaml?ref=release%2Fv2"] = Page(content)
    assert ask(Source.ACTION_MANIFEST, "a/b/init", "release/v2") == {
        "using": "node24",
        "inputs": ["cache", "distribution", "token"],
        "required": ["distribution"],
    }


def test_the_token_reaches_github_alone(site, other, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", site.url)
    monkeypatch.setenv("GITHUB_TOKEN", "secret\n")
    site.pages["/repos/a/b/tags"] = Page(status=301, headers={"Location": f"{other.url}/moved"})
    queries = [Query(source, "a/b", "1") for source in Source]
    mirrors = dict.fromkeys(["docker.io", *INDEX_HOSTS.values()], other.url)
    lookups = LookupSettings(mirrors, nvidia=other.url, pytorch=other.url)

    assert look_up(queries, lookups) == {}
    assert ("GET", "/moved", None) in other.seen
    assert (site.credentials, other.credentials) == ({"Bearer secret"}, set())


def test_apt_index_is_downloaded_once(site):
    site.pages["/cuda/repos/ubuntu2204/x86_64/Packages.gz"] = packages(
        ("libcudnn8", "8.9.6.50-1+cuda12.2"), ("libcudnn8", "8.9.6.50-1+cuda11.8"), ("x", "1")
    )
    cudnn, unknown = (Query(Source.APT, "ubuntu2204", name) for name in ("libcudnn8", "libcudnn7"))
    assert look_up([cudnn, unknown], LookupSettings(nvidia=site.url)) == {
        cudnn: {"versions": ["8.9.6.50-1+cuda11.8", "8.9.6.50-1+cuda12.2"]},
        unknown: {"versions": []},
    }
    assert len(site.seen) == 1


def test_old_distributions_need_both_of_their_repositories(site, ask):
    site.pages["/cuda/repos/ubuntu1804/x86_64/Packages.gz"] = packages(("libcudnn8", "8.1.0.77-1"))
    assert ask(Source.APT, "ubuntu1804", "libcudnn8") is None
    older = packages(("libcudnn8", "8.0.4.30-1"))
    site.pages["/machine-learning/repos/ubuntu1804/x86_64/Packages.gz"] = older
    assert ask(Source.APT, "ubuntu1804", "libcudnn8") == {"versions": ["8.0.4.30-1", "8.1.0.77-1"]}


def test_redistributables_at_either_depth(site, ask):
    def archive(name):
        return {"relative_path": f"cudnn/linux-x86_64/{name}", "sha256": SHA256, "size": "1"}

    platforms = {"linux-x86_64": {"cuda12": archive("a.tar.xz")}, "source": archive("b.zip")}
    manifest = {"release_label": "9.1.0", "cudnn": {"version": "9.1.0.70", **platforms}}
    site.pages["/cudnn/redist/redistrib_9.1.0.json"] = Page(manifest)
    assert ask(Source.REDIST, "cudnn", "9.1.0") == {"files": {"a.tar.xz": SHA256, "b.zip": SHA256}}


def test_wheels_of_the_index_itself(site, ask):
    names = ["2.4.0%2Bcu124-cp311-cp311-linux_x86_64", "2.5.1+cu124-cp39-cp39-win_amd64", "0.1-py3"]
    links = "".join(f'<a href="/whl/cu124/torch-{name}.whl#sha256=0">x</a><br/>' for name in names)
    site.pages["/cu124/torch/"] = Page(links.encode())
    assert ask(Source.WHEELS, "cu124", "Torch") == {"versions": ["2.4.0", "2.5.1"]}


@cases(
    "body",
    {
        "nothing": b"",
        "a web page": b"<html>Blocked</html>",
        "an empty list": b"[]",
        "an empty object": b"{}",
        "an empty archive": gzip.compress(b"", mtime=0),
    },
)
def test_a_reply_in_another_format_is_no_answer(site, ask, body):
    site.pages = dict.fromkeys(
        [
            "/cuda/repos/ubuntu2204/x86_64/Packages.gz",
            "/cuda/redist/redistrib_12.4.1.json",
            "/cu124/torch/",
            "/repos/a/b/contents/action.yml",
        ],
        Page(body),
    )
    assert ask(Source.APT, "ubuntu2204", "libnccl2") is None
    assert ask(Source.REDIST, "cuda", "12.4.1") is None
    assert ask(Source.WHEELS, "cu124", "torch") is None
    assert ask(Source.ACTION_MANIFEST, "a/b", "v1") is None
