"""Since upload-artifact 4, a run can upload each name once. Give every upload its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, groupby, islice, starmap

from upgrader import versions
from upgrader.migrate.editing import Cause
from upgrader.migrate.moves import Move, Moves
from upgrader.migrate.runs import StepRun, step_runs
from upgrader.plan.proposal import place
from upgrader.syntax.expressions import open_expressions
from upgrader.syntax.matrix import MOST_ROWS
from upgrader.syntax.workflow import Step, scalar

UPLOAD = "actions/upload-artifact"
DOWNLOAD = "actions/download-artifact"
DEFAULT_NAME = "artifact"

_MAY_DIFFER = re.compile(r"\b(matrix|strategy|steps|env|runner|job)[.\[)]|hashFiles", re.IGNORECASE)
_FIT_FOR_A_NAME = re.compile(r"[\w.+-]*", re.ASCII)
_CLAIM = re.compile(r"(?P<not>!?)(?P<subject>.+?)(?: ?(?P<sign>[=!])= ?(?P<value>.+))?")
_GLOB = re.compile(r"[][{}()!\\]")
_OTHER_READER = re.compile(r"uses:.*artifact|run download|(list|download)\w*Artifact")

_Claim = tuple[str, str, bool]


@dataclass
class _Run:
    """The uploads and downloads in one run of a workflow."""

    uploads: list[StepRun]
    downloads: list[StepRun]
    called_from_outside: bool

    def names(self, steps: Iterable[Step]) -> set[str]:
        return {name for step in steps for name in self._names.get(step, ())}

    @cached_property
    def _names(self) -> dict[Step, set[str]]:
        return _by_step(self.uploads, name_of)

    @cached_property
    def known(self) -> set[str]:
        return self.names(self._names)

    @cached_property
    def asked(self) -> dict[Step, set[str]]:
        """The names that each download step asks for."""
        return _by_step(self.downloads, lambda download: download.input("name"))


@dataclass(eq=False)
class _Clash:
    """Upload steps that share names. They are all renamed, or none is."""

    steps: list[Step]
    groups: list[list[StepRun]] = field(default_factory=list)  # uploads of one name in one run

    @cached_property
    def repeats(self) -> dict[Step, list[tuple[StepRun, StepRun]]]:
        """The pairs of one step's uploads that have the same name."""
        repeats: dict[Step, list[tuple[StepRun, StepRun]]] = {step: [] for step in self.steps}
        for group in self.groups:
            for step, uploads in groupby(group, key=lambda upload: upload.step):
                repeats[step] += combinations(islice(uploads, MOST_ROWS), 2)
        return repeats

    @cached_property
    def steps_by_job(self) -> Counter[str]:
        return Counter(step.job.id for step in self.steps)


def name_of(upload: StepRun) -> str:
    return upload.input("name") or DEFAULT_NAME


def _by_step(runs: list[StepRun], name: Callable[[StepRun], str]) -> dict[Step, set[str]]:
    names: dict[Step, set[str]] = {}
    for run in runs:
        names.setdefault(run.step, set()).add(name(run))
    return names


def make_names_unique(moves: Moves, crossing: list[Move], cause: Cause) -> None:
    workflows = moves.workflows
    paths = dict.fromkeys(move.mention.path for move in crossing)
    runs = []
    for start in dict.fromkeys(s for path in paths for s in workflows.starting_points(path)):
        triggers = workflows.documents[start].yaml.get("on")
        reusable = "workflow_call" in scalar(triggers)
        has_callers = len(workflows.starting_points(start)) > 1
        if has_callers and (triggers is None or (reusable and len(triggers.children) <= 1)):
            continue  # it runs only as a part of its callers' runs
        found = step_runs(workflows, start, lambda step: step.uses in (UPLOAD, DOWNLOAD))
        uploads = [r for r in found if r.step.uses == UPLOAD and _is_immutable(moves, r.step)]
        downloads = [run for run in found if run.step.uses == DOWNLOAD]
        runs.append(_Run(uploads, downloads, (reusable or triggers is None) and not has_callers))
    moved = {move.step: move.mention for move in crossing}
    renamed: set[str] = set()
    for clash in _clashes(runs):
        if not (mentions := [moved[step] for step in clash.steps if step in moved]):
            continue
        if obstacle := _obstacle(moves, clash, runs):
            remedy = "Give each upload its own name, or set 'overwrite: true' if the last may win."
            moves.ledger.hazard(mentions[0], cause.code, f"{cause.reason}, and {obstacle}", remedy)
        else:
            _rename(moves, clash, runs, cause)
            renamed |= {name for run in runs for name in run.names(clash.steps)}
    if renamed:
        _ask_about_other_readers(moves, renamed)


def _is_immutable(moves: Moves, step: Step) -> bool:
    version = moves.version_after(step)
    overwrites = scalar(step.input("overwrite")).lower() not in ("", "false")
    return bool(version) and versions.major(version) >= 4 and not overwrites


def _may_differ(name: str) -> bool:
    return any(map(_MAY_DIFFER.search, open_expressions(name)))


def _clashes(runs: list[_Run]) -> list[_Clash]:
    by_step: dict[Step, _Clash] = {}
    for run in runs:
        by_name = defaultdict(list)
        for upload in run.uploads:
            if not _may_differ(name := name_of(upload)):
                by_name[name].append(upload)
        for group in (uploads for uploads in by_name.values() if len(uploads) > 1):
            group.sort(key=lambda upload: upload.step.address)
            ours = by_step.setdefault(group[0].step, _Clash([group[0].step]))
            ours.groups.append(group)
            for upload in group:
                if (theirs := by_step.get(upload.step) or _Clash([upload.step])) is not ours:
                    ours.steps += theirs.steps
                    ours.groups += theirs.groups
                    by_step.update(dict.fromkeys(theirs.steps, ours))
    return [clash for clash in dict.fromkeys(by_step.values()) if any(map(_may_meet, clash.groups))]


def _may_meet(uploads: list[StepRun]) -> bool:
    """Under different conditions, such as a push and a tag, two steps may never meet."""
    claims = [list(_claims(upload)) for upload in uploads]
    return not all(starmap(_are_alternatives, combinations(claims, 2)))


def _are_alternatives(one: list[_Claim], other: list[_Claim]) -> bool:
    """Whether a condition of one contradicts a condition of the other in so many words."""
    return any(
        (affirmed != also_affirmed if value == other_value else affirmed and also_affirmed)
        for subject, value, affirmed in one
        for other_subject, other_value, also_affirmed in other
        if subject == other_subject
    )


def _claims(upload: StepRun) -> Iterator[_Claim]:
    """`a == b && !c` gives (a, b, True) and (c, "", False)."""
    for condition in upload.conditions:
        for clause in [] if "||" in condition else condition.split("&&"):
            if found := _CLAIM.fullmatch(clause.strip("${} ")):
                negated = found["not"] or found["sign"] == "!"
                yield found["subject"], found["value"] or "", not negated


def _obstacle(moves: Moves, clash: _Clash, runs: list[_Run]) -> str:
    """Why renaming would not be right."""
    for one, other in chain.from_iterable(clash.repeats.values()):
        if one.step.job is not one.host.job or one.host.index == other.host.index:
            return "its callers give it the same name more than once"
    if any(u.step.input("name") and not u.input("name") for group in clash.groups for u in group):
        return "its name comes out empty"
    if len({step.node for step in clash.steps}) < len(clash.steps):
        return "an anchor shares the step between jobs"
    for step in clash.steps:
        if not moves.may_edit(step, "with.name"):
            return "an upload of this name is kept, excluded or shared by an anchor"
        if "\n" in scalar(step.input("name")):
            return "its name spans several lines"
    for run in runs:
        names, jobs = run.names(clash.steps), {step.job for step in clash.steps}
        if names and run.called_from_outside:
            return "callers in other repositories may download it by this name"
        if any(step.job in jobs and names & asked for step, asked in run.asked.items()):
            return "a job downloads this artifact and uploads it again"
    return ""


def _rename(moves: Moves, clash: _Clash, runs: list[_Run], cause: Cause) -> None:
    # The pattern that collects the parts must match no other artifact.
    taken = any(
        other.startswith(f"{name}-")
        for run in runs
        for name in run.names(clash.steps)
        for other in run.known
    )
    joint = "-part-" if taken else "-"
    for number, step in enumerate(clash.steps, 1):
        if mention := moves.mention(step):
            old = scalar(step.input("name")) or DEFAULT_NAME
            new = old + joint + "-".join(_differences(step, number, clash))
            moves.editor(step, mention).set("with.name", new, cause)
    for run in runs:
        renamed = run.names(clash.steps)
        for step in run.asked:
            _collect_parts(moves, step, run, renamed, joint)


def _differences(step: Step, number: int, clash: _Clash) -> list[str]:
    """The words that tell a step's uploads from each other, and from the other steps'."""
    words = []
    if len(clash.steps_by_job) > 1:
        words.append(step.job.id or "action")
    if clash.steps_by_job[step.job.id] > 1:
        words.append(str(number))
    rows = [(one.host.row, other.host.row) for one, other in clash.repeats[step]]
    keys: list[str] = []
    for one, other in rows:
        if not any(one.get(key) != other.get(key) for key in keys):
            keys += [key for key in one if one[key] != other.get(key)][:1] or [""]
    values = [row.get(key, "") for pair in rows for row in pair for key in keys]
    if all(values) and all(map(_FIT_FOR_A_NAME.fullmatch, values)):
        order = list(rows[0][0]) if rows else []
        return words + [f"${{{{ matrix.{key} }}}}" for key in sorted(keys, key=order.index)]
    return [*words, "${{ strategy.job-index }}"]


def _collect_parts(moves: Moves, step: Step, run: _Run, renamed: set[str], joint: str) -> None:
    """Let a download find the parts, and put them where the one artifact went."""
    if not renamed or step.input("pattern") or (mention := moves.mention(step)) is None:
        return
    asked, known = run.asked[step], run.known
    everything = asked == {""}
    if not everything and not any(
        _may_be(n, renamed) for n in asked if n in renamed or n not in known
    ):
        return
    cause = Cause("artifact-parts", "the artifact is now uploaded in parts, which are merged again")
    editor = moves.editor(step, mention)
    name = min(renamed) if everything else scalar(step.input("name"))
    plain = not _GLOB.search(re.sub(r"\$\{\{.*?\}\}", "", name))
    sure = known == {name} and "${{" not in name if everything else asked <= renamed
    if not (sure and plain and moves.may_edit(step, "with.name")):
        reason = (
            "an artifact that this step downloads is now uploaded in parts, each with a new name"
        )
        remedy = f"Download them with 'pattern: {min(renamed)}{joint}*' and 'merge-multiple: true'."
        moves.ledger.hazard(mention, cause.code, reason, remedy)
        return
    if everything:  # each artifact went into a folder of its name
        folder = scalar(step.input("path")).rstrip("/")
        editor.set("with.path", name if folder in ("", ".") else f"{folder}/{name}", cause)
    editor.rename("with.name", "with.pattern", cause)
    editor.set("with.pattern", f"{name}{joint}*", cause)
    editor.set("with.merge-multiple", "true", cause)


def _may_be(name: str, names: set[str]) -> bool:
    pattern = ".*".join(map(re.escape, re.split(r"\$\{\{.*?\}\}", name)))
    return any(re.fullmatch(pattern, other) for other in names)


def _ask_about_other_readers(moves: Moves, names: set[str]) -> None:
    """Other workflows, other actions and `gh` fetch an artifact by its name too."""
    named = re.compile(rf"""[\s'"=]({"|".join(map(re.escape, names))})['"]?(?=[\s,;)}}]|$)""")
    workflows = moves.workflows
    for path in dict.fromkeys([*workflows.holding("artifact"), *workflows.holding("run download")]):
        for step in workflows.steps(path):
            own = step.uses == UPLOAD or (step.uses == DOWNLOAD and not step.input("run-id"))
            text = f"{scalar(step.node.get('with'))}\n{step.script}"
            if own or not _OTHER_READER.search(step.node.text) or not named.search(text):
                continue
            here = place(step.document, step.node.start, step.node.start, UPLOAD)
            reason = (
                "this step names an artifact that is now uploaded in parts, each with a new name"
            )
            moves.ledger.hazard(here, "artifact-parts", reason, "Make it fetch all the parts.")
