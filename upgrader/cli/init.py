"""`upgrader init`: write the workflows, settings and starter rules."""

import json
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from upgrader.bot.workflows import is_workflow
from upgrader.check.inventory import Standing, take_inventory
from upgrader.cli import options
from upgrader.cli.lookups import with_action_tags
from upgrader.errors import UpgraderError
from upgrader.forge.address import origin_of, repository_at
from upgrader.git.tree import FolderTree, git_output, open_tree
from upgrader.git.worktree import Write, refuse_symlinks, write_all
from upgrader.host import Host, find_host
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.report.console import print_json, print_text
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.settings import load_settings
from upgrader.setup.starter import (
    INACTIVE,
    PLACEHOLDER,
    SETUP_PYTHON_ADVICE,
    Action,
    Starter,
    starters,
)

_ACTION = re.compile(r"([\w-]+/[\w.-]+)@(\w[\w./-]*)", re.ASCII)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--action",
        metavar="OWNER/REPO@REF",
        help="where upgrader's Action lives (default: where this copy was installed from)",
    )
    options.add_common(parser)
    options.add_dry_run(parser)


def run(args: Namespace) -> int:
    tree = open_tree(args.folder)
    if not isinstance(tree, FolderTree):
        raise UpgraderError(f"'{args.folder}' is a bare repository. Run this in a checkout.")
    action = _action(args.action, find_host())
    project = Project(tree, Rulebook(tree))
    work = partial(take_inventory, Index(project))
    stocks = with_action_tags(work, load_settings(tree), args.offline)
    files = starters(project, stocks, action, _default_branch(tree.root), tree.root.name)
    new = [file for file in files if not _exists(tree.root / file.path)]
    refuse_symlinks(tree.root, (file.path for file in files))
    if not args.dry_run:
        write_all(tree.root, [Write(file.path, None, file.text.encode()) for file in new])
    if args.format == "json":
        listed = [{"path": f.path, "new": f in new, "text": f.text} for f in files]
        print_json({"files": listed, "dry_run": args.dry_run})
        return 0
    due = (
        use for s in stocks if s.suggestion for use in s.uses if use.standing != Standing.CURRENT
    )
    in_workflows = any(is_workflow(mention.path) for use in due for mention in use.mentions)
    print_text(_listing(files, new, args.dry_run))
    if new and not args.dry_run:
        steps = enumerate(_next_steps(new, action, in_workflows), 1)
        print_text(["\nNext:", *(f"  {number}. {step}" for number, step in steps)])
    return 0


def _action(given: str | None, host: Host) -> Action:
    if given is None:
        return _installed_from(host)
    if not (found := _ACTION.fullmatch(given)):
        raise UpgraderError(f"'{given}' is no Action's address. Write it as OWNER/REPO@REF.")
    if PLACEHOLDER.fullmatch(given):
        raise UpgraderError(
            f"'{given}' is a placeholder. In OWNER/REPO@REF, put the repository on {host.name} "
            "that holds upgrader, and one of its commits or tags."
        )
    return Action(found[1], found[2], host)


def _installed_from(host: Host) -> Action:
    """pip records a git or folder source. A clone counts if GitHub has the commit that it is at."""
    records = (
        each.read_text("direct_url.json") for each in metadata.distributions(name="upgrader")
    )
    record = json.loads(next(filter(None, records), "{}"))
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:") and "archive_info" not in record:
        clone = Path(url2pathname(urlsplit(url).path))
        commit = commit or _git(clone, "rev-parse", "HEAD")
        is_pushed = _git(clone, "for-each-ref", "--contains", commit, "refs/remotes/origin")
        url = origin_of(clone) if is_pushed else ""
    if commit and (repository := repository_at(host, url)):
        return Action(repository, commit, host)
    raise UpgraderError(
        f"this copy of upgrader did not come from a commit on {host.name}, so the Action's "
        "address is unknown. Give it with --action OWNER/REPO@REF."
    )


def _default_branch(root: Path) -> str:
    if head := _git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return head.removeprefix("refs/remotes/origin/")
    usual = (name for name in ("main", "master") if _git(root, "branch", "--list", name))
    return next(usual, None) or _git(root, "branch", "--show-current") or "main"


def _git(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git_output(folder, *arguments) or b"").strip()


def _exists(file: Path) -> bool:
    """Also under its other extension, or after the user has activated it."""
    active = file.with_name(file.name.removesuffix(INACTIVE))
    return any(map(os.path.lexists, (file, active, active.with_suffix(".yaml"))))


def _listing(files: list[Starter], new: list[Starter], dry_run: bool) -> Iterator[str]:
    width = max(len(file.path) for file in files)
    for file in files:
        if file in new:
            yield f"{'would write' if dry_run else 'wrote'} {file.path:<{width}}  {file.purpose}"
        else:
            yield f"kept  {file.path}, which exists"


def _next_steps(new: list[Starter], action: Action, in_workflows: bool) -> Iterator[str]:
    rules = [file.path for file in new if file.path.startswith(RULES_FOLDER)]
    if any(path.endswith(".yml") for path in rules):
        yield "See what the rules would change: upgrader plan"
    if any(path.endswith(INACTIVE) for path in rules):
        yield f"To start a rule that ends in {INACTIVE}, take that off its name."
    if in_workflows:
        yield (
            "Some upgrades edit workflows, which GITHUB_TOKEN may not do. Store a GitHub App\n"
            "     (variable UPGRADER_APP_ID, secret UPGRADER_APP_PRIVATE_KEY) or a token with\n"
            "     'Workflows: write' (secret UPGRADER_TOKEN)."
        )
    else:
        yield "Under Settings > Actions > General, allow GitHub Actions to create pull requests."
    if action.host.is_enterprise_server:
        yield "Enterprise Server has no hosted runners. Fit 'runs-on: self-hosted' to yours."
        yield SETUP_PYTHON_ADVICE
    if not re.fullmatch("[0-9a-f]{40}", action.ref):
        yield f"'{action.ref}' can be moved. To pin the Action, put its commit in the workflows."
    yield "Commit the files to the default branch, then run: upgrader doctor"
