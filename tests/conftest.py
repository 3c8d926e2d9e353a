"""Fixtures for every test: no network beyond loopback, a clean environment, the command."""

import os
import socket
from pathlib import Path

import pytest

from tests.support import Repo, Result
from upgrader.cli.main import main

LOOPBACK = ("127.0.0.1", "::1", "localhost")
CLOSED_PORT = 9


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Refuse other hosts, and fail the test even if the product swallows the refusal."""
    attempts = []

    def guarded(function, host_of):
        def call(*args, **kwargs):
            if (host := host_of(args)) not in LOOPBACK:
                attempts.append(host)
                raise OSError(f"tests may not reach {host}")
            return function(*args, **kwargs)

        return call

    def peer(args):
        host, port = args[1][:2]
        return "a host behind the proxy" if port == CLOSED_PORT else host

    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda a: a[0]))
    monkeypatch.setattr(socket.socket, "connect", guarded(socket.socket.connect, peer))
    yield
    assert not attempts


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GIT_", "UPGRADER_")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_FSYNC", "0")
    # Or each child process compiles all of upgrader again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("COLUMNS", "100")
    # Child processes escape the socket guard, so their other hosts lead to a closed port.
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{CLOSED_PORT}")
    monkeypatch.setenv("no_proxy", ",".join(LOOPBACK))


@pytest.fixture
def repo(tmp_path: Path) -> Repo:
    return Repo.create(tmp_path / "project")


@pytest.fixture
def upgrader(capsys):
    """Run the command in this process: `upgrader("plan", "cuda@12.4", "-C", repo.path)`."""

    def run(*arguments) -> Result:
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
