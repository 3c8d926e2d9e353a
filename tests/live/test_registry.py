import base64
import json
import threading
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from tests.cases import cases
from tests.live.site import Page
from upgrader.catalog.live import look_up, look_up_with_reasons
from upgrader.catalog.live.addresses import address
from upgrader.catalog.queries import Query, Source
from upgrader.rulebook.settings import LookupSettings

DIGEST = "sha256:" + "ab" * 32
IMAGE = Query(Source.IMAGE, "nvidia/cuda", "12.4.1-base")
TAGS = Query(Source.IMAGE_TAGS, "nvidia/cuda")
MANIFEST, LIST = "/v2/nvidia/cuda/manifests/12.4.1-base", "/v2/nvidia/cuda/tags/list"
FOUND = Page(headers={"Docker-Content-Digest": DIGEST})
EXISTS = {IMAGE: {"exists": True, "digest": DIGEST}}
LOGIN = base64.b64encode(b"ci:secret").decode()


def hub(site, **settings):
    return LookupSettings(mirrors={"docker.io": site.url}, **settings)


def log_in(folder, host):
    (folder / "config.json").write_text(json.dumps({"auths": {host: {"auth": LOGIN}}}))


def behind_token(realm):
    challenge = {"WWW-Authenticate": f'Bearer realm="{realm}",service="registry"'}
    return lambda request: (
        FOUND if request.headers["Authorization"] == "Bearer pass" else Page({}, 401, challenge)
    )


@cases(
    ("image", "mirrors", "expected"),
    {
        "an official image": ("ubuntu", {}, "https://registry-1.docker.io/v2/library/ubuntu"),
        "Docker Hub by name": (
            "docker.io/nvidia/cuda",
            {},
            "https://registry-1.docker.io/v2/nvidia/cuda",
        ),
        "Docker Hub's old name": (
            "index.docker.io/python",
            {},
            "https://registry-1.docker.io/v2/library/python",
        ),
        "another host, in capitals": (
            "NVCR.io/nvidia/pytorch",
            {},
            "https://nvcr.io/v2/nvidia/pytorch",
        ),
        "a mirror with a path": (
            "ubuntu",
            {"docker.io": "https://m.test/hub"},
            "https://m.test/v2/hub/library/ubuntu",
        ),
        "a mirror that names the API": (
            "r.test:5000/a",
            {"r.test:5000": "http://r.test:5000/v2"},
            "http://r.test:5000/v2/a",
        ),
    },
)
def test_where_an_image_lives(image, mirrors, expected):
    assert address(Query(Source.IMAGE, image), LookupSettings(mirrors=mirrors)) == expected


def test_one_token_serves_all_queries_and_no_manifest_is_pulled(site, other):
    queries = [Query(Source.IMAGE, "nvidia/cuda", f"12.{minor}") for minor in range(6)]
    for query in queries:
        site.pages[f"/v2/nvidia/cuda/manifests/{query.detail}"] = behind_token(f"{other.url}/token")
    other.pages["/token"] = Page({"access_token": "pass"})

    assert look_up(queries, hub(site)) == dict.fromkeys(queries, EXISTS[IMAGE])
    assert {method for method, _, _ in site.seen} == {"HEAD"}
    [(_, asked, _)] = other.seen
    wish = {"service": ["registry"], "scope": ["repository:nvidia/cuda:pull"]}
    assert parse_qs(urlsplit(asked).query) == wish


def test_a_login_goes_to_the_registrys_own_token_service(site, tmp_path):
    log_in(tmp_path, site.host)
    site.pages = {MANIFEST: behind_token(f"{site.url}/token"), "/token": Page({"token": "pass"})}
    assert look_up([IMAGE], hub(site)) == EXISTS
    assert site.credentials == {f"Basic {LOGIN}", "Bearer pass"}


def test_a_login_stays_away_from_a_token_service_on_another_host(site, other, tmp_path):
    log_in(tmp_path, site.host)
    site.pages[MANIFEST] = behind_token(f"http://localhost:{other.server_port}/token")
    other.pages["/token"] = Page({"token": "pass"})
    assert look_up([IMAGE], hub(site)) == EXISTS
    assert not other.credentials


def test_a_mirror_gets_neither_its_upstreams_login_nor_the_github_token(
    site, tmp_path, monkeypatch
):
    log_in(tmp_path, "https://index.docker.io/v1/")
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    site.pages[MANIFEST] = Page({}, 401, {"WWW-Authenticate": 'Basic realm="mirror"'})
    assert look_up([IMAGE], hub(site)) == {}
    assert site.seen
    assert not site.credentials


def test_a_tag_is_missing_only_if_its_repository_is_visible(site):
    assert look_up([IMAGE], hub(site)) == {}
    site.pages[LIST] = Page({"name": "nvidia/cuda", "tags": ["11.8.0-base"]})
    assert look_up([IMAGE], hub(site)) == {IMAGE: {"exists": False, "digest": ""}}
    site.pages[MANIFEST] = FOUND
    assert look_up([IMAGE], hub(site)) == EXISTS


@cases(
    "page",
    {
        **{f"status {status}": Page(status=status) for status in (401, 403, 429, 500, 503)},
        "a captive portal": Page(
            b"<h1>Log in to the Wi-Fi</h1>", headers={"Content-Type": "text/html"}
        ),
        "a redirect to itself": Page(status=302, headers={"Location": MANIFEST}),
    },
)
def test_trouble_is_no_answer(site, page):
    site.pages = {MANIFEST: page, LIST: page}
    answers, failures = look_up_with_reasons([IMAGE, TAGS], hub(site))
    assert (answers, set(failures)) == ({}, {IMAGE, TAGS})


def test_tags_are_all_pages_or_nothing(site, other):
    def link(url):
        return Page({"tags": ["a"]}, headers={"Link": f'<{url}{LIST}?last=a>; rel="next"'})

    site.pages = {LIST: link(other.url), f"{LIST}?last=a": Page({"tags": ["b"]})}
    assert (look_up([TAGS], hub(site)), other.seen) == ({}, [])
    site.pages[LIST] = link("")
    assert look_up([TAGS], hub(site)) == {TAGS: {"tags": ["a", "b"]}}


@cases(
    ("name", "tag"),
    {
        "dots in the name": ("nvidia/../x", "1"),
        "dots in the tag": ("nvidia/cuda", "../../x"),
        "a variable in the name": ("nvidia/${NAME}", "1"),
    },
)
def test_a_name_cannot_steer_the_request(site, name, tag):
    assert (look_up([Query(Source.IMAGE, name, tag)], hub(site)), site.seen) == ({}, [])


def test_answers_are_cached_for_their_address_and_lifetime(site, other):
    site.pages[MANIFEST] = FOUND
    assert look_up([IMAGE], hub(site)) == EXISTS
    site.pages.clear()
    assert look_up([IMAGE], hub(site)) == EXISTS
    assert look_up([IMAGE], hub(other)) == {}
    assert look_up([IMAGE], hub(site, cache=timedelta(0))) == {}


def test_queries_run_side_by_side(site):
    queries = [Query(Source.IMAGE, "nvidia/cuda", str(number)) for number in range(4)]
    everyone = threading.Barrier(len(queries), timeout=5)

    def wait_for_the_others(_):
        everyone.wait()
        return FOUND

    site.pages = {f"/v2/nvidia/cuda/manifests/{q.detail}": wait_for_the_others for q in queries}
    assert set(look_up(queries, hub(site))) == set(queries)


def test_a_host_that_timed_out_is_left_alone(site):
    done = threading.Event()
    site.pages[MANIFEST] = lambda _: done.wait(10) and FOUND
    assert look_up_with_reasons([IMAGE], hub(site, timeout=1))[1] == {
        IMAGE: f"{site.url} timed out"
    }
    done.set()
    assert (look_up([TAGS], hub(site)), len(site.seen)) == ({}, 1)
