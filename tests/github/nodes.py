"""GraphQL objects. Another module adds a repository's field through `REPOSITORY_FIELDS`."""

import re
from collections import Counter
from functools import cache, partial

from tests.github.ci import status_and_conclusion
from tests.github.executor import connection
from tests.github.model import PERSON, stamp
from tests.github.web import RefusalError

REPOSITORY_FIELDS = {}  # by name: function(request, project, **arguments)


def actor(login):
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"__typename": kind, "login": login.removesuffix("[bot]")}


def repository(request, project):
    return {
        "squashMergeAllowed": "squash" in project.merge_methods,
        "mergeCommitAllowed": "merge" in project.merge_methods,
        "rebaseMergeAllowed": "rebase" in project.merge_methods,
        "pullRequest": partial(_one, request, project),
        "pullRequests": partial(_many, request, project),
    } | {name: partial(field, request, project) for name, field in REPOSITORY_FIELDS.items()}


def comment(request, comment):
    return {
        "id": f"IC_{comment.id}",
        "fullDatabaseId": str(comment.id),
        "body": comment.body,
        "createdAt": stamp(comment.created),
        "author": actor(comment.author),
        "viewerDidAuthor": comment.author == request.token.login,
    }


def edits(thing):
    """Newest first. Text that a test has set directly counts as a maintainer's edit."""
    is_recorded = thing.edits and thing.edits[-1][1] == thing.body
    last = thing.edits[-1][2] if thing.edits else thing.created
    found = thing.edits + ([] if is_recorded else [(PERSON, thing.body, last)])
    return [
        {"editor": actor(who), "diff": body, "editedAt": stamp(time)}
        for who, body, time in reversed(found)
    ]


def _one(request, project, number):
    request.require("pull-requests: read")
    if number not in project.pulls:
        raise RefusalError(404, f"Could not resolve to a PullRequest with the number of {number}.")
    return pull_request(request, project, project.pulls[number])


def _many(request, project, **arguments):
    request.require("pull-requests: read")
    states, branch = arguments.pop("states"), arguments.pop("headRefName", None)
    order = arguments.pop("orderBy")
    pulls = [p for p in project.pulls.values() if p.state.upper() in states]
    base = arguments.pop("baseRefName", None)
    pulls = [p for p in pulls if branch in (None, p.branch) and base in (None, p.base)]
    if order["field"] == "UPDATED_AT":
        pulls.sort(key=lambda pull: pull.updated)
    pulls = pulls[::-1] if order["direction"] == "DESC" else pulls
    return connection(pulls, partial(pull_request, request, project), **arguments)


def pull_request(request, project, pull):
    merge_state = cache(
        lambda: project.merge_state(pull) if project.knows_mergeability else "UNKNOWN"
    )
    mergeable = {"DIRTY": "CONFLICTING", "UNKNOWN": "UNKNOWN"}
    return {
        "__typename": "PullRequest",
        "id": f"PR_{project.name}#{pull.number}",
        "number": pull.number,
        "url": f"{project.url}/pull/{pull.number}",
        "state": pull.state.upper(),
        "title": pull.title,
        "body": pull.body,
        "isDraft": pull.draft,
        "updatedAt": stamp(pull.updated),
        "mergedAt": stamp(pull.merged_at),
        "closedAt": stamp(pull.closed_at),
        "mergedBy": pull.merged_by and actor(pull.merged_by),
        "mergeCommit": pull.merge_commit and {"oid": pull.merge_commit},
        "headRefName": pull.branch,
        "headRefOid": pull.head,
        "baseRefName": pull.base,
        "isCrossRepository": pull.from_fork,
        "viewerDidAuthor": pull.author == request.token.login,
        "author": actor(pull.author),
        "milestone": pull.milestone and {"number": pull.milestone},
        "labels": partial(connection, pull.labels, lambda name: {"name": name}),
        "comments": partial(connection, pull.comments, partial(comment, request)),
        "timelineItems": partial(_timeline, pull),
        "reviewRequests": partial(
            connection, pull.reviewers, lambda n: {"requestedReviewer": actor(n)}
        ),
        "latestOpinionatedReviews": partial(
            connection, [{"author": actor(n), "state": state} for n, state in pull.reviews.items()]
        ),
        "reviewDecision": project.review_decision(pull),
        "mergeStateStatus": merge_state,
        "mergeable": lambda: mergeable.get(merge_state(), "MERGEABLE"),
        "isMergeQueueEnabled": project.protection[pull.base].queue,
        "isInMergeQueue": pull.queued,
        "potentialMergeCommit": pull.test_merge and commit(request, project, pull.test_merge),
        "baseRef": partial(_ref, request, project, pull.base),
        "commits": lambda **page: connection(
            project.commits(pull), lambda sha: {"commit": commit(request, project, sha)}, **page
        ),
    }


def _timeline(pull, **arguments):
    kinds = arguments.pop("itemTypes")
    events = [
        {
            "__typename": event.kind,
            "createdAt": stamp(event.created),
            "actor": actor(event.actor),
            "label": {"name": event.label},
        }
        for event in pull.events
        if re.sub(r"\B([A-Z])", r"_\1", event.kind).upper() in kinds
    ]
    return connection(events, **arguments)


def _ref(request, project, branch):
    rules = project.protection[branch]
    classic = {"requiredStatusCheckContexts": rules.checks} if rules.checks else None
    checks = [{"context": c if isinstance(c, str) else c[0]} for c in rules.ruleset_checks]
    parameters = {"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": checks}
    return {
        "target": lambda: commit(request, project, project.heads[branch]),
        "refUpdateRule": classic,
        "branchProtectionRule": lambda: request.require("administration: read") or classic,
        "rules": partial(connection, [{"parameters": parameters}] if checks else []),
    }


def commit(request, project, sha):
    def suites(**page):
        request.require("checks: read")
        pushed = project.ci.pushed.get(sha, request.hub.now())
        # An installed App's suite, which stays queued for ever.
        found = [("idle-app", "queued", pushed, [])]
        found += [(s.app, s.result, s.updated, s.jobs) for s in project.ci.on(sha)]
        nodes = [
            {key: value and value.upper() for key, value in status_and_conclusion(result).items()}
            | {"createdAt": stamp(pushed), "updatedAt": stamp(updated)}
            | {"checkRuns": partial(connection, jobs, check_run), "app": {"slug": app}}
            for app, result, updated, jobs in found
        ]
        return connection(nodes, **page)

    def check_run(job):
        return {"annotations": partial(connection, [{"message": m} for _, m in job.annotations])}

    def counts(results):
        return [
            {"state": state.upper(), "count": n} for state, n in sorted(Counter(results).items())
        ]

    def rollup():
        request.require("checks: read")
        if not (results := {result for _, result in project.ci.results(sha)}):
            return None
        jobs = counts(job.result for suite in project.ci.on(sha) for job in suite.jobs)
        statuses = counts(each.state for each in project.ci.statuses if each.sha == sha)
        contexts = {"checkRunCountsByState": jobs, "statusContextCountsByState": statuses}
        state = (
            "FAILURE"
            if "failure" in results
            else "SUCCESS"
            if results == {"success"}
            else "PENDING"
        )
        return {"state": state, "contexts": lambda first: contexts}

    def date():
        env = {"TZ": "UTC"}
        form = "--date=format-local:%Y-%m-%dT%H:%M:%SZ"
        return project.git("log", "-1", "--format=%cd", form, sha, env=env)

    return {
        "__typename": "Commit",
        "oid": sha,
        "committedDate": date,
        "checkSuites": suites,
        "statusCheckRollup": rollup,
    }
