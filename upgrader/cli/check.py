"""`upgrader check`: find contradictions, and what a change left behind."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from upgrader.cli import options
from upgrader.cli.background import in_background
from upgrader.errors import UpgraderError
from upgrader.git.tree import (
    FolderTree,
    MemoryTree,
    Tree,
    commit_tree,
    git_output,
    open_tree,
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        metavar="REF",
        help="find what the change since the merge base with REF left behind",
    )
    parser.add_argument(
        "--fix", action="store_true", help="make the edits that upgrader is sure of"
    )
    options.add_common(parser, "github", "sarif")
    options.add_ref(parser)


def run(args: Namespace) -> int:
    opening = in_background(lambda: open_tree(args.folder, args.ref))
    merge_base = in_background(
        lambda: None if args.since is None else _merge_base(args.folder, args.since, args.ref)
    )
    # Imported here, so that it loads while git is at work.
    from upgrader.cli.checking import check_tree

    if not isinstance(tree := opening(), FolderTree) and args.fix:
        raise UpgraderError("--fix edits the working tree. Run it in a checkout, without --ref.")
    return check_tree(tree, merge_base(), args)


def _merge_base(folder: Path, since: str, ref: str | None) -> Tree:
    if base := git_output(folder, "merge-base", "--end-of-options", since, ref or "HEAD"):
        return commit_tree(folder, base.decode().strip())
    if git_output(folder, "rev-parse", "--git-dir") is None:
        raise UpgraderError(f"--since needs a git repository, and '{folder}' is in none.")
    if since == "HEAD" and ref is None:  # before the first commit, all is new
        return MemoryTree({})
    commit_tree(folder, since)  # says so if there is no such commit
    raise UpgraderError(
        f"'{since}' shares no history with {ref or 'HEAD'}. "
        "In a shallow clone, fetch more: 'git fetch --unshallow', or 'fetch-depth: 0'."
    )
