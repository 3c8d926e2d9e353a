import pytest

from tests.bot.support import FILES, QUESTION, reply_to, writes
from tests.github.fixtures import app, hub  # noqa: F401
from tests.github.model import PERSON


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
def asking(run, project):
    """The rule's pull request, as a draft with a question about a runner's label."""
    project.commit("main", QUESTION)
    run()
    return project.pulls[1]


@pytest.fixture
def say(run, project):
    """Comment and run. Returns the one reply, after making sure that another run does nothing."""

    def command(pull, text, who=PERSON):
        comment = project.comment(pull, text, who)
        run()
        run()
        assert writes(project.hub) == []
        return reply_to(pull, comment)

    return command
