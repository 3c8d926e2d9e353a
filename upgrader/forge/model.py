"""What the bot knows about pull requests, and what it may ask of a forge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from upgrader.errors import UpgraderError
from upgrader.git.repository import Identity

MAX_BODY = 65_536
MAX_TITLE = 256


class RefusedError(UpgraderError):
    """The forge understood the request and said no, so repeating it will not help."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class RateLimitedError(UpgraderError):
    """Nothing more can be done in this run, and more requests could get the token banned."""


class UnansweredError(UpgraderError):
    """A request kept failing or timing out, or was too costly. A smaller one may be answered."""


@dataclass(frozen=True)
class Comment:
    id: int
    body: str
    author: str
    mine: bool
    created_at: datetime
    node_id: str = ""


@dataclass(frozen=True)
class PullRequest:
    number: int  # 0 for one that exists only as printed text
    title: str
    body: str
    branch: str
    base: str
    head: str  # a commit
    state: str = "open"  # or `closed` or `merged`
    url: str = ""
    node_id: str = ""
    author: str = ""
    mine: bool = True  # opened by the bot, from a branch of this repository
    from_fork: bool = False
    draft: bool = False
    draft_chosen: bool = False  # a person marked it as ready or as a draft
    labels: tuple[str, ...] = ()
    labelled_at: Mapping[str, datetime] = field(default_factory=dict)
    reviewers: tuple[str, ...] = ()  # people who were asked for a review or gave one
    milestone: int | None = None
    comments: tuple[Comment, ...] = ()  # oldest first
    merged_at: datetime | None = None
    merge_commit: str = ""  # the merge commit, the squash, or the last rebased commit
    merged_by: str = ""
    # These are not known for `recent_pulls`.
    commits: tuple[str, ...] = ()  # those that the base lacks; empty if there are too many
    closed_at: datetime | None = None
    branch_deleted: bool = False  # at some time; a person may have restored it since
    closed_by_deletion: bool = False  # nobody closed it: GitHub did, as its branch was deleted
    # The rest is known only for the open ones of `pulls_from`, and from `pull`.
    conflicting: bool = False
    merge_state: str = "unknown"  # GitHub's word: clean, blocked, behind, ...
    review: str = ""  # approved, changes_requested or review_required
    queue: str = ""  # `required` if the base has a merge queue, then `queued` or `removed`
    pushed_at: datetime | None = None
    test_merge: str = ""  # GitHub's trial merge commit, if anything reported on it
    activity: str = ""  # changes whenever the checks may have; empty if that cannot be seen
    base_activity: str = ""  # the same for the base's newest commit

    @property
    def must_catch_up(self) -> bool:
        """The base has moved, and takes only branches that are up to date."""
        return self.merge_state == "behind" and self.queue != "queued"


@dataclass(frozen=True)
class Routing:
    """Who and what a new pull request is given."""

    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    milestone: int | None = None


class Forge(Protocol):
    @property
    def url(self) -> str:
        """The repository's page; empty if it has none."""

    @property
    def lately_closed(self) -> list[PullRequest] | None:
        """Anyone's closed pull requests that changed last. None until `pulls_from` was asked."""

    def identity(self) -> Identity: ...

    def pulls_from(self, branches: Iterable[str]) -> list[PullRequest]:
        """Anyone's pull requests from these branches, in any state, newest first."""

    def open_pull(self, pull: PullRequest) -> PullRequest:
        """Open it, or return the one that is open from that branch already."""

    def edit_pull(self, pull: PullRequest) -> None:
        """Write its title and body, and close it if its state says so, all at once."""

    def set_draft(self, pull: PullRequest, draft: bool) -> None: ...

    def route(self, pull: PullRequest, routing: Routing) -> list[str]:
        """Returns what the forge refused, as sentences."""

    def add_comment(self, number: int, body: str) -> tuple[Comment, ...]:
        """Returns all the comments that are there afterwards."""

    def edit_comment(self, number: int, comment: Comment, body: str) -> None: ...

    def delete_comment(self, number: int, comment: Comment) -> None: ...
