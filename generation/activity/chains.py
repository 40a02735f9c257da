"""Logical action chains: traversal of the activity graph, action permutation, and the split of a chain."""

import hashlib
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random
from typing import Literal

from svlta.generation.activity.graph import activity_graph
from svlta.generation.activity.home import Home
from svlta.generation.activity.rules import HANDS, State, perform, refusal, replay, site
from svlta.generation.activity.vocabulary import ACTIONS, CONTAINERS, PORTABLES, ROOMS, SEATS, SWITCHES, Action

Traversal = Literal["dfs", "bfs"]

SPLITS = {"train": 0.7, "validation": 0.1, "test": 0.2}
_BREADTH = 2  # successors drawn at each node, and paths kept at each depth, by BFS
_DRAWS = 60  # weighted draws before a node counts as a dead end
_WALKS = {action.object: action for action in ACTIONS.values() if action.kind == "walk"}


@dataclass(frozen=True, slots=True)
class Chain:
    """Actions in one valid order, with the state before the first and after each."""

    home: Home
    actions: tuple[Action, ...]
    states: tuple[State, ...]

    def steps(self) -> Iterator[tuple[Action, State, State]]:
        """Each action, with the states before and after it."""
        return zip(self.actions, self.states, self.states[1:], strict=False)

    def then(self, action: Action) -> "Chain":
        return Chain(self.home, (*self.actions, action), (*self.states, perform(self.states[-1], action)))


def blocks(actions: Sequence[Action]) -> list[tuple[Action, ...]]:
    """Runs of actions that each start with a move, but for the first of a video that begins in mid-activity."""
    starts = [index for index, action in enumerate(actions) if action.is_move or index == 0]
    return [tuple(actions[start:end]) for start, end in pairwise([*starts, len(actions)])]


def chain_id(actions: Sequence[Action]) -> str:
    """A hash of the set of blocks, so the same for every permutation, home, agent and seed."""
    names = sorted({",".join(action.name for action in block) for block in blocks(actions)})
    return hashlib.sha256(";".join(names).encode()).hexdigest()[:16]


def split_of(chain: str) -> str:
    share = int(chain, 16) / 16 ** len(chain)
    for name, top in zip(SPLITS, accumulate(SPLITS.values()), strict=True):
        if share < top:
            return name
    return "test"


def permutations(chain: Chain, tries: int, rng: Random) -> list[Chain]:
    """The chain, and the other valid orders of its blocks that a few shuffles find."""
    graph = activity_graph()
    parts = blocks(chain.actions)
    opening = () if chain.actions[0].is_move else parts.pop(0)
    found: dict[tuple[Action, ...], Chain | None] = {chain.actions: chain}
    for _ in range(tries if len(parts) > 1 else 0):
        rng.shuffle(parts)
        actions = sum(parts, opening)
        if actions not in found and all(graph.has_edge(*pair) for pair in pairwise(actions)):
            states = replay(chain.home, chain.states[0], actions)
            found[actions] = Chain(chain.home, actions, tuple(states)) if len(states) > len(actions) else None
    return [order for order in found.values() if order]


class Traverser:
    """Draws chains in one home, visiting no action twice. `weights` re-weight the choice of each next action."""

    def __init__(self, home: Home, weights: Sequence[float], traversal: Traversal, rng: Random) -> None:
        self.home = home
        self.traversal = traversal
        self.rng = rng
        self.graph = activity_graph()
        self.actions = [action for action in ACTIONS.values() if home.allows(action)]
        self.cumulative = list(accumulate(weights[action.index] for action in self.actions))
        self.places = [place for place in home.rooms if place not in ROOMS]

    def chain(self, length: int) -> Chain:
        """A chain of about `length` actions: one more if the last needs a walk, fewer at a dead end."""
        first = self._draw()
        longest = Chain(self.home, (), (self.start_for(first),)).then(first)
        frontier = deque([self._successors(longest)])
        # A node is a lazy stream of its successors, so that depth-first search pays only for those it follows.
        while frontier and len(longest.actions) < length:
            if self.traversal == "dfs":
                successor = next(frontier[-1], None)
                found = [successor] if successor else []
                if not found:
                    frontier.pop()
            else:
                found = [chain for successors in frontier for chain in successors]
                frontier.clear()
                found = self.rng.sample(found, min(_BREADTH, len(found)))
            frontier.extend(map(self._successors, found))
            longest = max([longest, *found], key=lambda chain: len(chain.actions))
        return longest

    def _draw(self) -> Action:
        # A corpus takes millions of draws, and `rng.choices` is slow for one at a time.
        return self.actions[bisect_left(self.cumulative, self.rng.random() * self.cumulative[-1])]

    def _successors(self, chain: Chain) -> Iterator[Chain]:
        found = 0
        for _ in range(_DRAWS):
            if longer := self._reach(chain, self._draw()):
                yield longer
                found += 1
                if found == _BREADTH:
                    return

    def _reach(self, chain: Chain, action: Action) -> Chain | None:
        """Add the action, after the walk that it needs: else an action behind a rare walk would be rare too."""
        state = chain.states[-1]
        place = site(state, action)
        steps = (action,) if action.is_move or place == state.place else (_WALKS[place], action)
        for step in steps:
            if step in chain.actions or not self.graph.has_edge(chain.actions[-1], step):
                return None
            if refusal(self.home, chain.states[-1], step):
                return None
            chain = chain.then(step)
        return chain

    def start_for(self, first: Action) -> State:
        """A random state in mid-activity that allows the first action."""
        kind, name = first.kind, first.object
        places = self.places
        if first.is_move:
            places = [place for place in places if name not in (place, self.home.rooms[place])]
        elif kind == "stand":
            places = [place for place in places if place in SEATS]
        elif kind != "drink":
            places = [first.target or name]
        held = [name] if kind in ("drink", "put_on", "put_in") else []
        spare = [thing for thing in PORTABLES if thing in self.home.rooms and thing != name]
        if len(held) < HANDS and self.rng.random() < 0.5:
            held.append(self.rng.choice(spare))
        needed = {"close": name, "put_in": first.target, "switch_off": name}.get(kind)

        def some(names: tuple[str, ...], chance: float) -> tuple[str, ...]:
            present = (other for other in names if other in self.home.rooms)
            return tuple(
                other for other in present if other == needed or (other != name and self.rng.random() < chance)
            )

        return State(
            place=self.rng.choice(places),
            seated=kind == "stand",
            held=tuple(held),
            opened=some(CONTAINERS, 0.25),
            on=some(SWITCHES, 0.4),
        )
