"""The files that set a repository up: two workflows, settings, and rules for what it uses."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from upgrader import versions
from upgrader.bot.workflows import BOT_WORKFLOW, LINT_WORKFLOW, ci_workflows
from upgrader.catalog.catalog import Catalog
from upgrader.check.inventory import Standing, Stock
from upgrader.check.offers import why_due
from upgrader.host import Host
from upgrader.index.project import Project
from upgrader.rulebook.book import RULES_FOLDER
from upgrader.rulebook.rule import LATEST, Mode, Upgrade, is_action
from upgrader.rulebook.settings import SETTINGS_PATHS

INACTIVE = ".example"
# What the documentation writes where the Action's real address belongs.
PLACEHOLDER = re.compile(r"(?i)owner/.*|.*@(ref|0{40})")
# The Action's first step. A runner fetches it even if the input `python` makes it needless.
SETUP_PYTHON_ADVICE = (
    "The Action uses actions/setup-python at a recent commit, and Enterprise Server's own copy "
    "may be older. If so, have an admin update it with actions-sync, or turn GitHub Connect on."
)

_OUTSIDE_CI = re.compile(
    r"(?i)(^|/)jenkinsfile|azure-?pipelines|^\.(circleci|buildkite|gitlab-ci|travis|cirrus|drone)"
)


@dataclass(frozen=True)
class Action:
    repository: str
    ref: str
    host: Host


@dataclass(frozen=True)
class Starter:
    path: str
    text: str
    purpose: str


def starters(
    project: Project, stocks: Sequence[Stock], action: Action, branch: str, seed: str
) -> list[Starter]:
    """`seed` picks the schedule's minute: runs are late or dropped when all start on the hour."""
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        # A workflow's own expressions use Jinja's usual marks.
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    jinja.filters |= {"pattern": _pattern, "scalar": _scalar}
    jinja.globals |= {
        "action": f"{action.repository}@{action.ref}",
        "schemas": f"{action.host.server}/{action.repository}/raw/{action.ref}/schemas",
        "runner": "self-hosted" if action.host.is_enterprise_server else "ubuntu-latest",
        "modes": [mode.value for mode in Mode],
        "branch": branch,
        "minute": crc32(seed.encode(errors="replace")) % 50 + 5,
        "workflows": sorted({*ci_workflows(project), "upgrader check"}),
        "outside_ci": any(map(_OUTSIDE_CI.search, project.tree.paths)),
    }

    def render(name: str, /, **values: object) -> str:
        return jinja.get_template(f"{name}.yml.j2").render(values)

    files = [
        Starter(BOT_WORKFLOW, render("workflow"), "the bot"),
        Starter(LINT_WORKFLOW, render("check"), "finds half-done upgrades in pull requests"),
        Starter(SETTINGS_PATHS[0], render("settings"), "settings"),
    ]
    for name, group, upgrades, active in _rules(project, stocks):
        reasons = [why_due(stock) for stock in group]
        undated = any(map(_lacks_dates, upgrades))
        text = render(
            "rule", upgrades=upgrades, reasons=reasons, active=active, name=name, undated=undated
        )
        purpose = reasons[0] if len(group) == 1 else f"{len(group)} actions are out of date"
        files.append(
            Starter(f"{RULES_FOLDER}{name}.yml{'' if active else INACTIVE}", text, purpose)
        )
    return files


def _rules(
    project: Project, stocks: Sequence[Stock]
) -> Iterator[tuple[str, list[Stock], list[Upgrade], bool]]:
    """Each with its name, what it is for, its upgrades, and whether it starts at once."""
    for name, group in _groups(project, stocks):
        active = any(map(_is_urgent, group))
        # `latest` moves only the newest of a list, so a retired member needs a rule of its own.
        if active and not is_action(group[0].toolkit) and len(group[0].uses) > 1:
            yield f"{name}-retired", group, [_upgrade(project, group[0])], True
            active = False
        yield name, group, [_lasting(_upgrade(project, stock)) for stock in group], active


def _lasting(upgrade: Upgrade) -> Upgrade:
    """It goes on updating. Where the advice is to stay below the next major, so does the rule."""
    if is_action(upgrade.toolkit) or not versions.is_version(to := upgrade.to or ""):
        return Upgrade(upgrade.toolkit, LATEST)
    known = {versions.series(each) for each in Catalog().releases(upgrade.toolkit)}
    majors = [versions.major(each) for each in known if versions.is_version(each)]
    major = versions.major(to)
    has_steps = majors.count(major) > 1 and max(majors) > major
    return Upgrade(upgrade.toolkit, f"<{major + 1}" if has_steps else LATEST)


def _lacks_dates(upgrade: Upgrade) -> bool:
    releases = Catalog().releases(upgrade.toolkit).values()
    is_chosen = not versions.is_version(upgrade.to or "")
    return is_chosen and bool(releases) and not any(facts.get("date") for facts in releases)


def _groups(project: Project, stocks: Sequence[Stock]) -> Iterator[tuple[str, list[Stock]]]:
    """Actions share a rule, since some only work in step, as upload and download do."""
    ruled = {name for rule in project.rulebook.select(()) for name in rule.toolkits}
    due = [stock for stock in stocks if stock.suggestion and stock.toolkit not in ruled]
    if actions := [stock for stock in due if is_action(stock.toolkit)]:
        yield "actions", actions
    yield from ((re.sub(r"\W+", "-", s.toolkit), [s]) for s in due if not is_action(s.toolkit))


def _upgrade(project: Project, stock: Stock) -> Upgrade:
    (upgrade,) = project.rulebook.rule(stock.suggestion).upgrades
    return replace(
        upgrade, to=stock.suggestion.rpartition("@")[2].rpartition("..")[2]
    )  # with its v


def _is_urgent(stock: Stock) -> bool:
    """What is merely behind is the maintainers' choice, and GPU builds are dear."""
    ending = stock.standing in (Standing.RETIRED, Standing.RETIRING)
    return ending or any(use.reason for use in stock.uses if use.standing is Standing.OUTDATED)


def _pattern(name: str) -> str:
    """Filters on branches and workflows are patterns, in which `C++` means something else."""
    return json.dumps(re.sub(r"[*?+\[\]!\\]", r"\\\g<0>", name), ensure_ascii=False)


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[a-z][\w./-]*", text) else json.dumps(text)
