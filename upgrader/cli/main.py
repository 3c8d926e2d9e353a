"""Pick the command, and import nothing else until it is known."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
lazy import argparse
lazy import io
lazy import traceback

from upgrader import __version__
from upgrader.errors import UpgraderError, suggest
lazy from upgrader.cli.options import apply_mode
lazy from upgrader.report.console import print_problems

# Each names a module here with `configure(parser)` and `run(args) -> exit status`.
COMMANDS = {
    "scan": "list pinned versions: what is retired, disagrees or is out of date",
    "plan": "show an upgrade's diff, its questions and what stays; write nothing",
    "apply": "make an upgrade's edits in the working tree",
    "check": "find versions that contradict each other, and what a change left behind",
    "run": "open and update pull requests, report on their checks, and backport",
    "status": "say whether a pull request's checks passed, and why they failed",
    "backport": "carry merged work to release branches",
    "init": "write the workflow, settings and starter rules",
    "doctor": "say what would stop the bot here, and how to fix it",
}


def start() -> int:
    """The process's entry point. Nearly all that a command builds lives until its end."""
    gc.set_threshold(2_000_000)
    status = main()
    gc.freeze()  # or Python spends a sixth of a plan's time collecting it at exit
    return status


def main(argv: Sequence[str] | None = None) -> int:
    command, *arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help", "help", "--version"):
        print(f"upgrader {__version__}" if command == "--version" else _overview())
        return 0
    try:
        return _dispatch(command, arguments)
    except UpgraderError as error:
        print_problems("error", [str(error)])
        return 2
    except BrokenPipeError:
        sys.stdout = sys.stderr  # or Python complains again when it flushes at exit
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception:  # Python would exit with 1, which here means "done, with questions"
        traceback.print_exc()
        print("error: this is a fault in upgrader. Please report it.", file=sys.stderr)
        return 2


def _dispatch(command: str, arguments: list[str]) -> int:
    if command.startswith("-"):
        raise UpgraderError(f"options follow the command, as in 'upgrader plan {command} ...'.")
    if command not in COMMANDS:
        raise UpgraderError(f"unknown command '{command}'. {suggest(command, COMMANDS)}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # diffs keep their bytes and line ends
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    module = import_module(f"upgrader.cli.{command}")
    parser = argparse.ArgumentParser(f"upgrader {command}", description=COMMANDS[command])
    module.configure(parser)
    apply_mode(args := parser.parse_intermixed_args(arguments))
    status: int = module.run(args)
    return status


def _overview() -> str:
    commands = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: upgrader COMMAND [options]\n\n"
        "Upgrades a dependency everywhere its version is written: images, workflows, scripts.\n\n"
        f"{commands}\n\n"
        "Start with 'upgrader scan': it needs no rule and changes nothing.\n"
        "'upgrader COMMAND --help' lists a command's options."
    )
