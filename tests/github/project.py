"""One repository, and what people and the API do to it."""

from collections import defaultdict
from itertools import count

from tests.github.bare import Bare
from tests.github.ci import CI
from tests.github.model import ACTIONS_BOT, PERSON, Comment, Event, Protection, Pull
from tests.github.web import RefusalError, invalid

MAX_BODY = 65_536


class Project(Bare):
    def __init__(self, hub, name, default, source):
        super().__init__(hub.folder / f"{name}.git", default, source)
        self.hub, self.name, self.default = hub, name, default
        self.id = next(hub.ids)
        self.url, self.api = f"{hub.url}/{name}", f"{hub.api}/repos/{name}"
        self.numbers = count(1)
        self.pulls, self.issues = {}, {}  # by number; both have `comments` and `labels`
        self.ci = CI(hub)
        self.protection = defaultdict(Protection)  # by branch
        self.collaborators = {PERSON: "admin"}
        self.merge_methods = {"merge", "squash", "rebase"}
        self.signed = set()  # commits that GitHub made and signed
        self.releases = {}  # notes by tag, oldest first
        self.archived = self.fork = False
        self.has_issues = True
        self.workflow_state = "active"
        self.has_drafts = True
        self.has_rulesets = True
        self.actions_may_open_pulls = True
        self.knows_mergeability = True  # GitHub works it out lazily

    def set_branch(self, branch, commit):
        """Create, move or (with None) delete a branch. Its pull requests follow."""
        ref, before = f"refs/heads/{branch}", None if commit else self.heads.get(branch)
        self.git("update-ref", *((ref, commit) if commit else ("-d", ref)))
        for pull in self.pulls.values():
            if not commit and (pull.branch, pull.head) == (branch, before) and not pull.from_fork:
                pull.events.append(Event("HeadRefDeletedEvent", PERSON, self.hub.now()))
            if pull.state == "open" and pull.branch == branch and not pull.from_fork:
                if commit:
                    self._set_head(pull, commit)
                if not commit or not self.commits(pull):
                    self.close(pull)

    def commit(self, branch, files, message="Change files", who=PERSON, start=None):
        """A new branch starts from `start`, or from the default branch."""
        heads = self.heads
        parent = heads.get(branch) or heads.get(start or self.default)
        self.set_branch(branch, commit := self.commit_files(parent, files, message, who))
        return commit

    def thread(self, number):
        if not (found := self.pulls.get(int(number)) or self.issues.get(int(number))):
            raise RefusalError(404, "Not Found")
        return found

    def open_pull(self, branch, base=None, title="A change", body="", who=PERSON, **fields):
        """With `from_fork=True` the branch leaves this repository, and only refs/pull stays."""
        base, heads = base or self.default, self.heads
        if who == ACTIONS_BOT and not self.actions_may_open_pulls:
            raise RefusalError(
                403, "GitHub Actions is not permitted to create or approve pull requests."
            )
        for field, name in (("head", branch), ("base", base)):
            if name not in heads:
                raise invalid(field=field, resource="PullRequest")
        check_text(title, body)
        same = [p for p in self.pulls.values() if (p.branch, p.base) == (branch, base)]
        if any(p.state == "open" and not p.from_fork for p in same):
            raise invalid(f"A pull request already exists for {self.name.split('/')[0]}:{branch}.")
        if fields.get("draft") and not self.has_drafts:
            raise invalid("Draft pull requests are not supported in this repository.")
        now = self.hub.now()
        pull = Pull(0, title, body, who, branch, base, heads[branch], now, now, **fields)
        if not self.commits(pull):
            raise invalid(f"No commits between {base} and {branch}")
        pull.number = next(self.numbers)
        self.pulls[pull.number] = pull
        self._set_head(pull, pull.head)
        if pull.from_fork:
            self.git("update-ref", "-d", f"refs/heads/{branch}")
        return pull

    def close(self, pull):
        pull.state, pull.closed_at = "closed", self.hub.now()
        self.event(pull, "ClosedEvent")

    def edit(self, thing, body, who=PERSON):
        """Of a pull request, an issue or a comment."""
        check_text("", body)
        if body != thing.body:
            thing.edits.append((who, body, self.hub.now()))
            thing.body = body

    def update_branch(self, pull, method="merge"):
        """GitHub's "Update branch" button."""
        base = self.heads[pull.base]
        if method == "merge":
            message = f"Merge branch '{pull.base}' into {pull.branch}\n"
            head = self.commit_tree(self.merged_tree(base, pull.head), [pull.head, base], message)
        else:
            head = base
            for commit in self.commits(pull):
                head = self.replay(commit, head)
        self.set_branch(pull.branch, head)

    def comment(self, thread, body, who=PERSON):
        check_text("", body)
        thread.updated = self.hub.now()
        thread.comments.append(Comment(next(self.hub.ids), who, body, thread.updated))
        return thread.comments[-1]

    def label(self, thread, name, who=PERSON):
        if len(name) > 50:
            raise invalid(field="name", resource="Label")
        if name.lower() not in map(str.lower, thread.labels):
            thread.labels.append(name)
            self.event(thread, "LabeledEvent", who, name)

    def set_draft(self, pull, draft, who=PERSON):
        pull.draft = draft
        self.event(pull, "ConvertToDraftEvent" if draft else "ReadyForReviewEvent", who)

    def event(self, thread, kind, who=PERSON, label=""):
        thread.updated = self.hub.now()
        thread.events.append(Event(kind, who, thread.updated, label))

    def commits(self, pull):
        base = pull.base_at_merge or f"refs/heads/{pull.base}"
        return self.git("rev-list", "--reverse", "--topo-order", f"{base}..{pull.head}").split()

    def files(self, pull):
        """Git's status letter by path."""
        span = f"{pull.base_at_merge or 'refs/heads/' + pull.base}...{pull.head}"
        words = self.git("diff", "--name-status", "--no-renames", "-z", span).split("\0")
        return dict(zip(words[1::2], words[::2], strict=False))

    def review_decision(self, pull):
        if not (needed := self.protection[pull.base].reviews):
            return None
        states = list(pull.reviews.values())
        enough = "APPROVED" if states.count("APPROVED") >= needed else "REVIEW_REQUIRED"
        return "CHANGES_REQUESTED" if "CHANGES_REQUESTED" in states else enough

    def merge_state(self, pull):
        if pull.state != "open":
            return "UNKNOWN"
        if not self.merged_tree(f"refs/heads/{pull.base}", pull.head):
            return "DIRTY"
        rules, results = self.protection[pull.base], self.ci.results(pull.head)
        required = rules.checks + [c if isinstance(c, str) else c[0] for c in rules.ruleset_checks]
        good = {name for name, result in results if result in ("success", "skipped", "neutral")}
        if pull.draft:
            return "DRAFT"
        if rules.up_to_date and self.git("rev-list", f"{pull.head}..refs/heads/{pull.base}"):
            return "BEHIND"
        if self.review_decision(pull) not in (None, "APPROVED") or not good >= set(required):
            return "BLOCKED"
        return "CLEAN" if good >= {name for name, _ in results} else "UNSTABLE"

    def merge(self, pull, method="squash", who=PERSON):
        """As an admin would: protection is the route's business."""
        base = self.heads[pull.base]
        if not (tree := self.merged_tree(base, pull.head)):
            raise RefusalError(405, "Pull Request is not mergeable")
        if method == "merge":
            message = f"Merge pull request #{pull.number} from {pull.branch}\n\n{pull.title}\n"
            commit = self.commit_tree(tree, [base, pull.head], message)
        elif method == "squash":
            commit = self.commit_tree(
                tree, [base], f"{pull.title} (#{pull.number})\n", who=pull.author
            )
        else:
            commit = base
            for each in self.git(
                "rev-list", "--reverse", "--no-merges", f"{base}..{pull.head}"
            ).split():
                commit = self.replay(each, commit)
        pull.state, pull.queued, pull.merge_commit, pull.base_at_merge = (
            "merged",
            False,
            commit,
            base,
        )
        pull.merged_at = pull.closed_at = pull.updated = self.hub.now()
        pull.merged_by = who
        self.set_branch(pull.base, commit)
        return commit

    def _set_head(self, pull, commit):
        pull.head, pull.updated = commit, self.hub.now()
        self.git("update-ref", f"refs/pull/{pull.number}/head", commit)
        self.ci.pushed.setdefault(commit, pull.updated)


def check_text(title, body):
    if len(body or "") > MAX_BODY:
        raise invalid(f"body is too long (maximum is {MAX_BODY} characters)", field="body")
    if len(title or "") > 256:
        raise invalid("title is too long (maximum is 256 characters)", field="title")
