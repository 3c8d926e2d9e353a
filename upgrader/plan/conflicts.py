"""Ask the tables about the versions as a plan leaves them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from upgrader import vendor, versions
from upgrader.catalog.fits import Knowledge, Misfit, Pair
from upgrader.catalog.remedies import remedy_for
from upgrader.catalog.stack import Fit, Use
from upgrader.index.model import Mention
from upgrader.plan.also import is_swapped
from upgrader.plan.model import Decision, Verdict
from upgrader.plan.proposal import ALSO_ANSWER, Outcome, Proposal, ask, doubt, hazard
from upgrader.plan.reach import kept_by, out_of_reach
from upgrader.plan.stacks import Stacks, around
from upgrader.plan.together import Settled, copied_keys, knowledge_for
from upgrader.plan.uses import IMAGE, site_of
from upgrader.rulebook.rule import is_action


@dataclass(frozen=True)
class Clash:
    pair: Pair
    misfit: Misfit
    mentions: tuple[Mention, Mention]  # the table's own toolkit, then the other
    after: tuple[str, str]


class Conflicts:
    """The stacks are found once, for the changes that are proposed."""

    def __init__(self, proposal: Proposal, outcomes: Sequence[Outcome]) -> None:
        self._request = request = proposal.request
        self.knowledge: Knowledge = knowledge_for(request)
        self._moving = moving = [m for m in proposal.moving() if m.version and not m.only_describes]
        names = {m.toolkit for m in moving} | set(filter(is_action, request.targets))
        self._toolkits = self.knowledge.around(names) if names else set()
        self._paths = {mention.path for mention in moving}
        self._paths |= {
            d.path for d in request.project.holding(filter(is_action, self._toolkits & names))
        }
        self.excluded: set[Pair] = set()  # those that a new `exclude` row keeps apart
        self._remedies: dict[object, str] = {}
        self._added = copied_keys(outcomes)

    @cached_property
    def stacks(self) -> Stacks:
        request = self._request
        paths = around(request.index, self._toolkits, self._paths)
        return Stacks(request.index, request.catalog, paths, self._moving, self._added)

    @cached_property
    def _pairs(self) -> list[Pair]:
        """A wheel whose own name says what it is built for is not held to anything else."""
        pairs = self.knowledge.pairs(self.stacks.all()) if self._toolkits else []
        named = {(p.own.site, p.table.built_in) for p in pairs if p.table.same_artifact}
        return [
            pair
            for pair in pairs
            if pair.table.same_artifact
            or not (pair.table.built_in and (pair.own.site, pair.table.built_in) in named)
        ]

    def clashes(self, proposal: Proposal) -> Iterator[Clash]:
        # By place, since a rule may know a number under another name than the table does.
        changes = {site_of(mention): change.to for mention, change in proposal.changes.items()}

        def after(use: Use) -> str:
            """Empty if it goes, or gets the user's own text."""
            mention, target = self.stacks.mentions[use.site], self._request.targets.get(use.toolkit)
            if is_swapped(proposal, self._request.document(mention), mention.start, mention.end):
                return ""
            if target and target.to and is_action(use.toolkit):  # refs are moved last
                is_old = versions.matches(use.version, target.source or f"<{target.to}")
                moves = is_old and not out_of_reach(self._request, mention)
                return target.to if moves else use.version
            return changes.get(use.site, use.version)

        for pair in self._pairs:
            new = after(pair.own), after(pair.other)
            if all(new) and new != (pair.own.version, pair.other.version):
                misfit = self.knowledge.misfit(pair, *new)
                own, other = (self.stacks.mentions[use.site] for use in (pair.own, pair.other))
                yield from [Clash(pair, misfit, (own, other), new)] if misfit else ()

    def check_names(self, proposal: Proposal) -> Iterator[Outcome]:
        """Two versions in one image or package name that do not fit: the name does not exist."""
        for clash in (each for each in self.clashes(proposal) if each.pair.table.same_artifact):
            moving = [mention for mention in clash.mentions if mention in proposal.changes]
            is_named = any(m.kind == IMAGE and proposal.changes[m].is_confirmed for m in moving)
            if clash.misfit.fit is Fit.NO and not is_named:
                answer = f"{self._remedy(clash)} Or: {ALSO_ANSWER}"
                yield from (
                    ask(m, clash.misfit.code, clash.misfit.sentence, answer) for m in moving
                )

    def check_doubts(self, proposal: Proposal) -> Iterator[Outcome]:
        """Only where a table is about one kind of name, which may then not exist."""
        for clash in self.clashes(proposal):
            table, sentence = clash.pair.table, clash.misfit.sentence
            is_named = table.other_kinds and not table.same_artifact
            if clash.misfit.fit is Fit.UNKNOWN and is_named and "." in clash.after[1]:
                why = sentence[0].lower() + sentence[1:].rstrip(".")
                yield from (doubt(m, why) for m in clash.mentions if m in proposal.changes)

    def hazards(self, made: Proposal) -> Iterator[Outcome]:
        said = set()
        for clash in self.clashes(made):
            if (
                clash.misfit.fit is not Fit.NO
                or clash.pair.table.same_artifact
                or clash.pair in self.excluded
            ):
                continue
            mention = _place_of(clash, made)
            if (
                key := (mention.path, mention.line, clash.misfit.code, mention.version)
            ) not in said:
                said.add(key)
                yield hazard(mention, clash.misfit.code, clash.misfit.sentence, self._remedy(clash))

    def _remedy(self, clash: Clash) -> str:
        if (key := (clash.pair.table, clash.after, clash.pair.own.artifact)) not in self._remedies:
            title = self._request.title
            self._remedies[key] = remedy_for(self.knowledge, clash.pair, *clash.after, title)
        return self._remedies[key]

    def offer(
        self, decisions: Sequence[Decision], carry_all: Callable[[], Settled | None]
    ) -> Callable[[Decision], Decision]:
        """Gives each question that `carry: true` would answer the whole of what that would move."""
        codes = {table.code for name in self._toolkits for table in self.knowledge.of(name).fits}
        codes &= {each.code for each in decisions if each.verdict is Verdict.ASK}
        if not codes or self._request.rule.carry is True or not (carried := carry_all()):
            return lambda decision: decision
        codes -= {misfit.code for each in carried.solution.conflicts for misfit in each.misfits}
        anyway = {(target.name, target.to) for target in self._request.targets.values()}
        moves = (t for t in carried.targets if t.reason and (t.name, t.to) not in anyway)
        goals = dict.fromkeys(f"{target.name} {target.to}" for target in moves)
        offer = ", ".join(g for g in goals if not any(each.startswith(f"{g}.") for each in goals))
        advice = f"Add 'carry: true' to the rule, or --carry, to also move to {offer}"
        is_open = not all(versions.is_version(u.to or "0") for u in self._request.rule.upgrades)
        advice += ", or more if a newer release then fits. Or: " if is_open else ". Or: "

        def offered(each: Decision) -> Decision:
            is_answered = offer and each.verdict is Verdict.ASK and each.code in codes
            return replace(each, carry=offer, answer=advice + each.answer) if is_answered else each

        return offered


def _place_of(clash: Clash, made: Proposal) -> Mention:
    """Which of the two lines gets the hazard: mostly the one whose version did not move."""
    own, other = clash.mentions
    is_left_behind = own in made.changes and other not in made.changes
    first, second = (other, own) if clash.pair.table.other_kinds or is_left_behind else (own, other)
    # To keep a line does not make it fit, and nothing is reported on such a line.
    is_kept = kept_by(made.request.rule.keep, made.request.document(first), first.start)
    return second if is_kept and first.toolkit not in vendor.LISTED else first
