"""From a home's plan to its rooms, and the pieces that stand in them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import cycle, pairwise

from svlta.generation.activity.vocabulary import OBJECTS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.plan import CATALOGUE, HomePlan, Pin, RoomPlan
from svlta.generation.homes.plane import Box, Frame, Point, box_round

WALL = 0.06  # each room's half of a wall
CEILING = 2.8
DOOR_WIDTH, DOOR_HEIGHT = 1.7, 2.35
CORNER = 0.7  # kept free for the next wall's pieces
JAMB = 0.1  # kept free beside a doorway
_THRESHOLD = 0.9  # the floor that is kept clear inside a doorway
_PITCH = 1.3  # the least wall that a place takes, so that no two can be confused

Span = tuple[float, float]
"""A part of a wall, by its ends."""


@dataclass(frozen=True)
class Wall:
    """The inner face of a wall. Its frame starts at the left end, as seen from the room."""

    frame: Frame
    length: float
    doors: tuple[float, ...]

    def stretches(self, corner: float, jamb: float) -> list[Span]:
        """The parts between the doorways, short of the corners and the jambs by the given margins."""
        gap = DOOR_WIDTH / 2 + jamb
        edges = [corner, *(door + sign * gap for door in self.doors for sign in (-1, 1)), self.length - corner]
        return [(left, right) for left, right in zip(edges[::2], edges[1::2], strict=True) if right > left]

    def spans(self, pieces: Iterable["Piece"]) -> list[Span]:
        """The parts that those of the pieces take which stand against it."""
        spans = []
        for piece in pieces:
            seen = (piece.frame.origin - self.frame.origin) / self.frame.turn
            if piece.frame.turn == self.frame.turn and abs(seen.imag) < 1e-6:
                half = piece.size[0] / 2
                spans.append((seen.real - half, seen.real + half))
        return spans

    def frame_at(self, along: float, out: float = 0.0) -> Frame:
        return Frame(self.frame.at(along, -out), self.frame.turn)


@dataclass(frozen=True)
class Piece:
    kind: str
    frame: Frame
    size: tuple[float, float, float]
    object: str = ""
    """The vocabulary's object that the piece is, or carries."""

    @property
    def box(self) -> Box:
        return self.frame.box(-self.size[0] / 2, -self.size[1], self.size[0] / 2, 0)


@dataclass(frozen=True)
class Room:
    name: str
    box: Box
    walls: tuple[Wall, ...]
    pieces: tuple[Piece, ...]
    hangings: tuple[tuple[str, Frame], ...]
    finishes: dict[str, tuple[str, str]]

    def holds(self, point: complex, margin: float = 1e-6) -> bool:
        return _within(self.box, point, margin)

    @property
    def thresholds(self) -> list[Box]:
        half = DOOR_WIDTH / 2
        return [wall.frame.box(at - half, -_THRESHOLD, at + half, 0) for wall in self.walls for at in wall.doors]


@dataclass(frozen=True, eq=False)
class FloorPlan:
    rooms: tuple[Room, ...]
    side: int
    colours: dict[str, str]
    light: str
    """The colour that multiplies the baked light."""


def floor_plan(home: HomePlan) -> FloorPlan:
    boxes = [room.box for room in home.rooms.values()]
    rooms = tuple(_room(name, room, home.doors, boxes) for name, room in home.rooms.items())
    return FloorPlan(rooms, home.side, asdict(home.colours), home.light)


def _room(name: str, entry: RoomPlan, doors: Sequence[Point], all_rooms: Sequence[Box]) -> Room:
    walls = _walls(entry.box, doors)
    pinned = [_pinned_piece(pin) for pin in entry.pinned]
    against_walls = [piece for piece in pinned if any(wall.spans([piece]) for wall in walls)]
    pieces = [*_along_walls(name, entry.walls, walls), *against_walls]
    hangings = tuple(_hangings(name, pieces, all_rooms))
    if name == "kitchen":
        pieces += _worktops(walls, pieces)
    for wall, kind in zip(walls, cycle(CATALOGUE["corners"][name])):
        if not wall.doors or wall.doors[0] > DOOR_WIDTH / 2 + CORNER:
            pieces.append(piece_of(kind, wall.frame_at(0.34, 0.12)))
    pieces += [piece for piece in pinned if piece not in against_walls]
    finishes = {part: getattr(entry, part) for part in ("floor", "wall", "trim")}
    return Room(name, entry.box, walls, tuple(pieces), hangings, finishes)


def _within(box: Box, point: complex, margin: float) -> bool:
    return box[0] - margin <= point.real <= box[2] + margin and box[1] - margin <= point.imag <= box[3] + margin


def _walls(box: Box, doors: Sequence[Point]) -> tuple[Wall, ...]:
    west = box[0] + WALL
    south = box[1] + WALL
    east = box[2] - WALL
    north = box[3] - WALL
    corners = [complex(west, north), complex(east, north), complex(east, south), complex(west, south)]
    walls = []
    for left, right in pairwise([*corners, corners[0]]):
        length = abs(right - left)
        turn = (right - left) / length
        seen = [(complex(*door) - left) / turn for door in doors]
        along = sorted(door.real for door in seen if abs(door.imag - WALL) < 1e-6 and 0 < door.real < length)
        walls.append(Wall(Frame(left, turn), length, tuple(along)))
    return tuple(walls)


def piece_of(spelling: str, frame: Frame) -> Piece:
    kind, _, carried = spelling.partition(":")
    return Piece(kind, frame, tuple(CATALOGUE["pieces"][kind]["size"]), carried or (kind if kind in OBJECTS else ""))


def _pinned_piece(pin: Pin) -> Piece:
    spelling, x, y, degrees = pin
    return piece_of(spelling, Frame(complex(x, y), 1j ** (degrees // 90)))


def _widths(group: str) -> list[float]:
    """The wall that each piece of a group takes."""
    pieces = [piece_of(spelling, Frame(0, 1)) for spelling in group.split()]
    if len(pieces) > 1:
        return [piece.size[0] + 0.14 for piece in pieces]
    return [max(piece.size[0] + 0.1, _PITCH if piece.object else 0) for piece in pieces]


def _along_walls(room: str, groups: Sequence[str], walls: Sequence[Wall]) -> Iterator[Piece]:
    """Deal the groups, in order, to the free stretches of wall."""
    stretches = [(wall, *ends) for wall in walls for ends in wall.stretches(CORNER, JAMB)]
    widths = [sum(_widths(group)) for group in groups]
    ends = _most_even([right - left for _, left, right in stretches], widths)
    if ends is None:
        raise SVLTAError(f"the pieces do not fit along the {room}'s walls")
    for (wall, left, right), (first, end) in zip(stretches, pairwise((0, *ends)), strict=True):
        gap = (right - left - sum(widths[first:end])) / max(end - first, 1)
        along = left + gap / 2
        for group in groups[first:end]:
            for spelling, width in zip(group.split(), _widths(group), strict=True):
                yield piece_of(spelling, wall.frame_at(along + width / 2))
                along += width
            along += gap


def _most_even(lengths: list[float], widths: list[float]) -> tuple[int, ...] | None:
    """Where each stretch's share of the widths ends, so that the gaps are as even as they can be."""

    @cache
    def deal(stretch: int, first: int) -> tuple[float, tuple[int, ...]]:
        if stretch == len(lengths):
            return (0.0 if first == len(widths) else math.inf), ()
        options = []
        for end in range(first, len(widths) + 1):
            if (slack := lengths[stretch] - sum(widths[first:end])) < 0:
                break
            cost, rest = deal(stretch + 1, end)
            options.append((round(cost + slack**2 / (end - first + 1), 6), (end, *rest)))
        return min(options)

    cost, ends = deal(0, 0)
    return None if cost == math.inf else ends


def less(stretches: list[Span], taken: list[Span]) -> list[Span]:
    for start, end in taken:
        parts = [part for left, right in stretches for part in ((left, min(right, start)), (max(left, end), right))]
        stretches = [(left, right) for left, right in parts if right > left]
    return stretches


def _worktops(walls: Sequence[Wall], pieces: list[Piece]) -> list[Piece]:
    """Fill the gaps between a kitchen's pieces with worktop."""
    _, depth, height = CATALOGUE["pieces"]["worktop"]["size"]
    fillers = []
    for index, wall in enumerate(walls):
        for start, end in less(wall.stretches(depth if index % 2 else 0, 0.12), wall.spans(pieces)):
            if end - start > 0.02:
                fillers.append(Piece("worktop", wall.frame_at((start + end) / 2), (end - start, depth, height)))
    return fillers


def _hangings(room: str, pieces: list[Piece], all_rooms: Sequence[Box]) -> Iterator[tuple[str, Frame]]:
    kinds = cycle(CATALOGUE["hangings"][room])
    for piece in pieces:
        if piece.object in CATALOGUE["above"]:
            yield CATALOGUE["above"][piece.object], piece.frame
        elif not CATALOGUE["pieces"][piece.kind].get("bare"):
            outside = not any(_within(box, piece.frame.at(0, 0.3), 0.1) for box in all_rooms)
            windowed = outside and piece.size[2] < 1
            yield next(kind for kind in kinds if kind != "window" or windowed), piece.frame


def wall_boxes(rooms: Iterable[Room]) -> list[Box]:
    return [
        box_round([wall.frame.at(left, 0), wall.frame.at(right, WALL)])
        for room in rooms
        for wall in room.walls
        for left, right in wall.stretches(-WALL, 0)
    ]
