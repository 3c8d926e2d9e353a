import pytest

from tests.live.site import Site


@pytest.fixture(autouse=True)
def no_docker_login(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def other():
    """A second origin, which must never see the first one's credentials."""
    with Site() as running:
        yield running
