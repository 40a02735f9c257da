"""From a home's plan to its rooms, and the pieces that stand in them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import cycle, pairwise

from svlta.generation.activity.vocabulary import OBJECTS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.plan import CATALOGUE, HomePlan
from svlta.generation.homes.plane import Frame, box_round

WALL = 0.06  # each room's half of a wall
CEILING = 2.8
DOOR_WIDTH, DOOR_HEIGHT = 1.7, 2.35
_CORNER = 0.7  # kept free for the next wall's pieces
_PITCH = 1.3  # the least wall that a place takes, so that no two can be confused


@dataclass(frozen=True)
class Wall:
    """The inner face of a wall. Its frame starts at the left end, as seen from the room."""

    frame: Frame
    length: float
    doors: tuple[float, ...]

    def stretches(self, corner: float, jamb: float) -> list[tuple[float, float]]:
        """The parts between the doorways, short of the corners and the jambs by the given margins."""
        gap = DOOR_WIDTH / 2 + jamb
        edges = [corner, *(door + sign * gap for door in self.doors for sign in (-1, 1)), self.length - corner]
        return [(left, right) for left, right in zip(edges[::2], edges[1::2], strict=True) if right > left]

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
    def box(self) -> tuple[float, float, float, float]:
        return self.frame.box(-self.size[0] / 2, -self.size[1], self.size[0] / 2, 0)


@dataclass(frozen=True)
class Room:
    name: str
    box: tuple[float, float, float, float]
    walls: tuple[Wall, ...]
    pieces: tuple[Piece, ...]
    hangings: tuple[tuple[str, Frame], ...]
    finishes: dict[str, tuple[str, str]]

    def holds(self, point: complex, margin: float = 1e-6) -> bool:
        return _within(self.box, point, margin)


@dataclass(frozen=True, eq=False)
class FloorPlan:
    rooms: tuple[Room, ...]
    side: int
    colours: dict[str, str]
    light: str
    """The colour that multiplies the baked light."""


def floor_plan(home: HomePlan) -> FloorPlan:
    return FloorPlan(tuple(_room(name, home) for name in home.rooms), home.side, asdict(home.colours), home.light)


def _within(box: Sequence[float], point: complex, margin: float) -> bool:
    return box[0] - margin <= point.real <= box[2] + margin and box[1] - margin <= point.imag <= box[3] + margin


def _room(name: str, home: HomePlan) -> Room:
    entry = home.rooms[name]
    walls = _walls(entry.box, [complex(*door) for door in home.doors])
    pieces = list(_along_walls(name, entry.walls, walls))
    others = [other.box for other in home.rooms.values() if other is not entry]
    hangings = tuple(_hangings(name, pieces, others))
    if name == "kitchen":
        pieces += _worktops(walls, pieces)
    for wall, kind in zip(walls, cycle(CATALOGUE["corners"][name])):
        if not wall.doors or wall.doors[0] > DOOR_WIDTH / 2 + _CORNER:
            pieces.append(_piece(kind, wall.frame_at(0.34, 0.12)))
    for spelling, x, y, degrees in entry.middle:
        pieces.append(_piece(spelling, Frame(complex(x, y), 1j ** (degrees // 90))))
    finishes = {part: getattr(entry, part) for part in ("floor", "wall", "trim")}
    return Room(name, entry.box, walls, tuple(pieces), hangings, finishes)


def _walls(box: Sequence[float], doors: list[complex]) -> tuple[Wall, ...]:
    west = box[0] + WALL
    south = box[1] + WALL
    east = box[2] - WALL
    north = box[3] - WALL
    corners = [complex(west, north), complex(east, north), complex(east, south), complex(west, south)]
    walls = []
    for left, right in pairwise([*corners, corners[0]]):
        length = abs(right - left)
        turn = (right - left) / length
        seen = [(door - left) / turn for door in doors]
        along = sorted(door.real for door in seen if abs(door.imag - WALL) < 1e-6 and 0 < door.real < length)
        walls.append(Wall(Frame(left, turn), length, tuple(along)))
    return tuple(walls)


def _piece(spelling: str, frame: Frame) -> Piece:
    kind, _, carried = spelling.partition(":")
    return Piece(kind, frame, tuple(CATALOGUE["pieces"][kind]["size"]), carried or (kind if kind in OBJECTS else ""))


def _widths(group: str) -> list[float]:
    """The wall that each piece of a group takes."""
    pieces = [_piece(spelling, Frame(0, 1)) for spelling in group.split()]
    if len(pieces) > 1:
        return [piece.size[0] + 0.14 for piece in pieces]
    return [max(piece.size[0] + 0.1, _PITCH if piece.object else 0) for piece in pieces]


def _along_walls(room: str, groups: Sequence[str], walls: Sequence[Wall]) -> Iterator[Piece]:
    """Deal the groups, in order, to the free stretches of wall, so that the gaps are as even as they can be."""
    stretches = [(wall, *ends) for wall in walls for ends in wall.stretches(_CORNER, 0.1)]
    widths = [sum(_widths(group)) for group in groups]

    @cache
    def deal(stretch: int, first: int) -> tuple[float, tuple[int, ...]]:
        if stretch == len(stretches):
            return (0.0 if first == len(groups) else float("inf")), ()
        _, left, right = stretches[stretch]
        options = []
        for end in range(first, len(groups) + 1):
            if (slack := right - left - sum(widths[first:end])) >= 0:
                cost, rest = deal(stretch + 1, end)
                options.append((round(cost + slack**2 / (end - first + 1), 6), (end, *rest)))
        return min(options)

    cost, ends = deal(0, 0)
    if cost == float("inf"):
        raise SVLTAError(f"the pieces do not fit along the {room}'s walls")
    for (wall, left, right), (first, end) in zip(stretches, pairwise((0, *ends)), strict=True):
        gap = (right - left - sum(widths[first:end])) / max(end - first, 1)
        along = left + gap / 2
        for group in groups[first:end]:
            for spelling, width in zip(group.split(), _widths(group), strict=True):
                yield _piece(spelling, wall.frame_at(along + width / 2))
                along += width
            along += gap


def _worktops(walls: Sequence[Wall], pieces: list[Piece]) -> list[Piece]:
    """Fill the gaps between a kitchen's pieces with worktop."""
    _, depth, height = CATALOGUE["pieces"]["worktop"]["size"]
    fillers = []
    for index, wall in enumerate(walls):
        standing = [piece for piece in pieces if piece.frame.turn == wall.frame.turn]
        spans = sorted((abs(piece.frame.origin - wall.frame.origin), piece.size[0] / 2) for piece in standing)
        for left, right in wall.stretches(depth if index % 2 else 0, 0.12):
            taken = [edge for middle, half in spans if left < middle < right for edge in (middle - half, middle + half)]
            edges = [left, *taken, right]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                if end - start > 0.02:
                    fillers.append(Piece("worktop", wall.frame_at((start + end) / 2), (end - start, depth, height)))
    return fillers


def _hangings(room: str, pieces: list[Piece], other_rooms: Sequence[Sequence[float]]) -> Iterator[tuple[str, Frame]]:
    kinds = cycle(CATALOGUE["hangings"][room])
    for piece in pieces:
        if piece.object in CATALOGUE["above"]:
            yield CATALOGUE["above"][piece.object], piece.frame
        elif not CATALOGUE["pieces"][piece.kind].get("bare"):
            outside = not any(_within(box, piece.frame.at(0, 0.3), 0.1) for box in other_rooms)
            windowed = outside and piece.size[2] < 1
            yield next(kind for kind in kinds if kind != "window" or windowed), piece.frame


def wall_boxes(plan: FloorPlan) -> list[tuple[float, float, float, float]]:
    return [
        box_round([wall.frame.at(left, 0), wall.frame.at(right, WALL)])
        for room in plan.rooms
        for wall in room.walls
        for left, right in wall.stretches(-WALL, 0)
    ]
