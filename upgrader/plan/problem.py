"""The choice of releases as variables and demands, and the search for their best values.

Each target is one variable. So is each toolkit that may be carried, once for every set of stacks
that share a place where it is written. A follower has no variable: its leader's decides it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.fits import Knowledge, Misfit, Pair
from upgrader.catalog.releases import Candidate
from upgrader.catalog.stack import Fit, Stack, Use
from upgrader.plan.backtrack import (
    Constraint,
    Found,
    Values,
    connected,
    remembered,
    search,
)
from upgrader.plan.preference import STAY, for_carried, for_target, last_resorts
from upgrader.rulebook.compatibility import Table
from upgrader.rulebook.rule import MINOR, PATCH


@dataclass(frozen=True, eq=False)
class Demand:
    """That a pair fits or, without a pair, that a place can have its new release."""

    uses: tuple[Use, ...]
    variables: frozenset[str]
    pair: Pair | None = None
    stacks: tuple[str, ...] = ()


@dataclass
class Problem:
    knowledge: Knowledge
    targets: dict[str, list[str]] = field(default_factory=dict)  # the versions of each variable
    carried: dict[str, list[str]] = field(default_factory=dict)
    last_resorts: dict[str, set[str]] = field(default_factory=dict)  # among those of `carried`
    cut_short: list[str] = field(default_factory=list)  # targets whose search met its limit
    variable: dict[Use, str] = field(default_factory=dict)
    leaders: dict[Use, tuple[Use, Table]] = field(default_factory=dict)
    demands: list[Demand] = field(default_factory=list)

    def add_targets(
        self,
        stacks: Sequence[Stack],
        targets: Mapping[str, str],
        candidates: Mapping[str, Sequence[Candidate]],
    ) -> None:
        groups: dict[str, list[Use]] = {}
        for use in (u for u in _movable(stacks) if u.toolkit in targets):
            known = candidates.get(use.toolkit, ())
            series = (c.series for c in known if versions.compare(c.series, use.version) == 0)
            own = {MINOR: versions.cut(use.version, 1), PATCH: versions.newest(series) or "-"}
            name = f"{use.toolkit} {own.get(targets[use.toolkit], '')}"
            groups.setdefault(name, []).append(use)
        for name, uses in groups.items():
            toolkit, current = uses[0].toolkit, versions.ascending(u.version for u in uses)[-1]
            self.targets[name] = for_target(targets[toolkit], current, candidates.get(toolkit, ()))
            self.variable |= dict.fromkeys(uses, name)

    def add_followers(self, stacks: Sequence[Stack], targets: Collection[str]) -> None:
        """A place that several stacks share follows the leader in the first of them."""
        for stack in sorted(stacks, key=lambda stack: stack.name):
            for leader in (uses := _movable([stack])):
                for follower in self.knowledge.followers(leader.toolkit):
                    for use in (u for u in uses if u.toolkit == follower.other):
                        if use.toolkit not in targets and self.root(leader) != use:
                            self.leaders.setdefault(use, (leader, follower))

    def add_carried(
        self,
        stacks: Sequence[Stack],
        carry: Collection[str],
        candidates: Mapping[str, Sequence[Candidate]],
    ) -> None:
        movable = [_movable([stack]) for stack in stacks] if carry else []
        for toolkit in carry:
            in_stacks = (
                [u for u in uses if u.toolkit == toolkit and u not in self.leaders]
                for uses in movable
            )
            for group in connected(filter(None, in_stacks), lambda uses: [u.site for u in uses]):
                uses = [use for uses in group for use in uses]
                name = f"{toolkit} {min(use.site for use in uses)}"
                oldest = versions.ascending(use.version for use in uses)[0]
                self.carried[name] = [STAY, *for_carried(oldest, candidates.get(toolkit, ()))]
                self.last_resorts[name] = last_resorts(oldest, candidates.get(toolkit, ()))
                self.variable |= dict.fromkeys(uses, name)

    def add_demands(self, stacks: Sequence[Stack]) -> None:
        def variables(*uses: Use) -> frozenset[str]:
            return frozenset(filter(None, (self.variable.get(self.root(use)) for use in uses)))

        for pair in self.knowledge.pairs(stacks):
            uses = (pair.own, pair.other)
            self.demands.append(Demand(uses, variables(*uses), pair, pair.stacks))
        places: dict[Use, set[str]] = {}
        for stack in stacks:
            for use in (use for use in stack.uses if use.can_have and use.movable):
                places.setdefault(use, set()).add(stack.name)
        for use in sorted(places, key=lambda use: use.site):
            self.demands.append(Demand((use,), variables(use), None, tuple(sorted(places[use]))))
        # A large project repeats a few demands thousands of times. One of each is enough.
        distinct: dict[object, Demand] = {}
        for each in (demand for demand in self.demands if demand.variables):
            what = each.pair.table if each.pair else each.uses[0].artifact or each.uses[0].site
            distinct.setdefault((what, *map(self._likeness, each.uses)), each)
        self.demands = list(distinct.values())

    def _likeness(self, use: Use) -> tuple[object, ...]:
        """Two uses that are alike have the same version whatever is chosen."""
        leader = self._likeness(self.leaders[use][0]) if use in self.leaders else None
        return use.version, use.kind, use.artifact, self.variable.get(use), leader

    def root(self, use: Use) -> Use:
        while use in self.leaders:
            use = self.leaders[use][0]
        return use

    def after(self, use: Use, values: Values) -> str:
        """The version that a place has once the variables have these values."""
        if use in self.leaders:
            leader, follower = self.leaders[use]
            led = self.after(leader, values)
            fitting = self.knowledge.following(follower, led) if led != leader.version else ()
            stays = not fitting or any(versions.compare(use.version, v) == 0 for v in fitting)
            return use.version if stays else fitting[0]
        name = self.variable.get(use, "")
        if (value := values.get(name, STAY)) == STAY:
            return use.version
        sign = versions.compare(value, use.version)
        is_new_variant = "-" in value and value != use.version
        return (
            value
            if sign > 0 or (name in self.targets and (sign or is_new_variant))
            else use.version
        )

    def misfit(self, demand: Demand, values: Values) -> Misfit | None:
        """What was wrong before and does not move is no concern of this rule."""
        after = [self.after(use, values) for use in demand.uses]
        if after == [use.version for use in demand.uses]:
            return None
        if demand.pair:
            return self.knowledge.misfit(demand.pair, *after)
        (use,) = demand.uses
        if use.can_have is None or (fit := use.can_have(after[0])) is Fit.YES:
            return None
        verb = "has no" if fit is Fit.NO else "is not known to have a"
        sentence = f"{use.toolkit} {after[0]} {verb} build like {use.artifact or use.site}."
        return Misfit(fit, "no-release", sentence, demand.uses, demand.stacks)

    def failure(self, demand: Demand, values: Values) -> Misfit | None:
        misfit = self.misfit(demand, values)
        return misfit if misfit and misfit.fit is Fit.NO else None

    def blocks(self) -> list[list[Demand]]:
        """Once the targets are chosen, each of these can be met or not whatever the others do."""
        return connected(self.demands, lambda demand: demand.variables & self.carried.keys())

    def allows(self, demand: Demand, targets: Values, values: Values, *, sure: bool) -> bool:
        """Whether the carried toolkits may move so. Nobody asked for that, so it may add no doubt.

        Without `sure`, it may still trade a certain failure for a doubt.
        """
        if (misfit := self.misfit(demand, values)) is None or misfit.fit is Fit.NO:
            return misfit is None
        if demand.pair is None:
            return True  # a place that gives no answer is asked again when its edit is judged
        before = self.knowledge.fit(demand.pair, *(self.after(u, targets) for u in demand.uses))
        return before is Fit.UNKNOWN or (before is Fit.NO and not sure)

    def carry(self, demands: Sequence[Demand], targets: Values) -> Found:
        """The smallest moves that meet all the demands, if possible to no retired release."""
        found = self._carry(demands, targets, sure=(sure := True))
        if found.values is None:
            found = self._carry(demands, targets, sure=(sure := False))
        if any(value in self.last_resorts[name] for name, value in (found.values or {}).items()):
            lasting = self._carry(demands, targets, sure=sure, avoided=self.last_resorts)
            return lasting if lasting.values else found
        return found

    def _carry(
        self,
        demands: Sequence[Demand],
        targets: Values,
        *,
        sure: bool,
        avoided: Mapping[str, Collection[str]] = {},
    ) -> Found:
        if not any(self.failure(demand, targets) for demand in demands):
            return Found({})
        names = {name for demand in demands for name in demand.variables & self.carried.keys()}
        domains = {n: [v for v in self.carried[n] if v not in avoided.get(n, ())] for n in names}
        chosen = tuple(targets.items())
        constraints = [self._constraint(demand, chosen, sure) for demand in demands]
        return search(domains, constraints, targets, may_break=False)

    @cached_on_first_argument
    def _constraint(
        self, demand: Demand, targets: tuple[tuple[str, str], ...], sure: bool
    ) -> Constraint:
        """Shared by all the searches that have the demand."""
        allows = partial(self.allows, demand, dict(targets), sure=sure)
        return remembered(demand.variables, lambda values: not allows(values))

    def cost(self, block: Sequence[Demand], targets: Values) -> int:
        """Carrying on a doubt is bad, and a conflict is worse than any number of those."""
        if self._carry(block, targets, sure=True).values is not None:
            return 0
        return 1 if self._carry(block, targets, sure=False).values else len(self.demands) + 1

    def best_values(self) -> dict[str, str]:
        def constraint(block: list[Demand]) -> Constraint:
            names = (name for demand in block for name in demand.variables & self.targets.keys())
            return remembered(names, partial(self.cost, block))

        blocks = self.blocks()
        values = {name: domain[0] for name, domain in self.targets.items()}
        for group in connected(map(constraint, blocks), lambda each: each.variables):
            domains = {name: self.targets[name] for each in group for name in each.variables}
            found = search(domains, group, {}, may_break=True)
            values |= found.values or {}
            self.cut_short += domains if found.is_cut_short else ()
        carried = (self.carry(block, values).values or {} for block in blocks)
        return values | {name: value for moves in carried for name, value in moves.items()}


def _movable(stacks: Sequence[Stack]) -> list[Use]:
    uses = {use for stack in stacks for use in stack.uses if use.movable}
    uses = {use for use in uses if versions.is_version(use.version)}  # not the `90a` of `sm_90a`
    return sorted(uses, key=lambda use: (use.site, use.toolkit, use.version))
