"""Hazards of another runner image: what it lacks, its processor and its Visual Studio."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader.catalog.catalog import Catalog, Release
from upgrader.catalog.runners import lacks_python, runner_image
from upgrader.index.model import Mention
from upgrader.migrate.comparison import Comparison
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.runs import StepRun
from upgrader.rulebook.rule import Mode
from upgrader.syntax.workflow import Job, scalar

_NUMBERED_PROGRAM = re.compile(r"(?<![\w./@-])([a-z][a-z+-]{1,20})-(\d\d?)(?![\w.])")
_OTHER_SOURCE = re.compile(r"add-apt-repository|apt-add-repository|sources\.list|llvm\.sh|dpkg -i")
_SET_UP = "python"  # by actions/setup-python, which has builds for some images only
_IN_CONTAINER = re.compile(r"\b(docker|podman) ")
_SCRIPT_NAME = re.compile(r"[\w.-]+\.(?:bat|cmd|ps1|sh|cmake)\b")


@dataclass(frozen=True)
class _Lack:
    code: str
    what: str
    remedy: str


def find_image_hazards(comparison: Comparison) -> None:
    _find_lacks(comparison)
    for mention in comparison.changes(lambda toolkit: toolkit.startswith("runner-")):
        if not comparison.before.jobs(mention.path):  # other services have other machines
            continue
        ledger = comparison.ledger
        releases = ledger.catalog.releases(mention.toolkit)
        old, new = (releases.get(v, {}) for v in (mention.version, ledger.version_after(mention)))
        if (old.get("cpu"), new.get("cpu")) == (
            "Intel",
            "Arm",
        ) and ledger.rule.mode is not Mode.ADD:
            _ask_about_processor(ledger, mention, releases)
        if old.get("visual_studio") != new.get("visual_studio") and old and new:
            _find_visual_studio(comparison, mention, old["visual_studio"], new["visual_studio"])


def _ask_about_processor(ledger: Ledger, mention: Mention, releases: dict[str, Release]) -> None:
    new = ledger.version_after(mention)
    reason = (
        f"macos-{mention.version} is Intel and macos-{new} is Arm, "
        "so the job would pass and build for another processor"
    )
    labels = " or ".join(version for version in releases if version.endswith("-intel"))
    ledger.hazard(mention, "macos-arm", reason, f"To stay on Intel, upgrade to {labels}.")


def _find_visual_studio(comparison: Comparison, mention: Mention, old: str, new: str) -> None:
    number, year = old.split()
    named = re.compile(
        rf"Visual Studio(?: {number}\b(?: {year})?|[\\/]+{year})|vs-?version\W+({number}|{year})\b"
    )
    documents = comparison.after.documents
    for job in comparison.after.jobs(mention.path):
        if not comparison.within(job, [mention]):
            continue
        scripts = set(_SCRIPT_NAME.findall(job.text))
        texts = {f"job '{job.id}'": _code(job.text)} | {
            path: d.text for path, d in documents.items() if posixpath.basename(path) in scripts
        }
        still_there = f"{mention.toolkit.removeprefix('runner-')}-{year}" in _code(job.text)
        for where, text in texts.items():
            if not still_there and (found := named.search(text)):
                reason = f"{where} names '{found[0]}', but the new runner has Visual Studio {new}"
                remedy = "Change the generator or path, by hand or with 'also' in the rule."
                comparison.ledger.hazard(mention, "visual-studio", reason, remedy)


def _find_lacks(comparison: Comparison) -> None:
    catalog = comparison.ledger.catalog
    held = {*catalog.data("runner-programs").get("compilers", {}).values(), _SET_UP}
    changes = comparison.changes(lambda name: name.startswith("runner-") or name in held)
    before, after = comparison.runs(changes, lambda step: True)
    known = {(_key(run.host.job), lack) for run in before for lack in lacks(catalog, run)}
    runners = {(_key(run.host.job), run.host.runner) for run in before}
    for run in after:
        job = run.host.job
        for lack in lacks(catalog, run):
            if (_key(job), lack) in known:
                continue
            known.add((_key(job), lack))
            if cause := _cause(comparison, run, changes, (_key(job), run.host.runner) in runners):
                reason = f"{run.host.runner} has no {lack.what}, which job '{job.id}' uses"
                comparison.ledger.hazard(cause, lack.code, reason, lack.remedy)


def _key(job: Job) -> tuple[str, str]:
    return job.document.path, job.id


def _cause(
    comparison: Comparison, run: StepRun, changes: list[Mention], same_runner: bool
) -> Mention | None:
    """The changed line to ask on: in the job, or else in a workflow that calls it."""
    callers = comparison.after.starting_points(run.host.job.document.path)
    near = comparison.within(run.host.job, changes) or [m for m in changes if m.path in callers]
    runners = [m for m in near if comparison.ledger.version_after(m) in run.host.runner]
    others = [m for m in near if not m.toolkit.startswith("runner-")]
    return next(iter(others if same_runner else runners), None) or next(iter(near), None)


def lacks(catalog: Catalog, run: StepRun) -> Iterator[_Lack]:
    image = {} if run.host.container else runner_image(catalog, run.host.runner)
    if not image:
        return
    emulated = image.get("cpu") == "Arm" and run.input("architecture") == "x64"
    if run.step.uses == "actions/setup-python" and not emulated:
        for python in run.input("python-version").split():
            if lacks_python(image, python.removesuffix(".x")):
                remedy = "Drop that Python, or run it on an older runner or in a container."
                yield _Lack("runner-python", f"setup-python build of Python {python}", remedy)
    if run.step.script and not _IN_CONTAINER.search(run.step.script):
        yield from _lacking_programs(catalog.data("runner-programs"), image, run)


def _lacking_programs(known: Release, image: Release, run: StepRun) -> Iterator[_Lack]:
    script = run.render(_code(run.step.script))
    variables = run.render("\n".join(map(scalar, run.environments)))
    for found in _NUMBERED_PROGRAM.finditer(f"{script}\n{variables}"):
        family, major = known["compilers"].get(found[1], ""), found[2]
        if family not in image or major in image[family]:
            continue
        unpackaged = int(major) < int(image["oldest_packages"][family])
        elsewhere = _OTHER_SOURCE.search(_code(run.host.job.text))
        if not elsewhere and (
            unpackaged or not _installs(run, rf"-{major}\b|{known['installers']}")
        ):
            remedy = f"Install it in the job, or use {family} {' or '.join(image[family])}."
            yield _Lack("runner-compiler", f"{family} {major}", remedy)
    for program in image.get("lacks", ()):
        package = known["packages"].get(program, program)
        if re.search(rf"(?m)(^|[;&|(] *){program} ", script) and not _installs(run, package):
            yield _Lack("runner-program", program, "Install it in the job.")


def _installs(run: StepRun, package: str) -> bool:
    """Whether the job may install it: by name, or by a variable that only the run can read."""
    text = re.sub(r"\\\r?\n", "", run.render(_code(run.host.job.text)))
    by_name = rf"(uses:|\binstall|packages:)[^&;|\n]*({package})"
    return re.search(rf"(?i){by_name}|\bapt.* install .*\$", text) is not None


def _code(text: str) -> str:
    return re.sub(r"(?m)^\s*#.*", "", text)
