"""A plan for the terminal, as JSON, or as a diff."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from upgrader.git.encoding import as_utf8
from upgrader.plan.diff import unified_diff
from upgrader.plan.model import Decision, FileChange, Plan, Verdict
from upgrader.report.console import listed, print_json, print_problems
from upgrader.report.grouping import count, group_by_reason
from upgrader.report.terminal import Line, line, print_lines

_MOST_PLACES = 6
_MOST_KEPT_PLACES = 2


def print_plans(
    plans: Sequence[Plan],
    total: Sequence[FileChange],
    form: str,
    *,
    explain: bool = False,
    applied: bool = False,
) -> None:
    """`total` is the sum of the plans' changes: git takes no patch that renames a file twice."""
    if form == "json":
        print_json({"plans": [plan_data(plan) for plan in plans]})
    elif form == "diff":
        sys.stdout.write(unified_diff(total))
        for plan in plans:
            more = [f"{_summary(plan)}. Run 'upgrader plan' for more."] * plan.needs_a_person
            print_problems(plan.rule.id, [*plan.notes, *more])
    else:
        texts = ([line(), *_plan_lines(plan, explain, applied)] for plan in plans)
        print_lines([each for text in texts for each in text][1:])


def plan_data(plan: Plan) -> dict[str, Any]:
    return {
        "rule": plan.rule.id,
        "title": plan.title,
        "diff": unified_diff(plan.changes),
        "renames": [{"from": c.path, "to": c.new_path} for c in plan.changes if c.new_path],
        "created": [{"path": c.path, "copy_of": c.model} for c in plan.changes if c.is_created],
        "deleted": [c.path for c in plan.changes if c.is_deleted],
        "mentions": [_decision_data(decision) for decision in plan.decisions],
        "notes": plan.notes,
        "unread": [{"path": path, "reason": reason} for path, reason in plan.unread],
    }


def _decision_data(decision: Decision) -> dict[str, Any]:
    mention = decision.mention
    place = {key: getattr(mention, key) for key in ("path", "line", "toolkit", "version", "role")}
    keys = ("verdict", "reason", "code", "answer", "unverified", "evidence")
    return place | {key: value for key in keys if (value := getattr(decision, key))}


def _summary(plan: Plan) -> str:
    edited = {c.path for c in plan.changes if c.old != c.new and not (c.is_created or c.is_deleted)}
    places = (d.mention for d in plan.having(Verdict.CHANGE) if d.mention.kind != "file")
    lines = {(mention.path, mention.line) for mention in places if mention.path in edited}
    parts = [f"{count(len(lines), 'line')} in {count(len(edited), 'file')}"] * bool(edited)
    fates = {
        "rename": sum(bool(change.new_path) for change in plan.changes),
        "new file": sum(change.is_created for change in plan.changes),
        "deleted file": sum(change.is_deleted for change in plan.changes),
    }
    parts += [count(number, fate) for fate, number in fates.items() if number]
    parts = parts or ["no edits"]
    parts += [count(len(group_by_reason(plan.questions)), "question")] * bool(plan.questions)
    return ", ".join(parts + [count(len(plan.unread), "unread file")] * bool(plan.unread))


def _plan_lines(plan: Plan, explain: bool, applied: bool) -> Iterator[Line]:
    yield [(plan.title, "bold"), (f"  ({plan.rule.id})", "dim")]
    if plan.questions:
        yield from _heading("Questions", "yellow")
    for number, (reason, group) in enumerate(group_by_reason(plan.questions).items(), 1):
        yield [(f"{number:>2}. ", "yellow"), (reason, "bold")]
        for decision in group if explain else group[:_MOST_PLACES]:
            yield from _place_lines(decision, explain)
        if len(group) > _MOST_PLACES and not explain:
            yield line(f"    and {len(group) - _MOST_PLACES} more; --explain lists them", "dim")
        yield line(f"    → {group[0].answer}", "yellow")
    if plan.changes:
        yield from _heading("Edits", "green")
    for change in plan.changes:
        yield from _diff_lines(change)
    yield from _explained(plan) if explain else _kept_lines(plan)
    yield from _warning_lines(plan)
    yield line()
    done = "Written: " if applied and plan.changes else ""
    yield line(f"{done}{_summary(plan)}.".capitalize(), "bold")
    if applied and any(change.new_path or change.is_created for change in plan.changes):
        yield line("Git does not track the new names yet: 'git add' them.")


def _heading(text: str, colour: str) -> list[Line]:
    return [line(), line(text, f"bold {colour}")]


def _place(decision: Decision) -> str:
    return f"{decision.mention.path}:{decision.mention.line}"


def _place_lines(decision: Decision, explain: bool) -> Iterator[Line]:
    yield [(f"    {_place(decision)}", "cyan"), (f"  {decision.excerpt}", "")]
    if explain:
        yield from (line(f"      {evidence}", "dim") for evidence in decision.evidence)


def _diff_lines(change: FileChange) -> Iterator[Line]:
    if change.is_deleted:
        yield [(f"  {change.path}", "cyan"), ("  deleted", "red")]
        return
    name = f"  {change.path}" + f" → {change.new_path}" * bool(change.new_path)
    yield [(name, "cyan"), *[(f"  new, a copy of {change.model}", "green")] * change.is_created]
    change = change.from_model
    readable = replace(change, old=as_utf8(change.old), new=as_utf8(change.new))
    for hunk in unified_diff([readable], context=0).split("\n@@ -")[1:]:
        header, *rows = hunk.split("\n")
        first = int(header.partition(",")[0])
        old, new = ([row[1:] for row in rows if row.startswith(sign)] for sign in "-+")
        indent = min(len(row) - len(row.lstrip()) for row in old + new)
        old, new = ([row[indent:] for row in side] for side in (old, new))
        if len(old) == len(new):
            for number, (before, after) in enumerate(zip(old, new, strict=True), first):
                yield [(f"  {number:>5} ", "dim"), *_marked("- ", before, after, "red")]
                yield [("        ", ""), *_marked("+ ", after, before, "green")]
            continue
        yield from (
            [(f"  {n:>5} ", "dim"), (f"- {row}", "red")] for n, row in enumerate(old, first)
        )
        numbers = [f"{first + 1:>5}" if not old else "", *[""] * len(new)]
        yield from (
            [(f"  {n:>5} ", "dim"), (f"+ {row}", "green")]
            for n, row in zip(numbers, new, strict=False)
        )


def _marked(sign: str, text: str, other: str, colour: str) -> Line:
    """A line with the words that differ from the other in bold."""
    words, others = text.split(" "), set(other.split(" "))
    pieces = [(f"{word} ", colour if word in others else f"bold {colour}") for word in words]
    return [(sign, colour), *pieces[:-1], (words[-1], pieces[-1][1])]


def _kept_lines(plan: Plan) -> Iterator[Line]:
    if groups := group_by_reason(plan.having(Verdict.KEEP)):
        yield from _heading("Left alone", "blue")
    for reason, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        places = ", ".join(map(_place, group[:_MOST_KEPT_PLACES]))
        more = ", …" if len(group) > _MOST_KEPT_PLACES else ""
        yield [(f"  {len(group):>3} × {reason}", ""), (f"  {places}{more}", "dim")]  # noqa: RUF001


def _explained(plan: Plan) -> Iterator[Line]:
    for verdict, heading in ((Verdict.CHANGE, "Why these change"), (Verdict.KEEP, "Left alone")):
        if groups := group_by_reason(plan.having(verdict)):
            yield from _heading(heading, "blue")
        for reason, group in groups.items():
            yield line(f"  {reason}")
            yield from (each for decision in group for each in _place_lines(decision, True))


def _warning_lines(plan: Plan) -> Iterator[Line]:
    doubts: dict[str, list[str]] = {}
    for decision in plan.unverified:
        doubts.setdefault(decision.unverified, []).append(_place(decision))
    if doubts or plan.unread or plan.notes:
        yield from _heading("Worth knowing", "magenta")
    for doubt, places in doubts.items():
        more = f" and {len(set(places)) - 1} more" if len(set(places)) > 1 else ""
        yield [(f"  Unverified: {doubt}.", ""), (f"  {places[0]}{more}", "dim")]
    for why in dict.fromkeys(why for _, why in plan.unread):
        paths = [path for path, reason in plan.unread if reason == why]
        yield line(f"  Not searched: {listed(paths)}, because {why}.")
    yield from (line(f"  {note}") for note in plan.notes)
