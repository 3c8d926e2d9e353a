import pytest

from tests.cases import cases
from tests.live.site import Page
from tests.live.test_sources import release
from upgrader.catalog.live import look_up
from upgrader.catalog.live.addresses import INDEX_HOSTS
from upgrader.catalog.queries import Query, Source
from upgrader.rulebook.settings import LookupSettings


@pytest.fixture
def ask(site, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", site.url)
    monkeypatch.setenv("GITHUB_TOKEN", "secret")

    def releases(source, name, **mirrors):
        lookups = LookupSettings(dict.fromkeys(INDEX_HOSTS.values(), site.url) | mirrors)
        return look_up([query := Query(source, name)], lookups).get(query, {}).get("releases")

    return releases


def test_github_releases_and_tags(site, ask):
    link = {"Link": f'<{site.url}/second>; rel="next"'}
    site.pages = {
        "/repos/a/b/releases": Page(
            [release("v3", "", draft=True), release("v2", "2025-02-01", prerelease=True)],
            headers=link,
        ),
        "/second": Page([release("v1", "2024-01-01")]),
        "/repos/a/b/tags": Page([{"name": "v1"}, {"name": "v0"}]),
    }
    assert ask(Source.GITHUB_RELEASES, "a/b") == {
        "v2": {"date": "2025-02-01", "prerelease": True},
        "v1": {"date": "2024-01-01"},
    }
    assert ask(Source.GITHUB_TAGS, "a/b") == {"v1": {"date": "2024-01-01"}, "v0": {}}
    assert site.credentials == {"Bearer secret"}


def test_a_mirror_of_github_never_gets_the_token(other, ask):
    other.pages = {"/repos/a/b/releases": Page([release("v1", "2024-01-01")])}
    assert ask(Source.GITHUB_RELEASES, "a/b", **{"api.github.com": other.url})
    assert not other.credentials


def test_pypi(site, ask):
    files = [
        {"filename": "my_tool-1.0-py3-none-any.whl", "upload-time": "2024-03-01T00:00:00.5Z", "yanked": True},
        {"filename": "my-tool-1.0.tar.gz", "upload-time": "2024-01-01T00:00:00Z", "yanked": False},
        {"filename": "my_tool-1.1.tar.gz", "yanked": "broken"},
        {"filename": "my_tool-2.0rc1.tar.gz"},
        {"filename": "my_tool-0.1-py2.7.egg"},
    ]  # fmt: skip

    def page(request):
        if request.headers["Accept"] == "application/vnd.pypi.simple.v1+json":
            return Page({"meta": {"api-version": "1.1"}, "name": "my-tool", "files": files})
        return Page(status=406)

    site.pages = {"/simple/my-tool/": page}
    expected = {
        "1.0": {"date": "2024-01-01"},
        "1.1": {"yanked": True},
        "2.0rc1": {"prerelease": True},
    }
    assert ask(Source.PYPI, "My_Tool") == expected
    assert ask(Source.PYPI, "my.tool", **{"pypi.org": f"{site.url}/simple"}) == expected
    assert not site.credentials


def test_conda(site, ask):
    labels = {"1.0": ["main"], "1.1": ["main", "broken"], "2.0": ["tool_rc"]}
    time = "2024-01-01 22:32:31.253000+00:00"
    files = [{"version": v, "labels": own, "upload_time": time} for v, own in labels.items()]
    site.pages = {"/package/conda-forge/tool": Page({"files": files})}
    assert ask(Source.CONDA, "tool") == {
        "1.0": {"date": "2024-01-01"},
        "1.1": {"date": "2024-01-01", "yanked": True},
        "2.0": {"date": "2024-01-01", "prerelease": True},
    }


def test_npm(site, ask):
    listed = {"1.0.0": {"deprecated": "no"}, "1.1.0-0": {}, "1.1.0": {}, "2.0.0": {}}
    time = {"created": "2020-01-01T00:00:00.000Z", "1.1.0": "2024-01-01T00:00:00.000Z"}
    package = {"dist-tags": {"latest": "1.1.0", "next": "2.0.0"}, "versions": listed, "time": time}
    site.pages = {"/@acme%2Ftool": Page(package)}
    assert ask(Source.NPM, "@acme/tool") == {
        "1.0.0": {"yanked": True},
        "1.1.0-0": {"prerelease": True},
        "1.1.0": {"date": "2024-01-01"},
        "2.0.0": {"prerelease": True},
    }


def cycle(name, **fields):
    unknown = dict.fromkeys(("codename", "ltsFrom", "eolFrom", "latest"))
    return {"name": name, "releaseDate": "2024-01-01", "isLts": False, "isEol": False, **unknown, **fields}  # fmt: skip


def test_end_of_life(site, ask):
    latest = {"name": "2.3", "date": "2024-05-01", "link": None}
    cycles = [
        cycle("2", codename="Noble Numbat", isLts=True, eolFrom="2029-05-31", latest=latest),
        cycle("1", isEol=True),
        cycle("edge"),
    ]
    site.pages = {"/api/v1/products/tool": Page({"result": {"releases": cycles}})}
    assert ask(Source.END_OF_LIFE, "tool") == {
        "2": {"date": "2024-01-01", "retired": "2029-05-31", "lts": True, "codename": "noble", "latest": "2.3", "latest_date": "2024-05-01"},
        "1": {"date": "2024-01-01", "retired": True},
    }  # fmt: skip


SOURCES = [Source.GITHUB_RELEASES, Source.GITHUB_TAGS, *INDEX_HOSTS]


@pytest.mark.parametrize("source", SOURCES)
@cases(
    "name",
    {
        "dots first": "../x",
        "dots last": "a/..",
        "a longer path": "a/b/c",
        "a query": "a?b=c",
        "a fragment": "a/b#c",
        "an escaped slash": "a%2Fb",
        "a line break": "a/b\n",
        "a variable": "$TOOL",
        "empty": "",
    },
)
def test_a_name_cannot_steer_the_request(site, ask, source, name):
    assert ask(source, name) is None
    assert site.seen == []


@pytest.mark.parametrize("source", SOURCES)
def test_a_page_in_another_format_is_no_answer(site, ask, source):
    name = "a/b" if source.startswith("github") else "a"
    assert ask(source, name) is None
    site.pages = {site.seen[0][1]: Page(b"<html>Please log in</html>")}
    assert ask(source, name) is None
