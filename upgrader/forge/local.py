"""A forge that keeps nothing: the branches stay in the repository, and the text is printed."""

from collections.abc import Iterable
from dataclasses import dataclass

from upgrader.forge.model import Comment, PullRequest, Routing
from upgrader.git.repository import Identity, Repository


@dataclass(frozen=True)
class LocalForge:
    repository: Repository
    url: str = ""
    lately_closed: None = None

    def identity(self) -> Identity:
        return self.repository.configured_identity()

    def pulls_from(self, branches: Iterable[str]) -> list[PullRequest]:
        return []

    def open_pull(self, pull: PullRequest) -> PullRequest:
        return pull

    def edit_pull(self, pull: PullRequest) -> None:
        pass

    def set_draft(self, pull: PullRequest, draft: bool) -> None:
        pass

    def route(self, pull: PullRequest, routing: Routing) -> list[str]:
        return []

    def add_comment(self, number: int, body: str) -> tuple[Comment, ...]:
        return ()

    def edit_comment(self, number: int, comment: Comment, body: str) -> None:
        pass

    def delete_comment(self, number: int, comment: Comment) -> None:
        pass
