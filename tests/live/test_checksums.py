"""Every address here leads to a server that the test itself runs on loopback."""

import base64
import gzip
import hashlib
import socket
import threading

import pytest

from tests.cases import cases
from tests.live.site import Page, Site
from tests.live.tls import loopback_tls
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.checksums import Computed, new_checksum
from upgrader.catalog.live import downloads, look_up_with_reasons
from upgrader.rulebook.settings import LookupSettings

OLD, NEW = b"old file", b"new file"
HOST = "downloads.invalid"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    return loopback_tls(tmp_path / "ca.pem")


@pytest.fixture
def mirror(tls):
    with Site(tls) as running:
        running.pages = {"/1.tgz": Page(OLD), "/2.tgz": Page(NEW)}
        yield running


def compute(mirror=None, checksum=None, algorithm="sha256", base=f"https://{HOST}"):
    """The result, or why there is none."""
    question = (f"{base}/1.tgz", checksum or sha256(OLD), algorithm, f"{base}/2.tgz")
    catalog = Catalog()
    assert new_checksum(catalog, *question) is None
    lookups = LookupSettings({HOST: mirror.url} if mirror else {})
    answers, failures = look_up_with_reasons(catalog.needed, lookups)
    return new_checksum(Catalog(answers), *question) or "".join(failures.values())


@cases(
    ("algorithm", "write"),
    {
        "SHA-256": ("sha256", sha256),
        "in capitals": ("SHA256", lambda data: sha256(data).upper()),
        "MD5": ("md5", lambda data: hashlib.md5(data).hexdigest()),
        "base64": ("sha512", lambda data: base64.b64encode(hashlib.sha512(data).digest()).decode()),
    },
)
def test_the_new_checksum_is_written_like_the_old(mirror, algorithm, write):
    assert compute(mirror, write(OLD), algorithm) == Computed(True, write(NEW))


def test_a_checksum_of_something_else_is_not_replaced(mirror):
    assert compute(mirror, sha256(b"other")) == Computed(False, "")
    assert [path for _, path, _ in mirror.seen] == ["/1.tgz"]


def test_a_checksum_of_another_algorithm_asks_for_nothing(mirror):
    assert (compute(mirror, sha256(OLD), "sha512"), mirror.seen) == ("", [])


def test_redirects_are_followed_without_credentials(mirror, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    packed = gzip.compress(NEW)
    mirror.pages["/2.tgz"] = Page(status=302, headers={"Location": "/blob?signature=a%2Fb"})
    mirror.pages["/blob?signature=a%2Fb"] = Page(packed, headers={"Content-Encoding": "gzip"})
    assert compute(mirror) == Computed(True, sha256(packed))
    assert not mirror.credentials


@cases(
    ("page", "reason"),
    {
        "not found": (Page(status=404), "answered 404"),
        "a web page": (Page(b"<p>Sorry", headers={"Content-Type": "text/html"}), "is a web page"),
        "the old file again": (Page(OLD), "serves the same file"),
        "an empty file": (Page(b""), "is empty"),
        "a truncated file": (Page(NEW, headers={"Content-Length": 99}), "failed with"),
        "too large": (Page(NEW, headers={"Content-Length": 3 << 30}), "is larger than 2048 MiB"),
        "endless redirects": (
            Page(status=302, headers={"Location": "/2.tgz"}),
            "redirects more than 5 times",
        ),
    },
)
def test_what_is_not_the_new_file_gives_no_checksum(mirror, page, reason):
    mirror.pages["/2.tgz"] = page
    assert reason in compute(mirror)


def test_a_file_without_a_stated_size_is_cut_off_too(mirror, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 10)
    chunks = b"b\r\n" + b"x" * 11 + b"\r\n0\r\n\r\n"
    headers = {"Transfer-Encoding": "chunked", "Content-Length": 0}
    mirror.pages["/2.tgz"] = Page(chunks, headers=headers)
    assert "is larger than" in compute(mirror)


def test_a_server_that_never_finishes_is_given_up(mirror, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_SECONDS", 0.05)
    done = threading.Event()
    mirror.pages["/1.tgz"] = lambda _: done.wait() and None
    assert "takes more than" in compute(mirror)
    done.set()


def test_plain_http_is_refused_everywhere(mirror, site):
    mirror.pages["/2.tgz"] = Page(status=302, headers={"Location": f"{site.url}/2.tgz"})
    for reason in (compute(base=site.url), compute(site), compute(mirror)):
        assert reason.startswith("only an https:// address")
    assert site.seen == []


def test_a_login_in_the_address_is_neither_sent_nor_shown(mirror):
    reason = compute(mirror, base=f"https://me:secret@{mirror.host}")
    assert ("secret" not in reason, "without a login" in reason, mirror.seen) == (True, True, [])


def test_a_private_address_is_refused_unless_it_is_a_mirror(mirror, tls):
    with Site(tls) as private:
        mirror.pages["/2.tgz"] = Page(status=302, headers={"Location": f"{private.url}/2.tgz"})
        by_name = f"https://localhost:{private.server_port}"
        for reason in (compute(base=private.url), compute(base=by_name), compute(mirror)):
            assert "is at a private address" in reason
        assert private.seen == []


@cases(
    ("certified", "works"),
    {
        "a certificate for the name": ("localhost", True),
        "a certificate for the address only": ("127.0.0.1", False),
    },
)
def test_the_checked_address_is_used_and_the_name_is_verified(
    tmp_path, monkeypatch, certified, works
):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(downloads, "is_public", lambda _: True)
    resolve, names = socket.getaddrinfo, []

    def noting(name, *rest, **options):
        names.append(name)
        return resolve("127.0.0.1", *rest, **options)

    with Site(loopback_tls(tmp_path / "ca.pem", certified)) as server:
        monkeypatch.setattr(socket, "getaddrinfo", noting)
        server.pages = {"/1.tgz": Page(OLD), "/2.tgz": Page(NEW)}
        result = compute(base=f"https://localhost:{server.server_port}")
    assert (result == Computed(True, sha256(NEW))) is works
    assert names[:2] == ["localhost", "127.0.0.1"]


def test_which_addresses_are_public():
    """Text in, a truth value out: nothing is contacted."""
    private = ["10.0.0.1", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.0.1", "0.0.0.0"]
    private += ["224.0.0.1", "::1", "fd00::1", "fe80::1", "fec0::1"]
    private += ["::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    assert [address for address in private if downloads.is_public(address)] == []
    assert all(map(downloads.is_public, ["11.0.0.1", "2600::1", "64:ff9b::b00:1"]))


def test_progress_is_shown_only_on_a_terminal(mirror, capsys, monkeypatch, tmp_path):
    compute(mirror)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    compute(mirror)
    out, err = capsys.readouterr()
    assert (out, "Hashing 2.tgz" in err) == ("", True)
