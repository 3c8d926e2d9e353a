"""The doctor's look at the token and at the repository's settings on GitHub."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.workflows import BOT_WORKFLOW, LINT_WORKFLOW
from upgrader.forge.access import CLASSIC, FINE_GRAINED, JOB_TOKEN, Access, examine, rule_types
from upgrader.forge.github import GitHubForge
from upgrader.git.remote import WORKFLOWS_ADVICE
from upgrader.plan.model import Plan
from upgrader.rulebook.settings import Settings
from upgrader.setup.doctor import Level, Remark, editing_workflows, read_workflow

_BRANCH = f"{PREFIX}doctor"
_IN_THE_WAY = ("creation", "update", "non_fast_forward", "pull_request", "required_status_checks")
_PULLS_SETTING = (
    "'Allow GitHub Actions to create and approve pull requests' under Settings > Actions > General"
)


def examine_github(
    bot: Bot, forge: GitHubForge, settings: Settings, plans: Sequence[Plan]
) -> Iterator[Remark]:
    tip = bot.tip(bot.branches.default)
    access = examine(forge, tip)
    yield Remark(Level.OK, "token", f"{access.kind}, acting as {access.login}.")
    # GitHub refuses a token without write access before git sends anything.
    push = ("push", "--dry-run", "--force", "origin", f"{tip}:refs/heads/{_BRANCH}")
    if bot.branches.repository.attempt(*push).status:
        yield Remark(Level.PROBLEM, "token", "it cannot push. Give it 'contents: write'.")
    for needs in access.unreadable:
        impossible = access.kind == FINE_GRAINED and needs == "checks: read"
        advice = "Only an App or a classic token can." if impossible else f"Give it '{needs}'."
        yield Remark(Level.WARNING, "token", f"it cannot see all CI results ({needs}). {advice}")
    yield from _write_permissions(access, settings)
    if editing := editing_workflows(plans):
        yield from _workflow_permission(access, ", ".join(editing))
    if teams := [name for name in settings.reviewers if "/" in name]:
        yield from _team_permission(access, ", ".join(teams))
    yield from _actions_settings(forge, access)
    bases = [
        *(settings.base_branches or [bot.branches.default]),
        *(target.branch for plan in plans for target in plan.rule.backport),
    ]
    rules = {branch: rule_types(forge, branch) for branch in dict.fromkeys([*bases, _BRANCH])}
    yield from _repository_settings(forge, access, settings, rules[_BRANCH])
    yield from _signatures(forge, access, settings, rules)
    if queued := [base for base in rules if "merge_queue" in rules[base]]:
        yield from _merge_queue(bot, ", ".join(queued))


def _write_permissions(access: Access, settings: Settings) -> Iterator[Remark]:
    needed = [
        "pull_requests",
        *["issues"] * settings.dashboard,
        *["actions"] * bool(settings.reruns),
    ]
    if access.kind == CLASSIC:  # the scope that lets it push covers these too
        return
    lacking = [name for name in needed if (access.permissions or {}).get(name) != "write"]
    names = ", ".join(f"'{name.replace('_', '-')}: write'" for name in lacking)
    if access.permissions is None:
        yield Remark(Level.UNKNOWN, "token", f"GitHub does not tell whether it has {names}.")
    elif lacking:
        text = f"the App lacks {names}. Add that, and have an admin accept it."
        yield Remark(Level.PROBLEM, "token", text)


def _workflow_permission(access: Access, rules: str) -> Iterator[Remark]:
    if access.kind == CLASSIC:
        allowed = "workflow" in access.scopes
    elif access.permissions is not None or access.kind == JOB_TOKEN:
        allowed = (access.permissions or {}).get("workflows") == "write"
    else:
        text = f"GitHub does not tell whether it has 'Workflows: write', which {rules} will need."
        yield Remark(Level.UNKNOWN, "token", text)
        return
    if not allowed:
        yield Remark(Level.PROBLEM, "token", f"workflows are edited by {rules}. {WORKFLOWS_ADVICE}")


def _team_permission(access: Access, teams: str) -> Iterator[Remark]:
    needs = f"asking {teams} for a review needs the organisation permission 'Members: read'"
    if access.kind == JOB_TOKEN:
        yield Remark(Level.PROBLEM, "token", f"{needs}, which GITHUB_TOKEN never has. Use an App.")
    elif access.permissions is not None:
        if "members" not in access.permissions:
            yield Remark(Level.PROBLEM, "token", f"{needs}. Add that, and have an admin accept it.")
    elif access.kind != CLASSIC:  # whose scope `repo` is enough
        yield Remark(Level.UNKNOWN, "token", f"{needs}. GitHub does not tell whether it has that.")


def _actions_settings(forge: GitHubForge, access: Access) -> Iterator[Remark]:
    certain = access.kind == JOB_TOKEN
    allowed = forge.peek("actions/permissions/workflow")
    if allowed is None and certain:
        yield Remark(Level.UNKNOWN, "repository", f"only an admin can see {_PULLS_SETTING}.")
    elif allowed and not allowed["can_approve_pull_request_reviews"]:
        text = f"GITHUB_TOKEN cannot open pull requests. Turn on {_PULLS_SETTING}, or use an App."
        yield Remark(Level.PROBLEM if certain else Level.WARNING, "repository", text)
    workflow = forge.peek(f"actions/workflows/{BOT_WORKFLOW.rpartition('/')[2]}")
    if workflow and workflow["state"].startswith("disabled"):
        text = f"its state on GitHub is {workflow['state']}. Enable it on the Actions tab."
        yield Remark(Level.PROBLEM, "workflow", text)


def _repository_settings(
    forge: GitHubForge, access: Access, settings: Settings, rules: set[str]
) -> Iterator[Remark]:
    facts, method = access.repository, settings.merge_method
    if facts["archived"]:
        yield Remark(Level.PROBLEM, "repository", "it is archived. Unarchive it under Settings.")
    if facts["fork"]:
        text = "it is a fork, where schedules are off until you enable them on the Actions tab."
        yield Remark(Level.WARNING, "repository", text)
    if settings.dashboard and not facts["has_issues"]:
        text = "the dashboard needs issues. Turn them on under Settings > General."
        yield Remark(Level.WARNING, "repository", text)
    if settings.auto_merge and method and method not in forge.merge_methods():
        text = f"it does not allow the merge method {method}. Allow it, or change 'merge-method'."
        yield Remark(Level.PROBLEM, "repository", text)
    if blocking := [name for name in _IN_THE_WAY if name in rules]:
        text = (
            f"a ruleset restricts {PREFIX}* ({', '.join(blocking)}). "
            f"Exclude {PREFIX}** from it, unless the bot may bypass it."
        )
        yield Remark(Level.WARNING, "repository", text)


def _signatures(
    forge: GitHubForge, access: Access, settings: Settings, rules: dict[str, set[str]]
) -> Iterator[Remark]:
    """A base that requires signed commits takes no pull request with unsigned ones."""

    def requires_them(branch: str) -> bool:
        if "required_signatures" in rules[branch]:
            return True
        classic = forge.peek(f"branches/{quote(branch, safe='')}/protection/required_signatures")
        return bool(classic and classic["enabled"])  # only an admin's token is told

    strict = [f"{PREFIX}*" if b == _BRANCH else b for b in rules if requires_them(b)]
    if strict and not settings.commit.verified:
        text = (
            f"signed commits are required on {', '.join(strict)}. "
            "Set 'commit: {verified: true}', and use an App or GITHUB_TOKEN."
        )
        yield Remark(Level.PROBLEM, "repository", text)
    if settings.commit.verified and access.kind in (CLASSIC, FINE_GRAINED):
        text = "GitHub signs no commits for a personal token, despite 'verified: true'. Use an App."
        yield Remark(Level.PROBLEM, "token", text)


def _merge_queue(bot: Bot, bases: str) -> Iterator[Remark]:
    on = root.get("on") if (root := read_workflow(bot.home, LINT_WORKFLOW)) else None
    if on and not (on.get("merge_group") or any(item.text == "merge_group" for item in on.items)):
        text = (
            f"the merge queue of {bases} never starts {LINT_WORKFLOW}. "
            "Add 'merge_group:' under its 'on'."
        )
        yield Remark(Level.WARNING, "workflow", text)
