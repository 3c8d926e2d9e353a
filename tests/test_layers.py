"""Imports go one way, and quick commands stay away from slow libraries."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "upgrader"
LAYERS = [
    ("syntax",),
    ("git",),
    ("rulebook",),
    ("catalog",),
    ("index",),
    ("plan", "vendor", "migrate"),
    ("check",),
    ("forge",),
    ("report",),
    ("bot", "backport"),
    ("setup",),
    ("cli",),
]


def test_every_package_has_a_layer():
    packages = {file.parent.name for file in PACKAGE.glob("*/__init__.py")}
    assert packages <= {name for layer in LAYERS for name in layer}


@pytest.mark.parametrize("layer", LAYERS, ids="+".join)
def test_imports_go_one_way(layer):
    higher = {name for above in LAYERS[LAYERS.index(layer) + 1 :] for name in above}
    files = (file for name in layer for file in (PACKAGE / name).rglob("*.py"))
    sources = {file: file.read_text("utf-8") for file in files}
    imports = (
        (file, name)
        for file, text in sources.items()
        for name in re.findall(r"(?:from|import) upgrader(?:\.| import )(\w+)", text)
    )
    assert [(file.name, name) for file, name in imports if name in higher] == []


@pytest.mark.parametrize("command", ["plan cuda@12.4", "scan", "check"])
def test_quick_commands_import_no_slow_library(repo, command):
    repo.commit({"Dockerfile": "FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\n"})
    start = [sys.executable, "-X", "importtime", "-m", "upgrader", *command.split(), "--offline"]
    done = subprocess.run(start, cwd=repo.path, capture_output=True, encoding="utf-8", check=True)
    imported = set(re.findall(r"(?m)\| +(\w+)$", done.stderr))
    assert "tree_sitter" in imported
    assert imported.isdisjoint(["github", "git", "jinja2", "requests", "rich"])


def test_toolkits_are_named_only_in_the_vendor_module():
    names = {file.stem for file in (PACKAGE.parent / "rules/toolkits").iterdir()}
    found = {
        (file.relative_to(PACKAGE).as_posix(), node.value)
        for file in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names and file.name != "vendor.py"
    }
    assert found == {
        ("catalog/actions.py", "node"),  # `runs.using` in an action.yml
        ("forge/edits.py", "node"),  # GraphQL's
        ("migrate/images.py", "python"),  # what actions/setup-python installs
        ("migrate/runs.py", "ubuntu"),  # `runner.os` of a label
        ("rulebook/settings.py", "pytorch"),  # the setting `lookups.pytorch`
    }
