"""What `action.yml` runs: turn an event and the inputs into a command, outputs and a summary."""

import io
import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from upgrader.bot.workflows import BOT_WORKFLOW
from upgrader.cli import main as command_line
from upgrader.cli.checking import findings
from upgrader.cli.connect import github_bot
from upgrader.errors import UpgraderError
from upgrader.forge.credentials import sign_in
from upgrader.forge.github import GitHubForge
from upgrader.git.tree import MemoryTree
from upgrader.host import find_host
from upgrader.report.console import print_problems, print_text
from upgrader.report.escape import Markdown
from upgrader.report.findings import print_findings
from upgrader.report.markdown import Templates, as_plain
from upgrader.rulebook.rule import Mode

SUMMARY_ROOM = 900_000  # GitHub drops a summary of more than 1 MiB

_OPTIONS = {
    "repositories": "--repos",
    "organisation": "--org",
    "shared-rules": "--shared",
    "shard-size": "--shard-size",
    "shard": "--shard",
}


def main() -> int:
    """Every event but a pull request's new commits gets a whole run, so none can be lost."""
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    name = os.environ["GITHUB_EVENT_NAME"]
    pull = event["pull_request"] if name.startswith("pull_request") else None
    try:
        if name == "merge_group":
            return _check(event[name]["base_sha"], event[name]["head_sha"])
        if pull and event["action"] not in ("labeled", "closed") and not _is_tick(event):
            return _check(pull["base"]["sha"], pull["head"]["sha"])
        if pull and name != "pull_request_target" and _is_from_fork(pull):
            print("A fork's event has a read-only token. The next run takes this up.")
            return 0
        return _run()
    except UpgraderError as error:
        print_problems("error", [str(error)])
        return 2


def _is_tick(event: Any) -> bool:
    """Another workflow may run the check on `edited`, so only the bot's own counts."""
    in_bot = f"/{BOT_WORKFLOW}@" in os.environ.get("GITHUB_WORKFLOW_REF", "")
    return in_bot and event["action"] == "edited"


def _is_from_fork(pull: Any) -> bool:
    head = pull["head"]["repo"] or {}  # none once the fork is deleted
    return bool(head.get("full_name") != os.environ["GITHUB_REPOSITORY"])


def _run() -> int:
    rules = _input("rule").split()
    if any(rule.startswith("-") for rule in rules):
        raise UpgraderError("the input 'rule' takes ids and upgrades like cuda@12.4, not options.")
    arguments = [f"--{name}" for name in ("dry-run", "offline") if _flag(name)]
    arguments += [f"{option}={_input(name)}" for name, option in _OPTIONS.items() if _input(name)]
    # The manual trigger's menu always sends a value, also with no inline rule.
    if _input("mode").lower() not in ("", Mode.REPLACE):
        arguments.append(f"--mode={_input('mode')}")
    with redirect_stdout(io.StringIO()) as printed:
        status = command_line.main(["run", "--format=json", *arguments, *rules])
    if not (report := printed.getvalue()):
        return status
    if "shard" in (data := json.loads(report)):
        print(report, end="")
        _publish(report, {"matrix": data})
        return status
    repositories = data.get("repositories", [data | {"repository": ""}])
    summary = _render(
        "summary.md", repositories=repositories, dry_run=data["dry_run"], markdown=Markdown
    )
    print_text([as_plain(summary)])
    is_open = {(r["repository"], check["pull"]) for r in repositories for check in r["checks"]}
    urls = [
        item["pull"]["url"]
        for each in repositories
        for item in each["rules"] + each["backports"]
        if item["pull"] and (each["repository"], item["pull"]["number"]) in is_open
    ]
    _publish(report, {"pull-requests": list(dict.fromkeys(urls))}, summary)
    return status


def _check(base: str, head: str) -> int:
    """Needs no checkout. Rules come from the default branch, so a change cannot excuse itself."""
    name, offline = os.environ["GITHUB_REPOSITORY"], _flag("offline")
    forge = GitHubForge(sign_in(find_host(), name), name)
    start = forge.merge_base(base, head)
    with github_bot(forge, offline=offline, dry_run=True) as bot:
        bot.branches.fetch([start, head], depth=1)
        after, before = bot.branches.tree(head), bot.branches.tree(start)
        found = findings(after, before, bot.rulebook, bot.settings, offline)
    print_findings(found, "github")
    with redirect_stdout(io.StringIO()) as printed:
        print_findings(found, "json")
    _publish(printed.getvalue(), {"findings": len(found)}, _render("findings.md", findings=found))
    return int(bool(found))


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _flag(name: str) -> bool:
    """Strict, because `dry-run: yes` must not mean a real run."""
    if (value := _input(name).lower()) not in ("true", "false", ""):
        raise UpgraderError(f"the input '{name}' is '{value}'. Set it to true or false.")
    return value == "true"


def _render(template: str, **values: object) -> str:
    return Templates(MemoryTree({}), "").render(template, SUMMARY_ROOM, **values)


def _publish(report: str, outputs: dict[str, object], summary: str = "") -> None:
    folder = os.environ["RUNNER_TEMP"]
    with NamedTemporaryFile(prefix="upgrader-", suffix=".json", dir=folder, delete=False) as file:
        file.write(report.encode())
    # JSON holds no line break, so no value can start another output.
    lines = [f"{name}={json.dumps(value)}" for name, value in outputs.items()]
    _append("GITHUB_OUTPUT", "\n".join([*lines, f"report={file.name}"]))
    _append("GITHUB_STEP_SUMMARY", summary)


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


if __name__ == "__main__":
    sys.exit(main())
