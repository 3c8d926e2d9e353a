"""Workflow runs, check runs and commit statuses, as CI systems would report them."""

from dataclasses import dataclass, field
from datetime import datetime

APPS = {"github-actions": 15368, "azure-pipelines": 9426}
UNFINISHED = ("queued", "in_progress", "waiting", "requested", "pending")


@dataclass
class Job:
    """A check run. `result` is its conclusion, or its status while it has none."""

    result: str
    steps: dict = field(default_factory=dict)  # conclusions by name
    log: str | None = None  # None once it has expired
    annotations: list = field(default_factory=list)  # (level, message)
    title: str | None = None
    started: datetime | None = None
    completed: datetime | None = None
    name: str = ""
    id: int = 0


@dataclass
class Suite:
    """A check suite; for Actions, a workflow run too."""

    id: int
    sha: str
    app: str
    jobs: list
    result: str
    updated: datetime
    workflow: str = ""
    event: str = "pull_request"
    attempt: int = 1
    calls: tuple = ()

    @property
    def run_id(self):
        return self.id + 10**10


@dataclass
class Status:
    id: int
    sha: str
    context: str
    state: str
    description: str | None


class CI:
    def __init__(self, hub):
        self.hub = hub
        self.suites, self.statuses = [], []
        self.jobs = {}  # (suite, job) by id; those of earlier attempts too
        self.pushed = {}  # times by commit

    def run(self, sha, jobs, workflow="ci.yml", result=None, minutes=5, **fields):
        """A workflow run. `jobs` maps names to a result or a Job. The clock moves by `minutes`."""
        path = f".github/workflows/{workflow}"
        return self._suite(sha, "github-actions", jobs, result, minutes, workflow=path, **fields)

    def check(self, sha, jobs, app="azure-pipelines", minutes=5):
        """Another App's suite. Until it has jobs it is queued."""
        return self._suite(sha, app, jobs, None if jobs else "queued", minutes)

    def status(self, sha, context, state, description=None):
        self.statuses = [s for s in self.statuses if (s.sha, s.context) != (sha, context)]
        self.statuses.append(Status(next(self.hub.ids), sha, context, state, description))

    def finish(self, suite, jobs, result=None):
        """Replace a suite's jobs, as when they end or are run again."""
        suite.updated = self.hub.now()
        suite.jobs = [Job(job) if isinstance(job, str) else job for job in jobs.values()]
        for name, job in zip(jobs, suite.jobs, strict=True):
            job.name, job.id, job.started = name, next(self.hub.ids), job.started or suite.updated
            self.jobs[job.id] = suite, job
        results = {"in_progress" if j.result in UNFINISHED else j.result for j in suite.jobs}
        worst = ("in_progress", "cancelled", "failure", "timed_out", "success", "skipped")
        suite.result = result or next((each for each in worst if each in results), "failure")

    def on(self, sha):
        return [suite for suite in self.suites if suite.sha == sha]

    def results(self, sha):
        jobs = [(job.name, job.result) for suite in self.on(sha) for job in suite.jobs]
        return jobs + [(each.context, each.state) for each in self.statuses if each.sha == sha]

    def _suite(self, sha, app, jobs, result, minutes, **fields):
        self.hub.advance(minutes=minutes)
        suite = Suite(next(self.hub.ids), sha, app, [], "", self.hub.now(), **fields)
        self.finish(suite, jobs, result)
        self.suites.append(suite)
        return suite


def status_and_conclusion(result):
    if result in UNFINISHED:
        return {"status": result, "conclusion": None}
    return {"status": "completed", "conclusion": result}
