"""One repository on GitHub."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from upgrader.forge import queries
from upgrader.forge.model import Comment, PullRequest, RefusedError, Routing, UnansweredError
from upgrader.git.repository import Identity
from upgrader.retry import attempts
lazy from upgrader.forge.api import Api

BRANCHES_PER_QUERY = 30
RECENT_PER_QUERY = 50
MOST_RECENT = 1000

_READ, _WRITE = "pull-requests: read", "pull-requests: write"
_CONTENTS = "contents: write"


class GitHubForge:
    def __init__(self, api: Api, name: str) -> None:
        self.api, self.name = api, name
        self.url = f"{api.host.server}/{name}"
        self.path = f"/repos/{name}"
        self._last: Any = None  # every answer tells who we are and how the repository merges
        self._denied: set[str] = set()
        self._writers: dict[str, bool] = {}
        self._ended: list[PullRequest] | None = None
        self.lately_closed: list[PullRequest] | None = None  # comes with the first `pulls_from`
        self._branches_per_query = BRANCHES_PER_QUERY
        self._recent: tuple[int, Any] = (-1, None)  # a page read early, good until the next write

    def get(self, path: str, needs: str) -> Any:
        """A REST read of a path below the repository's."""
        return self.api.read(partial(self.api.request, "GET", f"{self.path}/{path}"), needs)

    def peek(self, path: str) -> Any:
        """None if GitHub will not tell this token."""
        try:
            return self.get(path, "")
        except RefusedError:
            return None

    def send(
        self, verb: str, path: str, body: Any, needs: str, done: Callable[[], Any] = lambda: None
    ) -> Any:
        """A REST write to a path below the repository's. See `Api.write` for `done`."""
        call = partial(self.api.request, verb, f"{self.path}/{path}", body)
        return self.api.write(call, needs, done)

    def query(self, text: str, needs: str = _READ, **variables: Any) -> Any:
        """The `repository` of a query made with `queries.query`."""
        owner, name = self.name.split("/")
        variables |= {"owner": owner, "name": name}
        call = partial(self.api.graphql, text, variables, queries.OPTIONAL)
        self._last = self.api.read(call, needs)
        self._denied |= self._last["denied"]
        if page := self._last["repository"].get("recent"):
            self._recent = self.api.writes, page
        return self._last["repository"]

    def identity(self) -> Identity:
        viewer = self._facts()["viewer"]
        address = f"{viewer['databaseId']}+{viewer['login']}@users.noreply.{self.api.host.name}"
        return Identity(viewer["login"], address)

    @property
    def uses_job_token(self) -> bool:
        """GitHub starts no workflow for most of what GITHUB_TOKEN does."""
        return self.identity().name == queries.ACTIONS_BOT

    def merge_methods(self) -> set[str]:
        keys = {"squash": "squashMerge", "merge": "mergeCommit", "rebase": "rebaseMerge"}
        return {name for name, key in keys.items() if self._facts()["repository"][f"{key}Allowed"]}

    def pull(self, number: int) -> PullRequest:
        return self._read(self.query(queries.ONE, number=number)["pullRequest"])

    def pulls_from(self, branches: Iterable[str]) -> list[PullRequest]:
        names = sorted(set(branches))
        pulls: dict[int, PullRequest] = {}
        while (batch := names[: self._branches_per_query]) or self.lately_closed is None:
            try:
                pulls |= self._pulls_from(batch)
                del names[: len(batch)]
            except UnansweredError as error:
                self._branches_per_query = _halved(len(batch), error)
        return [pulls[number] for number in sorted(pulls, reverse=True)]

    def recent_pulls(self, since: datetime) -> list[PullRequest]:
        """Anyone's open and merged pull requests that changed since then, latest change first."""
        pulls: dict[int, PullRequest] = {}
        (writes, page), after, size = self._recent, None, RECENT_PER_QUERY
        while len(pulls) < MOST_RECENT:
            try:
                if after or writes != self.api.writes:
                    page = self.query(queries.recent(size), after=after)["pullRequests"]
            except UnansweredError as error:
                size = _halved(size, error)
                continue
            recent = [n for n in page["nodes"] if datetime.fromisoformat(n["updatedAt"]) >= since]
            pulls |= {node["number"]: self._read(node) for node in recent}
            if len(recent) < len(page["nodes"]) or not (after := queries.next_cursor(page)):
                break
        return list(pulls.values())

    def ended_pulls(self, prefix: str) -> list[PullRequest]:
        """The last 50 closed or merged ones whose branches have this prefix, by the search."""
        words, size = f"repo:{self.name} is:pr is:closed head:{prefix} sort:updated-desc", 50
        while self._ended is None:
            variables = {"words": words, "size": size}
            call = partial(self.api.graphql, queries.SEARCH, variables, queries.OPTIONAL)
            try:
                found = queries.nodes(self.api.read(call, _READ), "search")
                self._ended = [*map(self._read, found)]
            except UnansweredError as error:
                size = _halved(size, error)
        return self._ended

    def comments(self, number: int, after: str | None = None) -> tuple[Comment, ...]:
        page = self.query(queries.COMMENTS, number=number, after=after)["pullRequest"]["comments"]
        return self._comments(number, page)

    def commits(self, pull: PullRequest) -> list[str]:
        """Oldest first. GitHub lists at most 250."""
        return [c["sha"] for c in self.api.pages(f"{self.path}/pulls/{pull.number}/commits", _READ)]

    def patches(self, pull: PullRequest) -> dict[str, str]:
        """The hunks of each added or changed file. GitHub gives none for a huge one."""
        files = self.api.pages(f"{self.path}/pulls/{pull.number}/files", _READ)
        return {f["filename"]: f.get("patch", "") for f in files if f["status"] != "removed"}

    def changed_paths(self, pull: PullRequest) -> list[str]:
        return list(self.patches(pull))

    def merge_base(self, base: str, head: str) -> str:
        """A shallow clone cannot know it."""
        compared = self.get(f"compare/{base}...{head}?per_page=1", "contents: read")
        return str(compared["merge_base_commit"]["sha"])

    def can_write(self, login: str) -> bool:
        if login not in self._writers:
            try:
                level = self.get(f"collaborators/{quote(login)}/permission", _READ)["permission"]
            except RefusedError as error:
                if error.status != 404:
                    raise
                level = "none"
            self._writers[login] = level in ("admin", "write")
        return self._writers[login]

    def open_pull(self, pull: PullRequest) -> PullRequest:
        def existing() -> int | None:
            found = self.pulls_from([pull.branch])
            return next((p.number for p in found if p.state == "open" and not p.from_fork), None)

        def create() -> int:
            fields = {"title": pull.title, "body": pull.body, "draft": pull.draft}
            fields |= {"base": pull.base, "head": pull.branch}
            return int(self.api.request("POST", f"{self.path}/pulls", fields)["number"])

        try:
            return self._new_pull(self.api.write(create, _WRITE, existing))
        except RefusedError as error:
            if "already exists" in str(error) and (number := existing()):
                return self.pull(number)
            if pull.draft and "draft" in str(error).lower():
                return self.open_pull(replace(pull, draft=False))
            raise

    def edit_pull(self, pull: PullRequest) -> None:
        # Never `state: open`, which would undo a close that came meanwhile.
        closing: dict[str, Any] = {"state": "closed"} if pull.state == "closed" else {}
        fields = {"title": pull.title, "body": pull.body, **closing}
        self.send("PATCH", f"pulls/{pull.number}", fields, _WRITE)

    def set_draft(self, pull: PullRequest, draft: bool) -> None:
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        call = partial(self.api.graphql, queries.mutation(name), {"input": _subject(pull)})
        self.api.write(call, _WRITE, lambda: self.pull(pull.number).draft == draft or None)

    def route(self, pull: PullRequest, routing: Routing) -> list[str]:
        issue = f"issues/{pull.number}"
        steps: dict[str, tuple[str, str, Any]] = {}
        if routing.labels:
            steps["add the labels"] = "POST", f"{issue}/labels", {"labels": routing.labels}
        if routing.assignees:
            steps["assign it"] = "POST", f"{issue}/assignees", {"assignees": routing.assignees}
        if routing.milestone:
            steps["set the milestone"] = "PATCH", issue, {"milestone": routing.milestone}
        # One by one, since a single name that GitHub refuses would cancel all the others.
        for name in routing.reviewers:
            if name.lower() != pull.author.lower():
                who = {"team_reviewers" if "/" in name else "reviewers": [name.rpartition("/")[2]]}
                path = f"pulls/{pull.number}/requested_reviewers"
                steps[f"ask {name} for a review"] = "POST", path, who
        refusals = []
        for what, step in steps.items():
            try:
                self.send(*step, _WRITE)
            except RefusedError as error:
                refusals.append(f"could not {what}. {error}")
        return refusals

    def add_comment(self, number: int, body: str) -> tuple[Comment, ...]:
        def posted() -> object:
            return next((c for c in self.comments(number) if c.mine and c.body == body), None)

        self.send("POST", f"issues/{number}/comments", {"body": body}, _WRITE, posted)
        return self.comments(number)

    def edit_comment(self, number: int, comment: Comment, body: str) -> None:
        self.send("PATCH", f"issues/comments/{comment.id}", {"body": body}, _WRITE)

    def delete_comment(self, number: int, comment: Comment) -> None:
        with suppress(RefusedError):  # another run was quicker
            self.send("DELETE", f"issues/comments/{comment.id}", None, _WRITE)

    def merge(self, pull: PullRequest, method: str) -> None:
        """Merge, or join the merge queue, only if the head is still the one that was judged."""

        def done() -> object:
            now = self.pull(pull.number)
            return now.state == "merged" or now.queue == "queued" or None

        fields = {"merge_method": method, "sha": pull.head}
        merge = partial(self.api.request, "PUT", f"{self.path}/pulls/{pull.number}/merge", fields)
        entry = {"input": _subject(pull) | {"expectedHeadOid": pull.head}}
        enqueue = partial(self.api.graphql, queries.mutation("enqueuePullRequest"), entry)
        try:
            self.api.write(enqueue if pull.queue else merge, _CONTENTS, done)
        except RefusedError:
            if not done():
                raise

    def signed_commit(self, tree: str, parents: list[str], message: str) -> str:
        body = {"message": message, "tree": tree, "parents": parents}
        return str(self.send("POST", "git/commits", body, _CONTENTS)["sha"])

    def set_ref(self, ref: str, commit: str) -> None:
        self.send("PATCH", f"git/{ref}", {"sha": commit, "force": True}, _CONTENTS)

    def _pulls_from(self, branches: list[str]) -> dict[int, PullRequest]:
        pulls: dict[int, PullRequest] = {}
        variables = {f"b{n}": name for n, name in enumerate(branches)}
        while True:
            text = queries.from_branches(len(branches), self.lately_closed is None)
            answer = self.query(text, **variables)
            if closed := answer.pop("closed", None):
                self.lately_closed = [*map(self._read, filter(None, closed["nodes"]))]
            lists = {alias: page for alias, page in answer.items() if isinstance(page, dict)}
            pulls |= {n["number"]: self._read(n) for p in lists.values() for n in p["nodes"]}
            cursors = {a: c for a, page in lists.items() if (c := queries.next_cursor(page))}
            if not cursors:
                return pulls
            variables |= cursors

    def _new_pull(self, number: int) -> PullRequest:
        """GraphQL can lag behind the REST call that made it."""
        for _ in attempts():
            with suppress(RefusedError):
                return self.pull(number)
        return self.pull(number)

    def _facts(self) -> Any:
        if self._last is None:
            self.query(queries.query())
        return self._last

    def _read(self, node: Any) -> PullRequest:
        comments = self._comments(node["number"], node["comments"])
        return queries.read_pull(node, comments, self._denied)

    def _comments(self, number: int, page: Any) -> tuple[Comment, ...]:
        after = queries.next_cursor(page)
        later = self.comments(number, after) if after else ()
        return (*map(queries.read_comment, filter(None, page["nodes"])), *later)


def _halved(size: int, error: UnansweredError) -> int:
    if size <= 1:
        raise error
    return size // 2


def _subject(pull: PullRequest) -> dict[str, str]:
    return {"pullRequestId": pull.node_id}
