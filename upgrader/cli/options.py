"""Options that several commands share."""

from argparse import ArgumentParser
from pathlib import Path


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
        help="a file, a rule's id, or inline: cuda@12.4, actions/checkout@v2..v4 "
        "(default: all of the repository's rules)",
    )


def add_ref(parser: ArgumentParser) -> None:
    parser.add_argument("--ref", help="read this commit, not the working tree")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done; do nothing")
