"""The positions in a room that suit a piece, by its rule in furnishing.toml, whether or not they are free."""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from svlta.generation.common.files import data_file
from svlta.generation.homes.floorplan import CORNER, JAMB, Piece, Room
from svlta.generation.homes.plane import Box, Frame, boxes_between

FURNISHING = data_file(__file__, "furnishing")
_STEP = 0.1  # between the positions along a wall
_ASKEW = 0.5  # how far a piece may be from straight ahead of the one that it faces
_NEXT_TO = 0.65  # the widest gap between pieces that stand beside one another


@dataclass(frozen=True)
class Positions:
    """Many frames at once, in whole centimetres as a plan stores them."""

    origins: np.ndarray
    turns: np.ndarray

    def __getitem__(self, which: np.ndarray) -> "Positions":
        return Positions(self.origins[which], self.turns[which])

    def __len__(self) -> int:
        return len(self.origins)

    def frame(self, index: int) -> Frame:
        return Frame(complex(self.origins[index]), complex(self.turns[index]))

    def at(self, point: complex) -> np.ndarray:
        return self.origins + self.turns * point

    def boxes(self, box: Box) -> np.ndarray:
        return boxes_between(self.at(complex(*box[:2])), self.at(complex(*box[2:])))

    def ends(self) -> list[int]:
        """The first and last of each run of neighbours. A piece that stands there wastes no wall."""
        breaks = np.flatnonzero(abs(np.diff(self.origins)) > 1.5 * _STEP)
        return [0, *breaks, *(breaks + 1), len(self) - 1]


def rule_for(kind: str) -> dict[str, Any]:
    return FURNISHING["positions"].get(kind, {})


def stands_anywhere(kind: str) -> bool:
    """Otherwise it has its place by another piece or in the middle, and the nearest position comes first."""
    return not rule_for(kind).keys() & {"beside", "facing", "before", "central"}


def positions_for(piece: Piece, room: Room, placed: list[Piece], rng: Random) -> Positions:
    rule = rule_for(piece.kind)
    others = {other.kind: other for other in placed}
    if "central" in rule:
        return _near_the_middle(room, piece, rng)
    if "before" in rule:
        kind, out = rule["before"]
        return _only(others[kind].frame.at(0, -out), others[kind].frame.turn)
    options = _along_the_walls(room, piece.size[0] + 2 * rule.get("flanked", 0))
    if "faced" in rule:
        return _faced_by(options, _along_the_walls(room, rule["faced"]))
    if "beside" in rule:
        other = others[rule["beside"]]
        reach = (other.size[0] + piece.size[0]) / 2 + _NEXT_TO
        return _nearest_first(options[options.turns == other.frame.turn], other.frame, reach, rng)
    if "facing" in rule:
        other = others[rule["facing"]]
        return _nearest_first(options[options.turns == -other.frame.turn], other.frame, _ASKEW, rng)
    return options


def _only(origin: complex, turn: complex) -> Positions:
    return Positions(np.array([origin]).round(2), np.array([turn]))


def _near_the_middle(room: Room, piece: Piece, rng: Random) -> Positions:
    west, south, east, north = room.box
    turn = rng.choice(room.walls).frame.turn
    # It stands back a little, to leave room for the person at its front.
    offset = complex(rng.uniform(-0.2, 0.2), piece.size[1] / 2 + rng.uniform(0, 0.2))
    return _only(complex(west + east, south + north) / 2 + turn * offset, turn)


def _along_the_walls(room: Room, width: float) -> Positions:
    origins, turns = [np.empty(0, complex)], [np.empty(0, complex)]
    for wall in room.walls:
        for left, right in wall.stretches(CORNER, JAMB):
            middles = np.arange(left + width / 2, right - width / 2 + 1e-6, _STEP)
            origins.append(wall.frame.origin + wall.frame.turn * middles)
            turns.append(np.full(len(middles), wall.frame.turn))
    return Positions(np.concatenate(origins).round(2), np.concatenate(turns))


def _faced_by(options: Positions, across: Positions) -> Positions:
    aside = ((across.origins[:, None] - options.origins) / options.turns).real
    return options[((across.turns[:, None] == -options.turns) & (abs(aside) < _ASKEW - _STEP)).any(axis=0)]


def _nearest_first(options: Positions, other: Frame, reach: float, rng: Random) -> Positions:
    """Those that are within reach to the other's left or right."""
    # Chance, not rounding, decides between two that are equally near.
    aside = abs(((options.origins - other.origin) / other.turn).real + rng.choice((-0.003, 0.003)))
    return options[aside.argsort()[: np.count_nonzero(aside < reach)]]
