"""Backports of files that are renamed, copied, deleted, or saved as UTF-16."""

import pytest

from tests.backport.support import RELEASE, backports
from tests.bot.support import RULE

BUILD = "#!/bin/sh\ndocker run python:{} {}\n"
LISTED = f"\nbackport: [{RELEASE}]\n"


def scripts(*versions, task="make"):
    return {f"ci/py{version}.sh": BUILD.format(version, task) for version in versions}


@pytest.mark.parametrize("task", ["make", "make check"], ids=["same", "drifted"])
@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        pytest.param("upgrade: {python: 3.13}", ["3.12"], ["3.13"], id="renamed"),
        pytest.param(
            "upgrade: {python: 3.13}\nmode: add",
            ["3.11", "3.12"],
            ["3.11", "3.12", "3.13"],
            id="copied",
        ),
        pytest.param(
            "upgrade: {python: 3.11}\nmode: drop", ["3.11", "3.12"], ["3.12"], id="deleted"
        ),
        pytest.param(
            "support: {python: [3.12, 3.13]}", ["3.11", "3.12"], ["3.12", "3.13"], id="window"
        ),
    ],
)
def test_the_branchs_own_files_are_used(command, project, rule, before, after, task):
    project.commit("main", scripts(*before) | {RULE: rule + LISTED})
    project.commit(RELEASE, scripts(*before, task=task))
    command("run")
    project.merge(project.pulls[1])
    command("run")
    (backport,) = backports(project)
    paths = project.git("ls-tree", "-r", "--name-only", backport.head, "ci/").split()
    found = {path: project.read(backport.head, path) for path in paths if "py" in path}
    assert "100644" not in project.git("ls-tree", backport.head, *found)
    assert found == scripts(*after, task=task)


@pytest.mark.parametrize(
    "own",
    [
        pytest.param("$image = 'golang:1.24.4' # for CI\r\n", id="another comment"),
        pytest.param("$image = 'golang:1.24.2'\r\n", id="an older patch"),
    ],
)
def test_a_utf16_file_that_has_drifted_stays_utf16(carried, repo, own):
    def saved(text):
        return {"build.ps1": f"# Größe\r\n{text}".encode("utf-16")}

    line = "$image = 'golang:{}'\r\n".format
    result = carried(saved(line("1.24.4")), saved(own), saved(line("1.24.5")))
    wanted = own.replace("1.24.4", "1.24.5").replace("1.24.2", "1.24.5")
    assert result["pull"], result
    assert (repo.path / "build.ps1").read_bytes() == saved(wanted)["build.ps1"]
