import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.bot.support import FILES
from tests.github.fixtures import hub  # noqa: F401


@pytest.fixture
def project(hub, monkeypatch):  # noqa: F811
    """A repository on CUDA 11.8, with a rule that moves it to 12.4.1."""
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/trainer")
    return hub.create("acme/trainer", FILES)


@pytest.fixture
def run(upgrader, project, tmp_path):
    """`upgrader run`, which must succeed unless `status` says otherwise."""

    def command(*arguments, status=0):
        project.hub.requests.clear()
        result = upgrader("run", "--offline", "-C", tmp_path, *arguments)
        assert result.status == status, result.err
        return result

    return command


@pytest.fixture
def pull(run, project):
    """The rule's pull request, just opened."""
    run()
    return project.pulls[1]


@pytest.fixture
def app(hub, monkeypatch):  # noqa: F811
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    hub.apps["12"] = key.public_key()
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("UPGRADER_APP_ID", "12")
    monkeypatch.setenv("UPGRADER_APP_PRIVATE_KEY", pem.decode())
