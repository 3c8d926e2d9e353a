"""What the loopback GitHub remembers besides git."""

from dataclasses import dataclass, field
from datetime import datetime

ACTIONS_BOT = "github-actions[bot]"  # whom GITHUB_TOKEN acts as
PERSON = "maintainer"


def stamp(time):
    return time and time.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Token:
    value: str
    login: str
    permissions: dict  # exceptions to "write", by names like `pull_requests`
    expires: datetime | None = None
    scopes: str | None = None  # of a classic token

    @property
    def is_app(self):
        return self.login.endswith("[bot]")

    def allows(self, needs):
        name, level = needs.replace("-", "_").split(": ")
        usual = None if name == "administration" else "write"
        usual = None if (name, self.login) == ("workflows", ACTIONS_BOT) else usual
        return self.permissions.get(name, usual) in ("write", level)


@dataclass
class Comment:
    id: int
    author: str
    body: str
    created: datetime
    edits: list = field(default_factory=list)  # (editor, body, time), oldest first


@dataclass
class Event:
    kind: str  # GraphQL's name: LabeledEvent, ReadyForReviewEvent, ...
    actor: str
    created: datetime
    label: str = ""


@dataclass
class Pull:
    number: int
    title: str
    body: str
    author: str
    branch: str
    base: str
    head: str
    created: datetime
    updated: datetime
    state: str = "open"  # or closed or merged
    draft: bool = False
    from_fork: bool = False
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)
    reviews: dict = field(default_factory=dict)  # APPROVED or CHANGES_REQUESTED, by login
    milestone: int | None = None
    comments: list = field(default_factory=list)
    events: list = field(default_factory=list)
    edits: list = field(default_factory=list)
    closed_at: datetime | None = None
    merged_by: str | None = None
    queued: bool = False
    stalls_queue: bool = False  # it was queued without starting the queue's checks
    test_merge: str | None = None  # set it to report checks on GitHub's trial merge
    merged_at: datetime | None = None
    merge_commit: str | None = None
    base_at_merge: str | None = None


@dataclass
class Protection:
    checks: list = field(default_factory=list)  # classic protection: names
    ruleset_checks: list = field(default_factory=list)  # names, or (name, App id)
    merge_methods: list | None = None
    reviews: int = 0
    signatures: bool = False  # classic protection requires signed commits
    queue: bool = False
    up_to_date: bool = False  # branches must be up to date before they merge
    restrictions: list = field(default_factory=list)  # ruleset rules without parameters
