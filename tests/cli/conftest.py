import pytest


@pytest.fixture
def run(upgrader, repo):
    """A command in the repository, or in one of its folders."""

    def command(*arguments, folder=""):
        return upgrader(*arguments, "--offline", "-C", repo.path / folder)

    return command
