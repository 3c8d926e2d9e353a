"""The GraphQL that reads pull requests, and its answers as our types.

GraphQL shows many pull requests in one request, which keeps a run with nothing to do cheap.
"""

import json
from collections.abc import Collection
from datetime import datetime
from hashlib import sha256
from typing import Any

from upgrader.forge.model import Comment, PullRequest

ACTIONS_BOT = "github-actions[bot]"  # whom GITHUB_TOKEN acts as

# What only some tokens may read.
_CHECK_FIELDS = frozenset({"statusCheckRollup", "checkSuites"})
OPTIONAL = _CHECK_FIELDS | {"branchProtectionRule", "refUpdateRule", "rules", "requestedReviewer"}

PAGE = "pageInfo { hasNextPage endCursor }"
LATEST = "orderBy: {field: UPDATED_AT, direction: DESC}"
NEWEST = "orderBy: {field: CREATED_AT, direction: DESC}"
_COMMENTS = f"""{PAGE} nodes {{
  id fullDatabaseId body createdAt viewerDidAuthor author {{ __typename login }} }}"""

_PULL = f"""fragment Pull on PullRequest {{
  id number url state title body isDraft updatedAt mergedAt mergeCommit {{ oid }}
  headRefName headRefOid baseRefName isCrossRepository
  viewerDidAuthor author {{ __typename login }} mergedBy {{ __typename login }}
  milestone {{ number }}
  labels(first: 100) {{ nodes {{ name }} }}
  labelled: timelineItems(last: 50, itemTypes: [LABELED_EVENT]) {{
    nodes {{ ... on LabeledEvent {{ createdAt label {{ name }} }} }} }}
  reviewRequests(first: 20) {{ nodes {{ requestedReviewer {{ ... on User {{ login }} }} }} }}
  latestOpinionatedReviews(first: 50) {{ nodes {{ state author {{ __typename login }} }} }}
  comments(first: 100) {{ {_COMMENTS} }}
}}"""

_STORY = """fragment Story on PullRequest {
  closedAt
  own: commits(last: 50) { totalCount nodes { commit { oid } } }
  endings: timelineItems(last: 10, itemTypes: [
    CLOSED_EVENT, HEAD_REF_DELETED_EVENT, HEAD_REF_RESTORED_EVENT
  ]) { nodes { __typename } }
}"""

# Counts stand in for the checks, so that their number adds no request.
_LIVE = """fragment Live on PullRequest {
  mergeable mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue
  potentialMergeCommit { oid statusCheckRollup { state } }
  choices: timelineItems(last: 50, itemTypes: [
    READY_FOR_REVIEW_EVENT, CONVERT_TO_DRAFT_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT
  ]) { nodes {
    __typename
    ... on ReadyForReviewEvent { actor { login } }
    ... on ConvertToDraftEvent { actor { login } }
    ... on RemovedFromMergeQueueEvent { createdAt }
  } }
  base: baseRef { target { ... on Commit { oid statusCheckRollup { contexts(first: 1) {
    checkRunCountsByState { state count } statusContextCountsByState { state count } } } } } }
  baseRef {
    refUpdateRule { requiredStatusCheckContexts }
    branchProtectionRule { requiredStatusCheckContexts }
    rules(first: 100) { nodes { parameters {
      ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } }
  }
  commits(last: 1) { nodes { commit {
    committedDate
    checkSuites(last: 100) { nodes { createdAt updatedAt status conclusion } }
    statusCheckRollup { contexts(first: 1) {
      checkRunCountsByState { state count } statusContextCountsByState { state count } } }
  } } }
}"""


def query(variables: str = "", fields: str = "") -> str:
    """`fields` of the repository, with who we are and the fragments that they use."""
    fragments = [
        text
        for name, text in (("Pull", _PULL), ("Story", _STORY), ("Live", _LIVE))
        if f"...{name}" in fields
    ]
    return f"""query($owner: String!, $name: String! {variables}) {{
  viewer {{ login databaseId }}
  repository(owner: $owner, name: $name) {{
    squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
    {fields}
  }}
}}
""" + "\n".join(fragments)


def from_branches(count: int, with_closed: bool) -> str:
    """The open and the ended pull requests from `$b0`, `$b1`, ..., as `open0`, `ended0`, ...

    `closed` lists the closed ones that changed last, whose branches may be gone.
    """
    variables = (f"$b{n}: String!, $open{n}: String, $ended{n}: String" for n in range(count))
    fields = (
        f"""{alias}{n}: pullRequests(
          headRefName: $b{n}, states: {states}, first: {size}, after: ${alias}{n}, {NEWEST}
        ) {{ {PAGE} nodes {{ {parts} }} }}"""
        for n in range(count)
        for alias, states, size, parts in (
            ("open", "[OPEN]", 3, "...Pull ...Story ...Live"),
            ("ended", "[CLOSED, MERGED]", 20, "...Pull ...Story"),
        )
    )
    closed = f"""closed: pullRequests(states: [CLOSED], first: 10, {LATEST}) {{
      nodes {{ ...Pull ...Story }} }}"""
    return query(", ".join(variables), "\n".join([*fields, closed * with_closed]))


def recent_field(size: int, cursor: str = "") -> str:
    arguments = f"states: [OPEN, MERGED], first: {size}, {LATEST} {cursor}"
    return f"pullRequests({arguments}) {{ {PAGE} nodes {{ ...Pull }} }}"


ONE = query("$number: Int!", "pullRequest(number: $number) { ...Pull ...Story ...Live }")
SEARCH = f"""query($words: String!, $size: Int!) {{
  search(query: $words, type: ISSUE, first: $size) {{ nodes {{ __typename ...Pull ...Story }} }}
}}
{_PULL}
{_STORY}"""
COMMENTS = query(
    "$number: Int!, $after: String",
    f"pullRequest(number: $number) {{ comments(first: 100, after: $after) {{ {_COMMENTS} }} }}",
)


def recent(size: int) -> str:
    return query("$after: String", recent_field(size, "after: $after"))


def mutation(name: str) -> str:
    kind = f"{name[0].upper()}{name[1:]}Input"
    return f"mutation($input: {kind}!) {{ {name}(input: $input) {{ clientMutationId }} }}"


def next_cursor(connection: Any) -> str | None:
    return connection["pageInfo"]["endCursor"] if connection["pageInfo"]["hasNextPage"] else None


def read_comment(node: Any) -> Comment:
    created = datetime.fromisoformat(node["createdAt"])
    return Comment(
        int(node["fullDatabaseId"]),
        node["body"],
        login(node["author"]),
        _is_mine(node),
        created,
        node["id"],
    )


def read_pull(node: Any, comments: tuple[Comment, ...], denied: Collection[str]) -> PullRequest:
    asked = [
        (each["requestedReviewer"] or {}).get("login") for each in nodes(node, "reviewRequests")
    ]
    reviewed = [login(each["author"]) for each in nodes(node, "latestOpinionatedReviews")]
    return PullRequest(
        number=node["number"],
        title=node["title"],
        body=node["body"],
        branch=node["headRefName"],
        base=node["baseRefName"],
        head=node["headRefOid"],
        state=node["state"].lower(),
        url=node["url"],
        node_id=node["id"],
        author=login(node["author"]),
        mine=_is_mine(node) and not node["isCrossRepository"],
        from_fork=node["isCrossRepository"],
        draft=node["isDraft"],
        labels=tuple(label["name"] for label in nodes(node, "labels")),
        labelled_at={
            event["label"]["name"]: datetime.fromisoformat(event["createdAt"])
            for event in nodes(node, "labelled")
        },
        reviewers=tuple(dict.fromkeys(n for n in asked + reviewed if n and not n.endswith("]"))),
        milestone=(node["milestone"] or {}).get("number"),
        comments=comments,
        merged_at=datetime.fromisoformat(node["mergedAt"]) if node["mergedAt"] else None,
        merge_commit=(node["mergeCommit"] or {}).get("oid", ""),
        merged_by=login(node["mergedBy"]) if node["mergedBy"] else "",
        **(_story(node) if "endings" in node else {}),
        **(_live(node, denied) if "mergeable" in node else {}),
    )


def _story(node: Any) -> dict[str, Any]:
    commits = tuple(each["commit"]["oid"] for each in nodes(node, "own"))
    events = [each["__typename"] for each in nodes(node, "endings")]
    return {
        "commits": commits if len(commits) == node["own"]["totalCount"] else (),
        "closed_at": datetime.fromisoformat(node["closedAt"]) if node["closedAt"] else None,
        "branch_deleted": "HeadRefDeletedEvent" in events,
        "closed_by_deletion": events[-2:] == ["HeadRefDeletedEvent", "ClosedEvent"],
    }


def _fingerprint(seen: Any) -> str:
    return sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()[:16]


def _live(node: Any, denied: Collection[str]) -> dict[str, Any]:
    commit: Any = next((each["commit"] for each in nodes(node, "commits")), {})
    suites = nodes(commit, "checkSuites")
    # GitHub does not tell when a commit was pushed, but it makes the check suites then.
    pushed = max(commit.get("committedDate", ""), min((s["createdAt"] for s in suites), default=""))
    events = nodes(node, "choices")
    queue = "required" if node["isMergeQueueEnabled"] else ""
    if queue and any(event.get("createdAt", "") > pushed for event in events):
        queue = "removed"
    # Where no review is required, GitHub gives no decision, even after an objection.
    objected = any(
        r["state"] == "CHANGES_REQUESTED" for r in nodes(node, "latestOpinionatedReviews")
    )
    trial = node["potentialMergeCommit"] or {}
    seen = [
        node["headRefOid"],
        node["baseRef"],
        commit.get("statusCheckRollup"),
        trial.get("statusCheckRollup"),
        [suite for suite in suites if suite["status"] != "QUEUED"],  # some stay queued for ever
    ]
    return {
        "draft_chosen": any(
            "actor" in event and (event["actor"] or {}).get("login") != node["author"]["login"]
            for event in (events if node["author"] else ())
        ),
        "conflicting": node["mergeable"] == "CONFLICTING",
        "merge_state": node["mergeStateStatus"].lower(),
        "review": "changes_requested" if objected else (node["reviewDecision"] or "").lower(),
        "queue": "queued" if node["isInMergeQueue"] else queue,
        "pushed_at": datetime.fromisoformat(pushed) if pushed else None,
        "test_merge": trial["oid"] if trial.get("statusCheckRollup") else "",
        "activity": _fingerprint(seen) if _CHECK_FIELDS.isdisjoint(denied) else "",
        "base_activity": _fingerprint(node["base"]),
    }


def nodes(node: Any, field: str) -> list[Any]:
    return [each for each in (node.get(field) or {}).get("nodes") or () if each]


def login(actor: Any) -> str:
    """As REST spells it: GraphQL leaves `[bot]` off."""
    actor = actor or {"__typename": "User", "login": "ghost"}
    return f"{actor['login']}{'[bot]' if actor['__typename'] == 'Bot' else ''}"


def _is_mine(node: Any) -> bool:
    """Work done with GITHUB_TOKEN stays ours after the move to an App or a personal token."""
    return node["viewerDidAuthor"] or login(node["author"]) == ACTIONS_BOT
