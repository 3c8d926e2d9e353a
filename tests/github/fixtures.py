"""`from tests.github.fixtures import hub`, in a conftest.py."""

import pytest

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
