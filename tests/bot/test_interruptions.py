"""However a run is interrupted, the next one reaches the same end, with nothing doubled or lost.

By default each write and push is tried. With EVERY_REQUEST=1, as in CI, each read is too.
The stories about commands meet only a kill, which is the harshest kind.
"""

import copy
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count

import pytest

from tests.bot.support import BRANCH, QUESTION, RULE, SETTINGS, dockerfile, failed_job, rule, tick
from tests.bot.test_finish import BEFORE, BUMP
from tests.github.model import PERSON
from tests.github.web import Response
from upgrader.cli.main import main

PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
# The only other threads are the loopback GitHub's, and a run touches none of its locks.
pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def opening(project, run):
    project.commit(
        "main", {SETTINGS: "{labels: gpu, reviewers: maintainer, assignees: maintainer}"}
    )


def rebuilding(project, run):
    project.commit("main", QUESTION)
    run()
    project.commit("main", {RULE: rule("12.6.3", "keep: [.github/workflows/gpu.yml]")})


def closing(project, run):
    run()
    project.commit("main", {RULE: None})


def rerunning(project, run):
    project.commit("main", {SETTINGS: "reruns: 2"})
    run()
    project.ci.run(project.pulls[1].head, {"build": "failure"})


def merging(project, run):
    project.commit("main", {SETTINGS: "auto-merge: true"})
    run()
    project.ci.run(project.pulls[1].head, {"build": "success"})


def backporting(project, run):
    project.set_branch("v1", project.heads["main"])
    project.commit("main", {RULE: rule(rest="backport: [v1]")})
    run()
    project.merge(project.pulls[1])


def answering(project, run):
    project.commit("main", QUESTION)
    run()
    for text, who in (("keep", PERSON), ("recreate", "stranger"), ("to 12.6.3", PERSON)):
        project.comment(project.pulls[1], f"/upgrader {text}", who)


def ticking_beside_a_person(project, run):
    project.commit("main", QUESTION)
    run()
    project.commit(BRANCH, {"Dockerfile.test": dockerfile("11.8.0")})
    tick(project, project.pulls[1], "Keep it")
    project.comment(project.pulls[1], "/upgrader to 12.6.3")


def recreating(project, run):
    run()
    project.commit(BRANCH, {"fix.txt": "fix"})
    project.comment(project.pulls[1], "/upgrader recreate")


def mending_a_failure(project, run):
    run()
    line = "manifest for nvidia/cuda:12.4.1-devel-ubuntu22.04 not found: manifest unknown"
    project.ci.run(project.pulls[1].head, {"build": failed_job("Build", line)})
    run()
    tick(project, project.pulls[1].comments[0], "Keep the old line")


def ignoring(project, run):
    run()
    project.comment(project.pulls[1], "/upgrader ignore always")


def proposing_again(project, run):
    project.commit("main", {RULE: None})
    run("cuda@12.4.1")
    project.close(project.pulls[1])
    run()
    project.comment(project.pulls[1], "/upgrader recreate")


def finishing(project, run):
    project.commit("main", BEFORE | {SETTINGS: "finish: dependabot"})
    project.commit("dependabot/cuda", BUMP)
    project.open_pull("dependabot/cuda", who="dependabot[bot]")


class Names:
    """A name for each request of a run that holds even if git negotiates a round more or less."""

    def __init__(self):
        self.seen = []

    def next(self, request):
        kind = request.method, re.sub(r"\w*\d\w*", "N", request.path), request.is_write
        self.seen.append((kind, sum(kind == earlier for earlier, _ in self.seen)))
        return self.seen[-1]


class Stage:
    """A repository just before a run with work to do, which can be put back."""

    def __init__(self, project, run, command):
        self.project, self.hub, self.run, self.command = project, project.hub, run, command
        self._refs = self._list_refs()
        self._saved = copy.deepcopy((project.pulls, project.ci.suites))
        start = self.state()
        run()
        self.end = self.state()
        assert self.end != start
        wanted = os.environ.get("EVERY_REQUEST")
        names = Names()
        every = [(names.next(request), request.is_write) for request in self.hub.requests]
        self.points = [name for name, is_write in every if wanted or is_write]
        # Before and after the server acts. A read changes nothing, so there the two are one.
        self.moments = [(name, False) for name in self.points]
        self.moments += [(name, True) for name, is_write in every if is_write]
        self._mended = []

    def reset(self, intercept):
        refs = dict.fromkeys(self._list_refs(), "0" * 40) | self._refs
        updates = "".join(f"update {ref} {sha}\n" for ref, sha in refs.items())
        self.project.git("update-ref", "--stdin", stdin=updates.encode())
        self.project.pulls, self.project.ci.suites = copy.deepcopy(self._saved)
        self.project.numbers = count(len(self.project.pulls) + 1)
        self.hub.intercept = intercept

    def state(self):
        """Everything that people see, without commit names and times."""
        branches = self.project.git("for-each-ref", "--format=%(refname) %(tree) %(subject)")
        pulls = [
            (
                p.state,
                p.title,
                p.body,
                p.draft,
                p.labels,
                p.reviewers,
                p.assignees,
                [re.sub(r"\b[0-9a-f]{7,}\b", "", each.body) for each in p.comments],
            )
            for p in self.project.pulls.values()
        ]
        commits = self.project.git("rev-list", "--count", "--branches")
        return copy.deepcopy(
            (branches, commits, pulls, [s.attempt for s in self.project.ci.suites])
        )

    def check_next_run(self, point):
        self.hub.intercept = lambda request, serve: serve()
        # The bot keeps nothing of its own, so the same state need not be mended twice.
        if (left := self.state()) not in self._mended:
            self.run()
            assert self.state() == self.end, point
            self._mended.append(left)

    def start(self):
        process = PROCESSES.Process(target=_run_alone, args=(self.command,))
        process.start()
        return process

    @contextmanager
    def paused(self, point, acts, resumes):
        """A run in another process, held at this request, before or after the server acts."""
        names, reached, released = Names(), threading.Event(), threading.Event()

        def hold(request, serve):
            if names.next(request) != point:
                return serve()
            if acts:
                serve()
            reached.set()
            released.wait()
            return serve() if resumes else None

        self.reset(hold)
        process = self.start()
        try:
            while process.is_alive() and not reached.wait(0.05):
                pass
            (_, path, is_write), _ = point
            assert reached.is_set() or (".git/" in path and not is_write), point
            # Or a second run could be held at a request that the first did without.
            self.hub.intercept = lambda request, serve: serve()
            yield process
        finally:
            released.set()
            process.join()

    def _list_refs(self):
        return dict(line.split()[::-1] for line in self.project.git("show-ref").splitlines())


def _run_alone(command):
    if hasattr(os, "setsid"):
        os.setsid()  # so that its git processes can be killed with it
    tempfile.tempdir = command[-1]  # a killed run cannot tidy up
    sys.exit(main(command))


STORIES = [opening, rebuilding, closing, rerunning, merging, backporting]
COMMANDS = [
    *(answering, ticking_beside_a_person, recreating),
    *(mending_a_failure, ignoring, proposing_again, finishing),
]


@pytest.fixture(params=STORIES)
def stage(request, project, run, tmp_path):
    request.param(project, run)
    return Stage(project, run, ["run", "--offline", "-C", str(tmp_path)])


def fail(point, acts, lasting, names, request, serve):
    if names.next(request) == point:
        if acts:
            serve()
    elif not (lasting and point in names.seen):
        return serve()
    return Response(502, {"message": "Server Error"}) if lasting else None


def test_one_dropped_connection_is_survived_by_the_same_run(stage):
    for point, acts in stage.moments:
        stage.reset(partial(fail, point, acts, False, Names()))
        stage.run()
        assert stage.state() == stage.end, point


def test_an_outage(stage, upgrader):
    for point, acts in stage.moments:
        stage.reset(partial(fail, point, acts, True, Names()))
        result = upgrader(*stage.command)
        assert "bug" not in result.err
        assert result.status == 2 or stage.state() == stage.end, point
        stage.check_next_run(point)


@pytest.mark.parametrize("stage", STORIES + COMMANDS, indirect=True)
def test_being_killed(stage):
    for point, acts in stage.moments:
        with stage.paused(point, acts, resumes=False) as process:
            if process.is_alive():
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        stage.check_next_run(point)


def test_a_second_run_overtaking_the_first(stage):
    for point in stage.points:
        with stage.paused(point, acts=False, resumes=True) as first:
            stage.run()
        assert first.exitcode == 0, point
        # The slower run may report checks as they were a moment ago, but doubles nothing.
        assert [len(p[-1]) for p in stage.state()[2]] == [len(p[-1]) for p in stage.end[2]], point
        stage.check_next_run(point)


def test_two_runs_in_step(stage):
    barrier = threading.Barrier(2)

    def together(request, serve):
        with suppress(threading.BrokenBarrierError):  # once one of them has ended
            barrier.wait(1)
        return serve()

    stage.reset(together)
    processes = [stage.start(), stage.start()]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    stage.check_next_run("in step")
