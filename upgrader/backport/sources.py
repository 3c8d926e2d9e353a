"""Which commits make up a pull request, however it was merged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from upgrader.backport.model import Work
from upgrader.bot.commits import with_trailer
from upgrader.bot.context import Bot
from upgrader.bot.pulls import state_of
from upgrader.errors import UpgraderError
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.git.pick import pick
from upgrader.git.repository import Commit
from upgrader.rulebook.rule import Rule

_MOST_LISTED = 250  # commits of one pull request, by GitHub


def rule_of(bot: Bot, pull: PullRequest) -> Rule | None:
    state = state_of(pull)
    return bot.rulebook.from_data(state["id"], state["rule"]) if state.get("rule") else None


def pull_work(bot: Bot, forge: GitHubForge, pull: PullRequest) -> Work:
    """Answers that were recorded in the rule's file stay behind: they come along in `rule`."""
    work = _pull_work(bot, forge, pull)
    if not (path := state_of(pull).get("file")):
        return work
    repository = bot.branches.repository

    def without_rule(commit: Commit) -> Commit:
        before = bot.files(commit.parents[0], [path]).get(path)
        if before == bot.files(commit.tree, [path]).get(path):
            return commit
        stand_in = repository.write_commit(commit.tree, [], "stand-in")
        return replace(commit, tree=repository.write_tree(stand_in, {path: before}))

    commits = [
        commit
        for commit in map(without_rule, work.commits)
        if commit.tree != repository.read_commit(commit.parents[0]).tree
    ]
    return replace(work, commits=tuple(commits) or work.commits, whole=without_rule(work.whole))


def _pull_work(bot: Bot, forge: GitHubForge, pull: PullRequest) -> Work:
    listed = forge.commits(pull)
    landed = [pull.merge_commit] if pull.state == "merged" else []
    bot.branches.fetch([*listed, *landed])
    commits = [*map(bot.branches.repository.read_commit, listed)]
    last = bot.branches.repository.read_commit(landed[0]) if landed else _as_if_merged(commits)
    if len(last.parents) > 1:
        return replace(
            _merged(bot, last, commits, pull.title),
            name=f"#{pull.number}",
            rule=rule_of(bot, pull),
            pull=pull,
        )
    if len(listed) >= _MOST_LISTED:
        raise UpgraderError(
            f"GitHub lists only {_MOST_LISTED} of its commits, so a squash cannot be told from a "
            "rebase. Name the commits: upgrader backport --commit SHA --to BRANCH."
        )
    commits = _rebased(bot, last, commits) or [last]
    whole = _as_one(replace(last, parents=commits[0].parents), commits, pull.title)
    return Work(f"#{pull.number}", pull.title, tuple(commits), whole, rule_of(bot, pull), pull)


def commit_work(bot: Bot, name: str) -> Work:
    """A commit of the repository here."""
    repository = bot.branches.repository
    found = repository.attempt("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if found.status:
        raise UpgraderError(f"'{name}' is no commit here. Check the name, or fetch it.")
    commit = repository.read_commit(found.out.decode().strip())
    if not commit.parents or repository.attempt("cat-file", "-e", commit.parents[0]).status:
        advice = "Run 'git fetch --deepen=1'." if commit.parents else "Name a later commit."
        raise UpgraderError(f"{name} has no parent here, so its change is unknown. {advice}")
    title = commit.message.partition("\n")[0]
    if len(commit.parents) == 1:
        return Work(commit.sha[:7], title, (commit,), commit)
    side = (*commit.parents[1:], f"^{commit.parents[0]}")
    listed = repository.attempt("rev-list", "--reverse", "--topo-order", *side).out.split()
    return _merged(bot, commit, [repository.read_commit(sha.decode()) for sha in listed], title)


def _as_if_merged(commits: Sequence[Commit]) -> Commit:
    """An open pull request's head, against the base as it last saw it."""
    own = {commit.sha for commit in commits}
    bases = [parent for commit in commits for parent in commit.parents if parent not in own]
    return replace(commits[-1], parents=(bases[-1], commits[-1].sha))


def _merged(bot: Bot, merge: Commit, commits: Sequence[Commit], title: str) -> Work:
    """The commits behind a merge commit, unless they lack something that merging brought."""
    repository = bot.branches.repository
    plain = [commit for commit in commits if len(commit.parents) == 1]
    whole, head = _as_one(merge, plain, title), merge.parents[0]
    for commit in plain:
        if repository.attempt("cat-file", "-e", commit.parents[0]).status:
            break  # the edge of a shallow clone
        head = repository.write_commit(pick(repository, commit, head).tree, [], "step")
    complete = plain and repository.read_commit(head).tree == merge.tree
    return Work(merge.sha[:7], title, tuple(plain) if complete else (whole,), whole)


def _rebased(bot: Bot, last: Commit, originals: Sequence[Commit]) -> list[Commit]:
    """A rebase keeps each commit's author, date and message; a squash does not."""
    unseen = Counter((commit.author, commit.message.strip()) for commit in originals)
    bot.branches.fetch([last.sha], len(originals) + 2)
    commits, commit = [], last
    while len(commit.parents) == 1 and unseen[key := (commit.author, commit.message.strip())]:
        unseen[key] -= 1
        commits.append(commit)
        commit = bot.branches.repository.read_commit(commit.parents[0])
    return commits[::-1]


def _as_one(last: Commit, commits: Sequence[Commit], title: str) -> Commit:
    """Keeps the credit of every author, and the id of every commit."""
    if not commits or list(commits) == [last]:
        return last
    author, message = commits[0].author, title
    for other in dict.fromkeys(str(commit.author) for commit in commits):
        if other != str(author):
            message = with_trailer(message, f"Co-authored-by: {other}")
    for commit in commits:
        if commit.sha != last.sha:
            message = with_trailer(message, f"(cherry picked from commit {commit.sha})")
    return replace(last, author=author, message=message)
