"""The ready-made rule workflow-commands."""

import os
import shutil
import subprocess
from textwrap import indent

import pytest

from tests.actions.harness import CI, job, upgrade
from tests.cases import cases

RULE = "workflow-commands"
WINDOWS = "runs-on: windows-2022"
APPEND = "| Out-File -FilePath $env:GITHUB_OUTPUT -Encoding utf8 -Append"


def script(text, head="runs-on: ubuntu-24.04"):
    return job("- run: |\n" + indent(text, "    "), head)


@cases(
    ("old", "new"),
    {
        "set-output": (
            'echo "::set-output name=a::$(date)"',
            'echo "a=$(date)" >> "$GITHUB_OUTPUT"',
        ),
        "set-env without quotes, before a comment": (
            "echo ::set-env name=A::${B#c} # d",
            'echo A=${B#c} >> "$GITHUB_ENV" # d',
        ),
        "save-state in single quotes": (
            "echo '::save-state name=a::1'",
            "echo 'a=1' >> \"$GITHUB_STATE\"",
        ),
        "add-path": ('echo "::add-path::$HOME/bin"', 'echo "$HOME/bin" >> "$GITHUB_PATH"'),
        "the older bracket form": (
            'echo "##[set-output name=a;]1"',
            'echo "a=1" >> "$GITHUB_OUTPUT"',
        ),
        "printf": (
            "printf '::set-output name=a::%s\\n' 1",
            "printf 'a=%s\\n' 1 >> \"$GITHUB_OUTPUT\"",
        ),
        "inside an if": (
            'if x; then echo "::set-output name=a::${{ github.ref }}"; fi',
            'if x; then echo "a=${{ github.ref }}" >> "$GITHUB_OUTPUT"; fi',
        ),
        "after a container has ended, with a value of several lines": (
            'docker run x\nx && echo "::set-output name=a::$(\n  docker ps | wc -l\n)" || y',
            'docker run x\nx && echo "a=$(\n  docker ps | wc -l\n)" >> "$GITHUB_OUTPUT" || y',
        ),
        "after a remote script has ended": (
            "ssh host <<E\nmake\nE\necho ::set-output name=a::1",
            'ssh host <<E\nmake\nE\necho a=1 >> "$GITHUB_OUTPUT"',
        ),
        "inside a loop whose input is redirected": (
            "ls | while read a; do echo ::add-path::$a; done < list",
            'ls | while read a; do echo $a >> "$GITHUB_PATH"; done < list',
        ),
        "a comment stays": (
            '# echo "::set-output name=a::1"\nmake',
            '# echo "::set-output name=a::1"\nmake',
        ),
    },
)
def test_bash(old, new):
    outcome = upgrade(script(old), RULE)
    assert (outcome.text, outcome.codes) == (script(new), [])


@cases(
    ("old", "new"),
    {
        "a plain scalar": ('echo "::set-output name=a::1"', 'echo "a=1" >> "$GITHUB_OUTPUT"'),
        "a quoted scalar needs escapes": (
            '"echo ::set-output name=a::1"',
            r'"echo a=1 >> \"$GITHUB_OUTPUT\""',
        ),
    },
)
def test_one_line_scripts(old, new):
    assert upgrade(job(f"- run: {old}"), RULE).text == job(f"- run: {new}")


def test_powershell():
    outcome = upgrade(script('Write-Host "::set-output name=a::$($b.c("d"))"', WINDOWS), RULE)
    assert outcome.text == script(f'Write-Output "a=$($b.c("d"))" {APPEND}', WINDOWS)


@cases("style", {"a plain scalar": "", "a block scalar": "|\n    "})
def test_a_portable_echo_on_several_systems_is_given_bash(style):
    head = "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [macos-15, windows-2022]}}"
    old = f'- run: {style}echo "::set-output name=dir::$(pip cache dir)"'
    new = f'- run: {style}echo "dir=$(pip cache dir)" >> "$GITHUB_OUTPUT"\n  shell: bash'
    assert upgrade(job(old, head), RULE).text == job(new, head)


def test_the_default_shell_counts():
    head = f"{WINDOWS}\ndefaults: {{run: {{shell: bash -l}}}}"
    outcome = upgrade(script("echo ::set-output name=a::1", head), RULE)
    assert outcome.text == script('echo a=1 >> "$GITHUB_OUTPUT"', head)


@cases(
    ("text", "why"),
    {
        "a command for a container": (
            script('docker exec c bash -c "echo ::set-output name=a::1"'),
            "container",
        ),
        "a heredoc for a container": (
            script("docker exec -i c sh <<E\necho ::set-output name=a::1\nE"),
            "container",
        ),
        "captured output": (script("a=$(echo ::set-output name=a::1)"), "plain echo"),
        "piped output": (script("echo ::set-output name=a::1 | tee log"), "plain echo"),
        "a redirected group": (script("{ echo ::set-output name=a::1; } > log"), "plain echo"),
        "echo with an option": (script("echo -n ::set-output name=a::1"), "plain echo"),
        "printed by Python": (
            script("python -c 'print(\"::set-output name=a::1\")'"),
            "plain echo",
        ),
        "encoded line ends": (
            script('a="${a//$\'\\n\'/%0A}"\necho "::set-output name=a::$a"'),
            "several lines",
        ),
        "a folded scalar": (job("- run: >\n    echo ::set-output name=a::1\n    2"), "folds"),
        "cmd.exe": (job("- run: echo ::set-output name=a::1\n  shell: cmd", WINDOWS), "neither"),
        "an unportable echo on several systems": (
            script(
                "echo ::set-output name=a::1",
                "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [macos-15, windows-2022]}}",
            ),
            "same",
        ),
    },
)
def test_where_the_value_might_be_lost_it_asks(text, why):
    outcome = upgrade(text, RULE)
    assert (outcome.text, outcome.codes) == (text, [RULE])
    assert why in outcome.reasons


@cases(
    ("before", "value", "several"),
    {
        "a list of files": ("", '"$(git diff --name-only)"', True),
        "a file, in backticks": ("", '"`cat notes.md`"', True),
        "sort keeps the lines": ("", '"$(ls | sort)"', True),
        "grep may match twice": ("", '"$(grep version setup.cfg)"', True),
        "two commands": ("", '"$(date; date)"', True),
        "a commit's message": ("", '"$(git log -1 --pretty=%B)"', True),
        "jq over an array": ("", "\"$(jq -c '.[]' a.json)\"", True),
        "an event's free text": ("", '"${{ github.event.head_commit.message }}"', True),
        "through two variables": ("A=$(ls)\nexport B=x$A\n", '"${B}"', True),
        "cut keeps a variable's lines": ("A=$(ls)\n", '"$(echo "$A" | cut -c1)"', True),
        "without quotes the shell joins the lines": ("", "$(ls)", False),
        "single quotes run nothing": ("", "'$(ls)'", False),
        "head leaves one line": ("", '"$(ls | head -n 1 | cut -c1)"', False),
        "a commit's id": ("", '"$(git rev-parse --short HEAD)"', False),
        "a part of the ref": ("", '"$(echo $GITHUB_REF | cut -d/ -f3)"', False),
        "only another variable has several lines": ("A=$(date)\nB=$(ls)\nA=$A-1\n", '"$A"', False),
    },
)
def test_a_value_that_may_have_several_lines_is_a_hazard(before, value, several):
    text = script(f"{before}echo ::set-output name=a::{value}")
    outcome = upgrade(text, RULE)
    assert outcome.text == script(f'{before}echo a={value} >> "$GITHUB_OUTPUT"')
    assert outcome.codes == ["several-lines"] * several
    assert not upgrade(text, f"migrate: {RULE}\naccept: [several-lines]").codes


VERSION_SCRIPT = "#!/bin/sh\necho ::set-output name=version::1.2\n"


@pytest.mark.skipif(os.name == "nt" or not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_script_that_a_step_runs_writes_the_value(tmp_path):
    files = {CI: job("- run: ci/version.sh"), "ci/version.sh": VERSION_SCRIPT}
    new = upgrade(files, RULE).files["ci/version.sh"]
    subprocess.run(["sh", "-c", new], env={"GITHUB_OUTPUT": str(tmp_path / "a b")}, check=True)
    assert (tmp_path / "a b").read_text() == "version=1.2\n"
    assert subprocess.check_output(["sh", "-c", new], env={}) == b"version=1.2\n"


@cases(
    "command",
    {"it runs in a container": "docker run image ci/version.sh", "no step names it": "make"},
)
def test_a_script_that_may_run_elsewhere_is_asked_about(command):
    outcome = upgrade({CI: job(f"- run: {command}"), "ci/version.sh": VERSION_SCRIPT}, RULE)
    assert (outcome.plan.changes, outcome.codes) == ((), [RULE])


def test_program_source_is_named_in_a_note():
    outcome = upgrade({".github/matrix.py": "print('::set-output name=a::1')\n"}, RULE)
    assert ".github/matrix.py" in outcome.plan.notes[0]
