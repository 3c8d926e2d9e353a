"""What CI reported on a commit: check runs, commit statuses, workflow runs and requirements."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from upgrader.errors import UpgraderError
from upgrader.forge import queries
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, RateLimitedError, RefusedError

LOG_TAIL = 2 * 1024 * 1024
ACTIONS = "github-actions"

_HEAD = "commits(last: 1) { nodes { commit { ...Suites } } }"
_SURROUNDINGS = (
    queries.query(
        "$number: Int!, $base: String!",
        f"""pullRequest(number: $number) {{ {_HEAD} baseRef {{ target {{ ...Suites }} }} }}
    pullRequests(states: [MERGED], baseRefName: $base, first: 5, {queries.NEWEST}) {{
      nodes {{ {_HEAD} }} }}""",
    )
    + """fragment Suites on Commit {
  oid checkSuites(last: 100) { nodes { status app { slug } checkRuns(first: 1) { totalCount } } }
}"""
)


@dataclass(frozen=True)
class Check:
    """A check run or a commit status. Times are ISO text, which sorts."""

    id: int
    name: str
    result: str  # the conclusion if there is one, else the status
    url: str = ""
    summary: str = ""
    app: str = ""  # empty for a commit status
    app_id: int | None = None
    suite: int = 0
    annotations: int = 0
    started: str = ""
    completed: str = ""


@dataclass(frozen=True)
class Run:
    id: int
    suite: int
    name: str
    path: str
    event: str
    result: str
    url: str = ""
    attempt: int = 1
    calls: tuple[str, ...] = ()  # reusable workflows, as `owner/name/path@ref`


@dataclass(frozen=True)
class Reported:
    checks: tuple[Check, ...] = ()
    runs: tuple[Run, ...] = ()
    unreadable: tuple[str, ...] = ()  # the permissions that the token lacks to see everything


@dataclass(frozen=True)
class Requirement:
    name: str
    app_id: int | None = None


@dataclass(frozen=True)
class BranchRules:
    checks: tuple[Requirement, ...] = ()
    merge_methods: frozenset[str] = frozenset({"squash", "merge", "rebase"})


@dataclass(frozen=True)
class Step:
    name: str
    started: str
    completed: str


@dataclass(frozen=True)
class Suites:
    """The apps that have a check suite on a commit."""

    commit: str
    silent: frozenset[str]  # their suite is unfinished and holds no check
    reporting: frozenset[str]


@dataclass(frozen=True)
class Surroundings:
    """A pull request's head, and the commits that show what CI normally reports."""

    head: Suites
    base: Suites
    merged: tuple[Suites, ...]  # the heads of the last pull requests merged into the base


class CheckReader:
    def __init__(self, forge: GitHubForge) -> None:
        self._forge, self._api, self._path = forge, forge.api, forge.path

    def reported(self, sha: str) -> Reported:
        unreadable = []

        def listed(path: str, needs: str, key: str, **query: str) -> list[Any]:
            try:
                return self._api.pages(f"{self._path}/{path}", needs, key, **query)
            except RefusedError as error:
                if error.status != 403:
                    raise
                unreadable.append(needs)
                return []

        # Runs come first: jobs that start meanwhile then show up, not go missing.
        runs = [*map(_run, listed("actions/runs", "actions: read", "workflow_runs", head_sha=sha))]
        checks = [*map(_check, listed(f"commits/{sha}/check-runs", "checks: read", "check_runs"))]
        for run in runs if "checks: read" in unreadable else ():
            jobs = listed(f"actions/runs/{run.id}/jobs", "actions: read", "jobs")
            as_check = {"app": {"slug": ACTIONS}, "check_suite": {"id": run.suite}, "output": {}}
            checks += [_check(job | as_check) for job in jobs]
        checks += map(_status, listed(f"commits/{sha}/status", "statuses: read", "statuses"))
        return Reported(tuple(checks), tuple(runs), tuple(unreadable))

    def surroundings(self, pull: PullRequest) -> Surroundings:
        found = self._forge.query(_SURROUNDINGS, number=pull.number, base=pull.base)

        def head(node: Any) -> list[Suites]:
            return [_suites(each["commit"]) for each in node["commits"]["nodes"]]

        own, merged = found["pullRequest"], found["pullRequests"]["nodes"]
        heads = tuple(suites for node in merged for suites in head(node))
        return Surroundings(head(own)[0], _suites(own["baseRef"]["target"]), heads)

    def is_disabled(self, workflow: str) -> bool:
        found = self._forge.peek(f"actions/workflows/{quote(workflow.rpartition('/')[2])}")
        return bool(found) and found["state"] != "active"

    def branch_rules(self, branch: str) -> BranchRules:
        """Classic protection and rulesets together."""
        name = quote(branch, safe="")
        classic = self._forge.get(f"branches/{name}", "contents: read").get("protection", {})
        status = classic.get("required_status_checks") or {}
        apps = {check["context"]: check["app_id"] for check in status.get("checks", [])}
        required = [*(dict.fromkeys(status.get("contexts", [])) | apps).items()]
        if status.get("enforcement_level") == "off":
            required = []
        methods = BranchRules().merge_methods
        for rule in self._unless_refused(
            f"rules/branches/{name}"
        ):  # free plans refuse: they have no rules
            options = rule.get("parameters", {})
            checks = options.get("required_status_checks", [])
            required += [(check["context"], check.get("integration_id")) for check in checks]
            methods &= set(options.get("allowed_merge_methods", methods))
            methods -= {"merge"} if rule["type"] == "required_linear_history" else set()
        # App -1 stands for any App.
        wanted = (Requirement(context, app if app != -1 else None) for context, app in required)
        return BranchRules(tuple(dict.fromkeys(wanted)), methods)

    def tip(self, branch: str) -> str:
        return str(
            self._forge.get(f"branches/{quote(branch, safe='')}", "contents: read")["commit"]["sha"]
        )

    def annotations(self, check: Check) -> list[str]:
        found = self._unless_refused(f"check-runs/{check.id}/annotations")
        return [each["message"] or "" for each in found]

    def failed_step(self, check: Check) -> Step | None:
        job = self._forge.peek(f"actions/jobs/{check.id}")
        for step in (job or {}).get("steps", []):
            if step["conclusion"] in ("failure", "timed_out", "cancelled"):
                return Step(
                    step["name"], step.get("started_at") or "", step.get("completed_at") or ""
                )
        return None

    def log(self, check: Check) -> str | None:
        """The end of a job's log, or None if it has expired or cannot be had."""
        download = partial(self._api.tail, f"{self._path}/actions/jobs/{check.id}/logs", LOG_TAIL)
        try:
            return self._api.read(download, "actions: read").decode("utf-8-sig", "replace")
        except RateLimitedError:
            raise
        except UpgraderError:
            return None

    def rerun(self, run: Run) -> None:
        def done() -> object:
            now = self._forge.get(f"actions/runs/{run.id}", "actions: read")
            return now.get("run_attempt", 1) > run.attempt or None

        path = f"actions/runs/{run.id}/rerun-failed-jobs"
        try:
            self._forge.send("POST", path, {}, "actions: write", done)
        except RefusedError:
            if not done():
                raise

    def _unless_refused(self, path: str) -> list[Any]:
        try:
            return self._api.pages(f"{self._path}/{path}", "")
        except RefusedError:
            return []


def _result(data: Any) -> str:
    return str(data["conclusion"] or "unknown" if data["status"] == "completed" else data["status"])


def _check(data: Any) -> Check:
    return Check(
        id=data["id"],
        name=data["name"],
        result=_result(data),
        url=data["html_url"] or "",
        summary=data["output"].get("title") or "",
        app=(data["app"] or {}).get("slug", "unknown"),
        app_id=(data["app"] or {}).get("id"),
        suite=(data["check_suite"] or {}).get("id", 0),
        annotations=data["output"].get("annotations_count", 0),
        started=data["started_at"] or "",
        completed=data["completed_at"] or "",
    )


def _suites(commit: Any) -> Suites:
    suites = [each for each in queries.nodes(commit, "checkSuites") if each["app"]]
    unfinished = {each["app"]["slug"] for each in suites if each["status"] != "COMPLETED"}
    reporting = {each["app"]["slug"] for each in suites if each["checkRuns"]["totalCount"]}
    return Suites(commit["oid"], frozenset(unfinished - reporting), frozenset(reporting))


def _status(data: Any) -> Check:
    url, summary = data["target_url"] or "", data["description"] or ""
    return Check(data["id"], data["context"], data["state"], url, summary)


def _run(data: Any) -> Run:
    return Run(
        id=data["id"],
        suite=data.get("check_suite_id", 0),
        name=data.get("name") or data["path"],
        path=data["path"].partition("@")[0],
        event=data["event"],
        result=_result(data),
        url=data["html_url"],
        attempt=data.get("run_attempt", 1),
        calls=tuple(each["path"] for each in data.get("referenced_workflows") or ()),
    )
