"""Put a rule's wishes to the solver, and turn its answer into targets."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from upgrader import versions
from upgrader.catalog.fits import Knowledge, Pair, knowledge_of
from upgrader.catalog.releases import Candidate, Origin, choosable
from upgrader.catalog.stack import Fit, Stack, Use
from upgrader.index.model import Mention
from upgrader.plan.also import is_swapped
from upgrader.plan.proposal import (
    Copy,
    Group,
    Note,
    Objection,
    Outcome,
    Proposal,
    Request,
    Stance,
    Target,
)
from upgrader.plan.reach import out_of_reach
from upgrader.plan.stacks import Stacks, around
from upgrader.plan.targets import Wish, target_at
from upgrader.plan.uses import IMAGE, site_of
from upgrader.rulebook.rule import MINOR, PATCH, Mode, is_action
lazy from upgrader.plan.solution import Move, Solution
lazy from upgrader.plan.solve import solve

Candidates = Mapping[str, Sequence[Candidate]]


@dataclass(frozen=True)
class Settled:
    targets: list[Target]  # the rule's own, then what follows or is carried
    outcomes: list[Outcome]
    solution: Solution


def settle(
    request: Request,
    outcomes: Sequence[Outcome],
    wishes: Sequence[Wish],
    carry: bool | Collection[str],
) -> Settled | None:
    """`outcomes` are those of each wish's first choice. None if there is nothing to decide."""
    proposal, knowledge = Proposal(request, {}).amended(outcomes), knowledge_for(request)
    stopped = {o.mention for o in outcomes if isinstance(o, Objection) and o.stance is Stance.KEEP}
    moving = {m for m in proposal.moving() if m.version and m.kind != "file"} - stopped
    names = {wish.toolkit.name for wish in wishes if wish.first}
    followers = knowledge.followers_of(names) - names
    is_open = any(_has_choice(wish) for wish in wishes)
    if not (moving and (carry or followers or is_open)):
        return None
    carried = _carried(request, knowledge, names, carry)
    toolkits = knowledge.around(names | followers | carried)
    toolkits |= {w.toolkit.name for w in wishes if w.toolkit.has_file and _has_choice(w)}
    if not toolkits:
        return None
    paths = {mention.path for mention in moving}
    paths |= {path for name in followers for path in request.index.paths_of(name)}
    copies = [each for each in outcomes if isinstance(each, Copy)]
    near = around(request.index, toolkits, paths)
    found = Stacks(request.index, request.catalog, near, moving, copied_keys(outcomes))
    places = _Places(proposal, found, moving, copies, knowledge.followers_of(toolkits))
    stacks = places.marked(found.all(), names)
    stacks += _stray_followers(knowledge, stacks)
    wanted = {w.toolkit.name: _wanted(w, proposal, moving) for w in wishes if w.first}
    candidates = {name: _releases(request, name) for name in carried}
    candidates |= {wish.toolkit.name: wish.candidates for wish in wishes}
    wanted = {name: to for name, to in wanted.items() if to}
    solution = _confirmed(partial(solve, stacks, wanted, carried, knowledge=knowledge), candidates)
    own = [_chosen(request, wish, solution, found) for wish in wishes]
    others = [move for move in solution.moves if move.cause != "target"]
    notes: list[Outcome] = list(map(Note, solution.held_back))
    return Settled(
        [*filter(None, own), *_along(request, others, found)],
        [*notes, *(group for move in others for group in _ties(move, found))],
        solution,
    )


def narrowed(wishes: Sequence[Wish], request: Request) -> list[Wish]:
    """Each wish with only the release that has been chosen for it."""
    chosen = {(target.name, target.source): target.release for target in request.targets.values()}

    def narrow(wish: Wish) -> Wish:
        release = chosen.get((wish.toolkit.name, wish.source))
        own = tuple(each for each in wish.candidates if each.version == release)
        return (
            wish if versions.is_version(wish.wanted) or not own else replace(wish, candidates=own)
        )

    return list(map(narrow, wishes))


def knowledge_for(request: Request) -> Knowledge:
    return knowledge_of(request.project.rulebook, request.catalog)


def copied_keys(outcomes: Sequence[Outcome]) -> list[Mention]:
    return [each.member.key for each in outcomes if isinstance(each, Copy)]


@dataclass(frozen=True)
class _Places:
    """Which places the solver may move."""

    proposal: Proposal
    stacks: Stacks
    moving: Collection[Mention]
    copies: Sequence[Copy]
    followers: Collection[str]

    def marked(self, stacks: list[Stack], targets: Collection[str]) -> list[Stack]:
        """A member that is copied is there twice: as it stays, and as its copy."""
        new = {
            use: use._replace(movable=self._may_move(use, targets))
            for use in {use for stack in stacks for use in stack.uses}
            if not self._is_swapped(self.stacks.mentions[use.site])
        }
        old = {u: u._replace(movable=False) for u in new if self._is_copied(u)}
        copied = [stack for stack in stacks if not old.keys().isdisjoint(stack.uses)]
        return [
            replace(stack, uses=tuple(uses[use] for use in stack.uses if use in uses))
            for uses, own in ((new, stacks), (new | old, copied))
            for stack in own
        ]

    def _may_move(self, use: Use, targets: Collection[str]) -> bool:
        mention, request = self.stacks.mentions[use.site], self.proposal.request
        if use.toolkit in targets:
            return mention in self.moving or is_action(use.toolkit)
        # The old members need these as they are. In a matrix, an exclusion is the answer.
        is_shared = self.stacks.cell(use.site) or use.toolkit in self.followers
        if request.rule.mode is Mode.ADD and is_shared and not self._is_copied(use):
            return False
        return mention.sets_version and not out_of_reach(request, mention)

    def _is_copied(self, use: Use) -> bool:
        mention = self.stacks.mentions[use.site]
        spans = (c.member.item for c in self.copies if c.family.document.path == mention.path)
        return any(item.start <= mention.start < item.end for item in spans)

    def _is_swapped(self, mention: Mention) -> bool:
        document = self.proposal.request.document(mention)
        return is_swapped(self.proposal, document, mention.start, mention.end)


def _confirmed(solved: Callable[[Candidates], Solution], candidates: Candidates) -> Solution:
    """Within the series that is chosen, an image that is known outranks a newer patch."""
    first = solution = solved(candidates)
    while doubted := {u.toolkit for m in solution.unknown for u in m.uses if u.kind == IMAGE}:
        older = {}
        for name in doubted & solution.releases.keys():
            chosen = solution.releases[name]
            rest = [each for each in candidates[name] if versions.compare(each.version, chosen) < 0]
            if any(versions.compare(each.series, chosen) == 0 for each in rest):
                older[name] = rest
        if all(len(rest) == len(candidates[name]) for name, rest in older.items()):
            return first
        solution = solved(candidates := {**candidates, **older})
    is_same_series = all(
        versions.series(solution.releases.get(name, "")) == versions.series(release)
        for name, release in first.releases.items()
    )
    is_as_good = is_same_series and len(solution.conflicts) <= len(first.conflicts)
    return replace(solution, held_back=first.held_back) if is_as_good else first


def _has_choice(wish: Wish) -> bool:
    if wish.first is None or not versions.is_version(wish.wanted):
        return wish.first is not None and len(wish.candidates) > 1
    longer = (c for c in wish.candidates if c.version != wish.wanted)
    return sum(versions.within(each.version, wish.wanted) for each in longer) > 1


def _carried(
    request: Request, knowledge: Knowledge, targets: set[str], carry: bool | Collection[str]
) -> set[str]:
    if not isinstance(carry, bool):
        return set(map(request.project.rulebook.canonical, carry)) - targets
    reached = set(targets)
    while carry and (more := knowledge.around(reached) - reached):
        reached |= more
    return {
        name
        for name in reached - targets
        if request.catalog.releases(name) or knowledge.named_versions(name)
    }


def _releases(request: Request, name: str) -> Sequence[Candidate]:
    """Of a toolkit that is carried. Without release data, those that the tables name."""
    known = choosable(request.catalog.apart(), Origin(name), request.rule.cooldown, retired=True)
    if known or request.catalog.releases(name):
        return known or []
    return [Candidate(v, v) for v in knowledge_for(request).named_versions(name)]


def _wanted(wish: Wish, proposal: Proposal, moving: Collection[Mention]) -> str:
    """In mode `drop` the rule names no target, and pins move to the next version."""
    own = (proposal.version_after(m) for m in moving if m.toolkit == wish.toolkit.name)
    return wish.wanted or versions.newest(own) or ""


def _stray_followers(knowledge: Knowledge, stacks: list[Stack]) -> list[Stack]:
    """A follower with no leader beside it goes with one elsewhere whose version it has."""
    uses = sorted({use for stack in stacks for use in stack.uses}, key=lambda use: use.site)
    found = []
    for name in sorted({use.toolkit for use in uses}):
        leaders = [use for use in uses if use.toolkit == name]
        for follower in knowledge.followers(name):
            led = {u.site for s in stacks if any(u.toolkit == name for u in s.uses) for u in s.uses}
            for use in (u for u in uses if u.toolkit == follower.other and u.site not in led):
                pairs = (Pair(follower, each, use, ()) for each in leaders)
                fitting = [
                    p.own for p in pairs if knowledge.fit(p, p.own.version, use.version) is Fit.YES
                ]
                path = use.site.split(":")[0]
                nearest = [each for each in fitting if each.site.startswith(f"{path}:")] or fitting
                if nearest and all(each.movable for each in nearest):
                    found.append(Stack(use.site, (nearest[0], use)))
    return found


def _chosen(request: Request, wish: Wish, solution: Solution, stacks: Stacks) -> Target | None:
    if wish.first is None or not _has_choice(wish):
        return wish.first
    pins = ((stacks.mentions[site], release) for site, release in solution.by_site.items())
    own = (
        release
        for pin, release in pins
        if pin.toolkit == wish.toolkit.name
        and (wish.wanted not in (MINOR, PATCH) or versions.matches(pin.version, wish.source or ""))
    )
    release = versions.newest(own)
    return target_at(request, wish, release) if release else wish.first


def _along(request: Request, moves: Sequence[Move], stacks: Stacks) -> Iterator[Target]:
    """One target for each old and new version, limited to the pins that the solver moves."""
    steps: dict[tuple[str, str, str], dict[str, Move]] = {}
    for move in moves:
        steps.setdefault((move.use.toolkit, move.use.version, move.to), {})[move.use.site] = move
    for (name, old, release), own in steps.items():
        to = release if is_action(name) else _as_written(request, name, old, release)
        reason = f"{name} {old} → {to}: {next(iter(own.values())).reason}"
        pins = (m for m in request.index.mentions(name) if m.sets_version)
        spared = frozenset(m for m in pins if site_of(m) not in own)
        yield Target(request.toolkit(name), f"=={old}", to, release, reason, spared)


def _as_written(request: Request, name: str, old: str, release: str) -> str:
    is_whole = request.toolkit(name).short_versions == "zero"
    return release if is_whole else versions.cut(release, len(versions.parts(old)))


def _ties(move: Move, stacks: Stacks) -> Iterator[Group]:
    """If the change that calls for a move waits for an answer, so does the move."""
    moved = stacks.mentions[move.use.site]
    for cause in (stacks.mentions[use.site] for use in move.causes):
        yield Group((cause, moved)) if move.cause == "follower" else Group((cause,), (moved,))
