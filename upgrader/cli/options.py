"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from upgrader.errors import UpgraderError
lazy from upgrader.rulebook.book import CARRY, is_inline
lazy from upgrader.rulebook.rule import Mode


def add_common(parser: ArgumentParser, *formats: str) -> None:
    parser.add_argument(
        "-C",
        dest="folder",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="a checkout, a bare repository or a plain folder (default: here)",
    )
    parser.add_argument("--offline", action="store_true", help="look nothing up; use bundled data")
    parser.add_argument("--format", choices=("text", "json", *formats), default="text")


def add_rules(parser: ArgumentParser) -> None:
    parser.add_argument(
        "rules",
        nargs="*",
        metavar="RULE",
        help="a rule's id or file, or an inline rule such as cuda@12.4 or actions/checkout@v2..v4 "
        "(default: all of the repository's rules)",
    )
    parser.add_argument(
        "--mode",
        type=str.lower,
        choices=[mode.value for mode in Mode],
        help="what an inline rule does, as in python@3.9 --mode drop (default: replace)",
    )
    parser.add_argument(
        "--carry",
        action="store_true",
        help="with inline rules, also upgrade what does not work with the new version",
    )


def apply_mode(args: Namespace) -> None:
    """Write `--mode` and `--carry` into each inline rule, so that its name says all about it."""
    if getattr(args, "carry", False):
        if not args.rules or not all(map(is_inline, args.rules)):
            raise UpgraderError(
                "--carry is for inline rules, as in 'cuda@13.0 --carry'. "
                "In a rule's file, write 'carry: true'."
            )
        args.rules = [rule.removesuffix(CARRY) + CARRY for rule in args.rules]
    if mode := getattr(args, "mode", None):
        if not args.rules or not all(map(is_inline, args.rules)):
            raise UpgraderError(
                f"--mode is for inline rules, as in 'python@3.9 --mode {mode}'. "
                f"In a rule's file, write 'mode: {mode}'."
            )
        args.rules = [f"{mode}:{rule}" for rule in args.rules]


def add_ref(parser: ArgumentParser) -> None:
    parser.add_argument("--ref", help="read this commit, not the working tree")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done; do nothing")
