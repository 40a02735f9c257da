"""A room while it is being furnished, which knows where one more piece could stand."""

import math
from dataclasses import replace
from random import Random

import numpy as np

from svlta.generation.homes.floorplan import Piece, Room, piece_of, wall_boxes
from svlta.generation.homes.layout import BLOCKS_THE_VIEW, HANGS_OUT
from svlta.generation.homes.places import APART, SIGHT_MARGIN, Place, blocked, open_door, place_at, place_beside
from svlta.generation.homes.plane import Frame, clearance, free_run, grown, meeting
from svlta.generation.homes.positions import FURNISHING, Positions, positions_for, stands_anywhere
from svlta.generation.homes.routes import BODY
from svlta.generation.homes.surfaces import SLOTS

# These lie between whole centimetres, so that rounding never decides.
_GAP = 0.0725  # the least between two pieces
_STANDING_ROOM = BODY + 0.0425
_SPACING = APART + 0.0625
_IN_VIEW = math.radians(28)  # from the middle of the picture


class Draft:
    def __init__(self, empty: Room, side: int) -> None:
        self.pieces: list[Piece] = []
        self._empty = empty
        self._side = side
        walls = np.array(wall_boxes([empty]))
        self._solid = np.vstack([walls, *(piece.box for piece in empty.pieces)])
        # Worktops give way to any piece.
        self._taken = np.array([*(piece.box for piece in empty.pieces if piece.kind != "worktop"), *empty.thresholds])
        self._open_doors = np.empty((0, 4))
        self._screens = grown(walls, HANGS_OUT)
        self._spots = np.empty(0, complex)
        self._sightlines = np.empty(0, complex)

    def place(self, spelling: str, rng: Random) -> bool:
        """Add the piece where it belongs. False if there is no room."""
        options = self._free_positions(spelling, rng)
        if not len(options):
            return False
        index = rng.choice(options.ends()) if stands_anywhere(spelling.partition(":")[0]) else 0
        self._add(piece_of(spelling, options.frame(index)))
        return True

    def put(self, thing: str, carrier: str, rng: Random) -> bool:
        """Stand the thing on a piece that is there already. One surface always stays bare."""
        bare = [piece for piece in self.pieces if _is_used(piece) and not piece.object]
        carriers = [piece for piece in bare if piece.kind == carrier]
        if not carriers or len(bare) == 1:
            return False
        piece = rng.choice(carriers)
        self.pieces[self.pieces.index(piece)] = replace(piece, object=thing)
        return True

    def _free_positions(self, spelling: str, rng: Random) -> Positions:
        """Where the piece could be used, and would spoil the use of no other."""
        piece = piece_of(spelling, Frame(0, 1))
        options = positions_for(piece, self._empty, self.pieces, rng)
        options = options[self._in_nobodys_way(options.boxes(piece.box), _is_tall(piece))]
        if not _is_used(piece):
            return options
        usual = place_beside(self._empty.name, piece, self._side)
        flipped = blocked(options.at(usual.spot), self._solid)
        usable = ~flipped & self._usable(piece, usual, options)
        # Standing on the other side takes more wall, so that is the last resort.
        if not (stands_anywhere(piece.kind) and usable.any()):
            usable |= flipped & self._usable(piece, place_beside(self._empty.name, piece, -self._side), options)
        return options[usable]

    def _add(self, piece: Piece) -> None:
        boxes = [piece.box]
        if _is_used(piece):
            place = place_at(self._empty, piece, self._side, self._solid)
            self._spots = np.append(self._spots, place.spot)
            self._sightlines = np.append(self._sightlines, np.linspace(place.spot, place.eye, 12))
            if "hinge" in place.use:
                boxes.append(open_door(place))
                self._open_doors = np.vstack([self._open_doors, open_door(place)])
        self.pieces.append(piece)
        self._solid = np.vstack([self._solid, piece.box])
        self._taken = np.vstack([self._taken, *boxes])
        if _is_tall(piece):
            self._screens = np.vstack([self._screens, *boxes])

    def _in_nobodys_way(self, boxes: np.ndarray, tall: bool) -> np.ndarray:
        free = ~meeting(grown(boxes, _GAP), self._taken)
        free &= ~meeting(grown(boxes, _STANDING_ROOM), _as_boxes(self._spots))
        if tall:
            free &= ~meeting(grown(boxes, SIGHT_MARGIN + _GAP), _as_boxes(self._sightlines))
        return free

    def _usable(self, piece: Piece, place: Place, options: Positions) -> np.ndarray:
        """`piece` and `place` are measured from the piece's own origin."""
        spots, eyes = options.at(place.spot), options.at(place.eye)
        usable = ~meeting(grown(_as_boxes(spots), _STANDING_ROOM), np.vstack([self._solid, self._open_doors]))
        usable &= (abs(spots[:, None] - self._spots) > _SPACING).all(axis=1)
        usable &= free_run(spots, eyes - spots, grown(self._screens, SIGHT_MARGIN)) > 1
        usable &= clearance(eyes, np.array([self._empty.box]))[:, 0] == 0
        if "hinge" in place.use:
            usable &= self._in_nobodys_way(options.boxes(open_door(place)), _is_tall(piece))
        if stands_anywhere(piece.kind):
            usable &= self._shows_the_room(eyes, options.at(place.focus))
        return usable

    def _shows_the_room(self, eyes: np.ndarray, aims: np.ndarray) -> np.ndarray:
        telling = FURNISHING["rooms"][self._empty.name].get("telling", [])
        pieces = [piece for piece in self.pieces if piece.kind in telling]
        if not pieces:
            return np.ones(len(eyes), bool)
        points = np.array([piece.frame.at(x * piece.size[0], -0.4) for piece in pieces for x in (-0.3, 0, 0.3)])
        return (abs(np.angle((points[:, None] - eyes) / (aims - eyes))) < _IN_VIEW).any(axis=0)


def _is_used(piece: Piece) -> bool:
    return bool(piece.object) or piece.kind in SLOTS["put_on"]


def _is_tall(piece: Piece) -> bool:
    return piece.size[2] > BLOCKS_THE_VIEW


def _as_boxes(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag] * 2)
