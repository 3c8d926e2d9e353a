"""Everything that one run on one repository works with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from upgrader.check.model import Finding
from upgrader.errors import UpgraderError
from upgrader.forge.model import Forge, PullRequest
from upgrader.git.branches import Branches
from upgrader.git.repository import Identity
from upgrader.git.tree import Tree, Unreadable
from upgrader.index.project import Project
from upgrader.plan.model import FileChange, Plan
from upgrader.report.markdown import Templates
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import SETTINGS_PATHS, Settings, load_settings
from upgrader.syntax.kinds import kind_of

PREFIX = "upgrader/"

Planner = Callable[[Sequence[Rule], Project, Settings], list[Plan]]
# As `check --since --fix`: from a tree and an earlier one to the findings, and their sure edits.
Checker = Callable[[Tree, Tree, Rulebook, Settings], tuple[list[Finding], list[FileChange]]]


@dataclass
class Bot:
    forge: Forge
    branches: Branches
    home: Tree  # holds the rules, settings and templates
    planner: Planner
    checker: Checker
    dry_run: bool = False
    warnings: list[str] = field(default_factory=list)  # what went wrong without stopping a job
    _pulls: dict[str, list[PullRequest]] = field(default_factory=dict)
    _projects: dict[str, Project] = field(default_factory=dict)
    _files: dict[str, dict[str, bytes | Unreadable]] = field(default_factory=dict)  # by commit

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.home)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.home, self.settings.templates)

    @cached_property
    def identity(self) -> Identity:
        author = self.settings.commit.author
        return Identity(*author) if author else self.forge.identity()

    @property
    def own_branches(self) -> list[str]:
        return [name for name in {**self.branches.heads, **self._pulls} if name.startswith(PREFIX)]

    def tip(self, branch: str) -> str:
        """The branch's commit, fetched."""
        if branch not in self.branches.heads:
            raise UpgraderError(f"there is no branch '{branch}'. Create it, or correct the name.")
        self.branches.fetch([self.branches.heads[branch]])
        return self.branches.heads[branch]

    def fetch_files(self, *, has_other_rules: bool) -> None:
        """Fetch the rules, settings and build files at once; each reader would fetch its own."""
        own = [p for p in self.home.paths if p.startswith(RULES_FOLDER) or p in SETTINGS_PATHS]
        if self.forge.url and (own or has_other_rules):
            building = (path for path in self.home.paths if (kind := kind_of(path)) and kind.builds)
            self.home.read([*own, *building])

    def project(self, commit: str) -> Project:
        if commit not in self._projects:
            self._projects[commit] = Project(self.branches.tree(commit), self.rulebook)
        return self._projects[commit]

    def files(self, commit: str, paths: Iterable[str]) -> dict[str, bytes]:
        """Those of the files that the commit has, and that can be read."""
        tree, known = self.project(commit).tree, self._files.setdefault(commit, {})
        wanted = [path for path in paths if path in tree.paths]
        known |= tree.read([path for path in wanted if path not in known])
        return {path: data for path in wanted if isinstance(data := known.get(path), bytes)}

    def plan(self, rule: Rule, commit: str) -> Plan:
        return self.planner([rule], self.project(commit), self.settings)[0]

    def check(self, commit: str, since: str) -> tuple[list[Finding], list[FileChange]]:
        after, before = self.branches.tree(commit), self.branches.tree(since)
        return self.checker(after, before, self.rulebook, self.settings)

    def move(self, branch: str, commit: str | None) -> None:
        if (clash := PREFIX.rstrip("/")) in self.branches.heads:
            raise UpgraderError(f"git cannot make {branch} beside a branch '{clash}'. Rename that.")
        if not self.dry_run:
            self.branches.move(branch, commit)

    def pulls(self, branches: Iterable[str]) -> list[PullRequest]:
        """This repository's pull requests from these branches, newest first for each.

        Branches not seen before are asked for together, so name them all early.
        """
        names = list(dict.fromkeys(branches))
        if unseen := [name for name in names if name not in self._pulls]:
            found = [pull for pull in self.forge.pulls_from(unseen) if not pull.from_fork]
            self._pulls |= {name: [p for p in found if p.branch == name] for name in unseen}
        return [pull for name in names for pull in self._pulls[name]]

    def open_pull(self, branch: str) -> PullRequest | None:
        return next((pull for pull in self.pulls([branch]) if pull.state == "open"), None)

    def own_open_pulls(self) -> list[PullRequest]:
        return [
            pull for pull in self.pulls(self.own_branches) if pull.mine and pull.state == "open"
        ]

    @property
    def ended(self) -> list[PullRequest]:
        """The bot's closed and merged pull requests that are at hand."""
        known = {pull.number: pull for pull in self.pulls(self.own_branches)}
        if self.forge.lately_closed is None:
            self.forge.pulls_from([])
        found = {pull.number: pull for pull in self.forge.lately_closed or ()} | known
        own = (pull for pull in found.values() if pull.mine and pull.branch.startswith(PREFIX))
        return [pull for pull in own if pull.state != "open"]

    def current(self, pull: PullRequest) -> PullRequest:
        """The pull request with what this run has written to it."""
        return next((p for p in self.pulls([pull.branch]) if p.number == pull.number), pull)

    def remember(self, pull: PullRequest) -> PullRequest:
        """Keep `pulls` true after a write."""
        others = [p for p in self.pulls([pull.branch]) if p.number != pull.number]
        self._pulls[pull.branch] = sorted([pull, *others], key=lambda p: -p.number)
        return pull
