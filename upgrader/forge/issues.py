"""The bot's own issue, and the warnings on recent runs, in one request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from upgrader.forge import queries
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import UnansweredError

_NEEDS = "issues: write"
_EARLY = 30  # a short page of pull requests, since GitHub ends a query after ten seconds
_ISSUES = f"{queries.PAGE} nodes {{ id number url state body editor {{ __typename login }} }}"
# An issue opened with GITHUB_TOKEN stays ours after the move to an App or a personal token.
_FIELDS = f"""hasIssuesEnabled
  mine: issues(filterBy: {{createdBy: $login}}, first: 50, after: $after, {queries.LATEST}) {{
    {_ISSUES} }}
  earlier: issues(filterBy: {{createdBy: "github-actions[bot]"}}, first: 50, {queries.LATEST}) {{
    {_ISSUES} }}"""
_WARNINGS = f"""defaultBranchRef {{ target {{
    ... on Commit {{ history(first: 3) {{ nodes {{ ...Runs }} }} }} }} }}
  merged: pullRequests(states: [MERGED], first: 1, {queries.LATEST}) {{
    nodes {{ commits(last: 1) {{ nodes {{ commit {{ ...Runs }} }} }} }} }}"""
_RUNS = """
fragment Runs on Commit {
  checkSuites(last: 15) { nodes { checkRuns(first: 5) { nodes {
    annotations(first: 10) { nodes { message } } } } } }
}"""


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    is_open: bool
    body: str
    node_id: str
    editor: str  # who edited it last; empty if nobody has


@dataclass(frozen=True)
class Survey:
    has_issues: bool
    issues: tuple[Issue, ...]  # open before closed, then oldest first
    annotations: tuple[str, ...]


def survey(forge: GitHubForge, marker: str, with_recent: bool = False) -> Survey:
    """The bot's issues that hold the marker. `with_recent` saves `recent_pulls` a request."""
    recent = f"recent: {queries.recent_field(_EARLY)}" if with_recent else ""
    try:
        return _survey(forge, marker, f"{_WARNINGS} {recent}", _RUNS)
    except UnansweredError:  # only the issues are needed, and they cost little
        return _survey(forge, marker, "", "")


def _survey(forge: GitHubForge, marker: str, extras: str, fragments: str) -> Survey:
    query = queries.query("$login: String!, $after: String", f"{_FIELDS} {extras}") + fragments
    variables = {"login": forge.identity().name, "after": None}
    found: dict[int, Issue] = {}
    while True:
        answer = forge.query(query, _NEEDS, **variables)
        for node in answer["mine"]["nodes"] + answer["earlier"]["nodes"]:
            if node and marker in node["body"]:
                found[node["number"]] = _issue(node)
        variables["after"] = queries.next_cursor(answer["mine"])
        if not variables["after"] or any(issue.is_open for issue in found.values()):
            issues = sorted(found.values(), key=lambda issue: (not issue.is_open, issue.number))
            return Survey(answer["hasIssuesEnabled"], tuple(issues), tuple(_messages(answer)))


def create(forge: GitHubForge, title: str, body: str, marker: str) -> None:
    fields = {"title": title, "body": body}
    forge.send("POST", "issues", fields, _NEEDS, lambda: survey(forge, marker).issues or None)


def edit(forge: GitHubForge, issue: Issue, **fields: str) -> None:
    forge.send("PATCH", f"issues/{issue.number}", fields, _NEEDS)


def _issue(node: Any) -> Issue:
    editor = queries.login(node["editor"]) if node["editor"] else ""
    is_open = node["state"] == "OPEN"
    return Issue(node["number"], node["url"], is_open, node["body"], node["id"], editor)


def _messages(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and "message" in node:
        yield node["message"]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _messages(child)
