"""`from tests.github.fixtures import hub`, in a conftest.py."""

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.github import GitHub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A running GitHub, with its addresses and an App's token in the environment."""
    monkeypatch.setattr("upgrader.retry.PAUSES", (0, 0, 0))
    with GitHub(tmp_path / "github") as github:
        for name, value in github.env().items():
            monkeypatch.setenv(name, value)
        yield github
    assert not github.crashes


@pytest.fixture
def app(hub, monkeypatch):
    """An App's id and key in the environment, in the token's place."""
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    hub.apps["12"] = key.public_key()
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("UPGRADER_APP_ID", "12")
    monkeypatch.setenv("UPGRADER_APP_PRIVATE_KEY", pem.decode())
