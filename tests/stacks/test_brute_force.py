"""The solver against trying every combination, on small random tables."""

import random
from itertools import combinations, product

from tests.cases import cases
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.fits import Knowledge
from upgrader.catalog.releases import Candidate
from upgrader.catalog.stack import Stack, Use
from upgrader.plan.solve import solve
from upgrader.rulebook.compatibility import Compatibility, Row, Table

NAMES, VERSIONS = "abcd", "1234"
CANDIDATES = {name: [Candidate(version, version) for version in VERSIONS] for name in NAMES}


class World:
    """Two stacks that share the toolkits a to c. Each has its own d, and `a` has a follower."""

    def __init__(self, seed, answers):
        self.random = rng = random.Random(seed)
        self.cells = {
            pair: {cell: rng.choice(answers) for cell in product(VERSIONS, repeat=2)}
            for pair in combinations(NAMES, 2)
            if rng.random() < 0.6
        }
        self.now = {site: rng.choice("112") for site in ("a", "b", "c", "d1", "d2")}
        names = rng.sample(NAMES, 4)
        self.targets = {
            name: rng.choice(["latest", "3", "<4"]) for name in names[: rng.randint(1, 2)]
        }
        self.carry = [name for name in names if name not in self.targets and rng.random() < 0.7]

    def table(self, pair):
        def row(own):
            cells = self.cells[pair]
            works, fails = (tuple(v for v in VERSIONS if cells[own, v] == a) for a in "yn")
            return Row(own, works, fails, complete=False)

        return Table(*pair, "code", "{version} {other}", tuple(map(row, VERSIONS)))

    def solve(self):
        def shuffled(items):
            return self.random.sample(list(items), len(items))

        uses = {site: Use(site[0], version, site) for site, version in self.now.items()}
        uses["f"] = Use("f", self.now["a"], "f")
        stacks = [Stack(d, tuple(shuffled([uses[s] for s in (*"abcf", d)]))) for d in ("d1", "d2")]
        own = {
            name: Compatibility(
                tuple(self.table(pair) for pair in shuffled(self.cells) if pair[0] == name)
                + (Table("a", "f", "follower", "", is_follower=True),) * (name == "a"),
            )
            for name in NAMES
        }
        targets = dict(shuffled(self.targets.items()))
        known = Knowledge(Catalog(), own)
        return solve(shuffled(stacks), targets, shuffled(self.carry), CANDIDATES, known)

    def works(self, state, sure=False, only=""):
        """No pair that moves fails, and carrying turns no yes (if `sure`, nor a no) into unknown."""
        before = {s: state[s] if s[0] in self.targets else v for s, v in self.now.items()}
        for one, two in combinations(sorted(state), 2):
            cells = self.cells.get((one[0], two[0]), {})
            old, new = (cells.get((each[one], each[two]), "y") for each in (before, state))
            is_bad = new == "n" or (new == "?" and (old == "y" or (sure and old == "n")))
            moves = (state[one], state[two]) != (self.now[one], self.now[two])
            if is_bad and moves and only in ("", one, two):
                return False
        return True

    def states(self):
        """Best first: the newest targets in the order of their names, then the smallest moves."""
        targets = sorted(self.targets)
        carried = [site for site in sorted(self.now) if site[0] in self.carry]
        allowed = {"latest": "4321", "3": "3", "<4": "321"}
        floors = {t: max(v for site, v in self.now.items() if site[0] == t) for t in targets}
        domains = [[v for v in allowed[self.targets[t]] if v >= floors[t]] for t in targets]
        domains += [[v for v in VERSIONS if v >= self.now[site]] for site in carried]
        for values in product(*domains):
            chosen = dict(zip([*targets, *carried], values, strict=True))
            yield {s: chosen.get(s) or chosen.get(s[0]) or v for s, v in self.now.items()}


@cases("answers", {"mostly yes": "yyn", "mostly no": "ynn", "half unknown": "yn??"})
def test_the_solver_agrees_with_brute_force(answers):
    outcomes = set()
    for seed in range(200):
        world = World(seed, answers)
        solution = world.solve()
        assert world.solve() == solution, seed
        state = world.now | {move.use.site: move.to for move in solution.moves}
        assert state.pop("f", world.now["a"]) == state["a"], seed
        best = next(filter(world.works, world.states()), None)
        outcomes.add(best is None)
        assert bool(solution.conflicts) == (best is None), seed
        assert all(conflict.misfits for conflict in solution.conflicts), seed
        if best is None:
            continue
        assert world.works(state), seed
        if sure := next((s for s in world.states() if world.works(s, sure=True)), None):
            assert state == sure, seed
        for move in (move for move in solution.moves if move.cause == "carried"):
            stayed = state | {move.use.site: move.use.version}
            assert not world.works(stayed, sure=True, only=move.use.site), seed
    assert outcomes == {True, False}
