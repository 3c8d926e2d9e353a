"""The JSON Schemas name the keys that the loaders take, and accept the files that ship."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from tests.cases import cases
from upgrader.rulebook import settings
from upgrader.rulebook.rule import RULE_KEYS, SYSTEMS, Mode
from upgrader.rulebook.toolkit import TOOLKIT_KEYS

ROOT = Path(__file__).parents[1]
SCHEMAS = {file.stem: json.loads(file.read_bytes()) for file in (ROOT / "schemas").iterdir()}
SHIPPED = {
    "rule": ["rules/*.yml", "examples/**/upgrades/*.yml", ".github/upgrades/*.yml"],
    "toolkit": ["rules/toolkits/*.yml"],
    "settings": ["examples/*/.github/upgrader.yml", ".github/upgrader.yml"],
}


def problems(kind, text):
    errors = Draft7Validator(SCHEMAS[kind]).iter_errors(YAML(typ="safe").load(text))
    return [error.message for error in errors]


def test_rule_and_toolkit_keys():
    rule = SCHEMAS["rule"]["properties"]
    assert set(rule) == set(RULE_KEYS)
    assert rule["mode"]["enum"] == list(Mode)
    assert rule["where"]["properties"]["os"]["enum"] == list(SYSTEMS)
    assert set(SCHEMAS["toolkit"]["properties"]) == set(TOOLKIT_KEYS)


def test_settings_keys():
    top = SCHEMAS["settings"]["properties"]
    assert set(top) == set(settings.KEYS[settings.Settings])
    assert {
        key: set(value["properties"]) for key, value in top.items() if "properties" in value
    } == {
        key: set(settings.KEYS[type(value)])
        for key, value in vars(settings.Settings()).items()
        if type(value) in settings.KEYS
    }


@pytest.mark.parametrize("kind", SHIPPED)
def test_shipped_files_are_valid(kind):
    Draft7Validator.check_schema(SCHEMAS[kind])
    files = [file for pattern in SHIPPED[kind] for file in ROOT.glob(pattern)]
    assert {file: found for file in files if (found := problems(kind, file))} == {}


@cases(
    ("kind", "text", "valid"),
    {
        "unquoted versions": (
            "rule",
            "upgrade: {cudnn: {from: 7, to: 8.0.4.30}}\nwhere: {cuda: 10.2}",
            True,
        ),
        "branches as numbers and with targets": (
            "rule",
            "upgrade: {go: 1.24}\nbackport: [1.8, {branch: v1, upgrade: {go: 1.23}}]",
            True,
        ),
        "a misspelt key": ("rule", "upgrade: {cuda: {too: 12.4}}", False),
        "a rule without upgrade": ("rule", "title: Nothing to do", False),
        "only a comment": ("settings", "# only a comment", True),
        "a label without the branch": ("settings", "backport: {label: backport}", False),
        "an unknown setting": ("settings", "automerge: true", False),
    },
)
def test_what_an_editor_underlines(kind, text, valid):
    assert (not problems(kind, text)) == valid
