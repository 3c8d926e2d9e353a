"""The ready-made rule workflow-commands."""

import os
import shutil
import subprocess
from textwrap import indent

import pytest

from tests.actions.harness import CI, job, upgrade

RULE = "workflow-commands"
WINDOWS = "runs-on: windows-2022"
APPEND = "| Out-File -FilePath $env:GITHUB_OUTPUT -Encoding utf8 -Append"


def script(text, head="runs-on: ubuntu-24.04"):
    return job("- run: |\n" + indent(text, "    "), head)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('echo "::set-output name=a::$(date)"', 'echo "a=$(date)" >> "$GITHUB_OUTPUT"'),
        ("echo ::set-env name=A::${B#c} # d", 'echo A=${B#c} >> "$GITHUB_ENV" # d'),
        ("echo '::save-state name=a::1'", "echo 'a=1' >> \"$GITHUB_STATE\""),
        ('echo "::add-path::$HOME/bin"', 'echo "$HOME/bin" >> "$GITHUB_PATH"'),
        ('echo "##[set-output name=a;]1"', 'echo "a=1" >> "$GITHUB_OUTPUT"'),
        ("printf '::set-output name=a::%s\\n' 1", "printf 'a=%s\\n' 1 >> \"$GITHUB_OUTPUT\""),
        (
            'if x; then echo "::set-output name=a::${{ github.ref }}"; fi',
            'if x; then echo "a=${{ github.ref }}" >> "$GITHUB_OUTPUT"; fi',
        ),
        (
            'docker run x\nx && echo "::set-output name=a::$(\n  docker ps | wc -l\n)" || y',
            'docker run x\nx && echo "a=$(\n  docker ps | wc -l\n)" >> "$GITHUB_OUTPUT" || y',
        ),
        (
            "ssh host <<E\nmake\nE\necho ::set-output name=a::1",
            'ssh host <<E\nmake\nE\necho a=1 >> "$GITHUB_OUTPUT"',
        ),
        (
            "ls | while read a; do echo ::add-path::$a; done < list",
            'ls | while read a; do echo $a >> "$GITHUB_PATH"; done < list',
        ),
        ('# echo "::set-output name=a::1"\nmake', '# echo "::set-output name=a::1"\nmake'),
    ],
)
def test_bash(old, new):
    outcome = upgrade(script(old), RULE)
    assert (outcome.text, outcome.codes) == (script(new), [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('echo "::set-output name=a::1"', 'echo "a=1" >> "$GITHUB_OUTPUT"'),
        ('"echo ::set-output name=a::1"', r'"echo a=1 >> \"$GITHUB_OUTPUT\""'),
    ],
)
def test_one_line_scripts(old, new):
    assert upgrade(job(f"- run: {old}"), RULE).text == job(f"- run: {new}")


def test_powershell():
    outcome = upgrade(script('Write-Host "::set-output name=a::$($b.c("d"))"', WINDOWS), RULE)
    assert outcome.text == script(f'Write-Output "a=$($b.c("d"))" {APPEND}', WINDOWS)


@pytest.mark.parametrize("style", ["", "|\n    "])
def test_a_portable_echo_on_several_systems_is_given_bash(style):
    head = "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [macos-15, windows-2022]}}"
    old = f'- run: {style}echo "::set-output name=dir::$(pip cache dir)"'
    new = f'- run: {style}echo "dir=$(pip cache dir)" >> "$GITHUB_OUTPUT"\n  shell: bash'
    assert upgrade(job(old, head), RULE).text == job(new, head)


def test_the_default_shell_counts():
    head = f"{WINDOWS}\ndefaults: {{run: {{shell: bash -l}}}}"
    outcome = upgrade(script("echo ::set-output name=a::1", head), RULE)
    assert outcome.text == script('echo a=1 >> "$GITHUB_OUTPUT"', head)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (script('docker exec c bash -c "echo ::set-output name=a::1"'), "container"),
        (script("docker exec -i c sh <<E\necho ::set-output name=a::1\nE"), "container"),
        (script("a=$(echo ::set-output name=a::1)"), "plain echo"),
        (script("echo ::set-output name=a::1 | tee log"), "plain echo"),
        (script("{ echo ::set-output name=a::1; } > log"), "plain echo"),
        (script("echo -n ::set-output name=a::1"), "plain echo"),
        (script("python -c 'print(\"::set-output name=a::1\")'"), "plain echo"),
        (script('a="${a//$\'\\n\'/%0A}"\necho "::set-output name=a::$a"'), "several lines"),
        (job("- run: >\n    echo ::set-output name=a::1\n    2"), "folds"),
        (job("- run: echo ::set-output name=a::1\n  shell: cmd", WINDOWS), "neither"),
        (
            script(
                "echo ::set-output name=a::1",
                "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [macos-15, windows-2022]}}",
            ),
            "same",
        ),
    ],
)
def test_where_the_value_might_be_lost_it_asks(text, why):
    outcome = upgrade(text, RULE)
    assert (outcome.text, outcome.codes) == (text, [RULE])
    assert why in outcome.reasons


@pytest.mark.parametrize(
    ("before", "value", "several"),
    [
        ("", '"$(git diff --name-only)"', True),
        ("", '"`cat notes.md`"', True),
        ("", '"$(ls | sort)"', True),
        ("", '"$(grep version setup.cfg)"', True),
        ("", '"$(date; date)"', True),
        ("", '"$(git log -1 --pretty=%B)"', True),
        ("", "\"$(jq -c '.[]' a.json)\"", True),
        ("", '"${{ github.event.head_commit.message }}"', True),
        ("A=$(ls)\nexport B=x$A\n", '"${B}"', True),
        ("A=$(ls)\n", '"$(echo "$A" | cut -c1)"', True),
        ("", "$(ls)", False),
        ("", "'$(ls)'", False),
        ("", '"$(ls | head -n 1 | cut -c1)"', False),
        ("", '"$(git rev-parse --short HEAD)"', False),
        ("", '"$(echo $GITHUB_REF | cut -d/ -f3)"', False),
        ("A=$(date)\nB=$(ls)\nA=$A-1\n", '"$A"', False),
    ],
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


@pytest.mark.parametrize("command", ["docker run image ci/version.sh", "make"])
def test_a_script_that_may_run_elsewhere_is_asked_about(command):
    outcome = upgrade({CI: job(f"- run: {command}"), "ci/version.sh": VERSION_SCRIPT}, RULE)
    assert (outcome.plan.changes, outcome.codes) == ((), [RULE])


def test_program_source_is_named_in_a_note():
    outcome = upgrade({".github/matrix.py": "print('::set-output name=a::1')\n"}, RULE)
    assert ".github/matrix.py" in outcome.plan.notes[0]
