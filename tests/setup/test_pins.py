"""No release by anyone else can break an install from the pins."""

import re
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.setup.support import ROOT

SCRIPTS = [*ROOT.glob(".ci/steps/*.sh"), *ROOT.glob(".github/workflows/*"), ROOT / "action.yml"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_pip_never_resolves_or_fetches_build_tools():
    text = "".join(file.read_text() for file in SCRIPTS).replace("\\\n", "")
    calls = re.findall(r"pip (?:install|download|wheel) .*", text)
    assert len(calls) > 5
    assert [call for call in calls if "--no-deps" not in call] == []
    others = (
        call for call in calls if not call.endswith(")")
    )  # the Action's adds its options later
    assert [c for c in others if not re.search("--only-binary|--no-build-isolation", c)] == []


@pytest.mark.parametrize("name", ["runtime", "dev"])
def test_the_pins_are_complete(name):
    """Unlike `pip check`, this follows extras such as pyjwt[crypto]."""
    lines = re.findall(r"(?m)^(\S+==[^\\\n]+)", (ROOT / f"requirements/{name}.txt").read_text())
    here = (pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate())
    pins = {pin.name: next(iter(pin.specifier)).version for pin in here}
    wanted = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
    wanted += PROJECT["project"]["optional-dependencies"].get(name, [])
    queue, seen = [*map(Requirement, wanted)], set()
    while queue:
        if (needed := queue.pop()) in seen:
            continue
        seen.add(needed)
        assert needed.specifier.contains(pins[canonicalize_name(needed.name)], prereleases=True)
        for each in map(Requirement, metadata.requires(needed.name) or ()):
            extras = ({"extra": extra} for extra in ("", *needed.extras))
            queue += [each] * (not each.marker or any(map(each.marker.evaluate, extras)))
