"""What the simulator writes while it records: which frames show which step, and their retiming to the recipe's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from svlta.generation.activity.vocabulary import Action
from svlta.generation.common.errors import NotFilmed
from svlta.generation.virtualhome.scenes import SIMULATOR

_ROW = re.compile(r"^\d+ (\w+) (\d{1,7}) (\d{1,7})\s*$", re.MULTILINE)
_MAX_MISSING = 2  # frames of a row; each call skips one number, and builds may differ by another


@dataclass(frozen=True)
class _Row:
    verb: str
    first: int
    last: int


class Recording:
    """One video's recording, taken in call by call. `takes` has each step's frames."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "0"
        self.timings = self.folder / f"ftaa_{folder.name}.txt"
        self.takes: list[list[Path]] = []
        self._verbs: list[str] = []
        self._after_a_walk = False

    def add(self, action: Action) -> None:
        """Call when the simulator has performed the action, and nothing since."""
        rows = self._new_rows()
        verb = "PUTBACK" if action.target else SIMULATOR["verbs"][action.kind].upper()
        if not self.takes:
            # Nothing tells the lead-in's rows from a walk inserted before the first step, and neither is kept.
            rows = [row for row in rows[-1:] if row.verb == verb]
        if not rows and action.is_move:
            # It had nowhere to go.
            rows = [_Row(verb, 0, 0)]
        if not rows or [row.verb for row in rows] != ["WALK"] * (len(rows) - 1) + [verb]:
            raise NotFilmed(f"for {action.name!r} the simulator did {' '.join(row.verb for row in rows) or 'nothing'}")
        *inserted, own = rows
        # The simulator walks by itself if it is not near enough. After a walk to the same place, that is the rest of
        # that walk. After anything else it is cut out.
        if self._after_a_walk and not action.is_move:
            self.takes[-1] += [frame for row in inserted for frame in self._frames(row)]
        # The end of a call's last row is never written, and a file with that number is left from another run.
        self.takes.append(self._frames(_Row(verb, own.first, own.last - 1)))
        self._after_a_walk = action.kind == "walk"

    def _new_rows(self) -> list[_Row]:
        """The file is written anew after each call, with the rows of all calls since the reset."""
        text = self.timings.read_text(encoding="utf-8-sig", errors="replace") if self.timings.exists() else ""
        rows = [_Row(verb, int(first), int(last)) for verb, first, last in _ROW.findall(text)]
        known = self._verbs
        self._verbs = [row.verb for row in rows]
        if self._verbs[: len(known)] != known:
            raise NotFilmed("the simulator was reset in mid-video; is another program using it?")
        return rows[len(known) :]

    def _frames(self, row: _Row) -> list[Path]:
        # By number and not by listing the folder, which is never emptied.
        paths = [self.folder / f"Action_{number:04}_0_normal.png" for number in range(row.first, row.last + 1)]
        written = [path for path in paths if path.exists()]
        if len(paths) - len(written) > _MAX_MISSING:
            raise NotFilmed(f"only {len(written)} of the {len(paths)} frames of a {row.verb} were written")
        return written


def retimed(takes: Sequence[list[Path]], counts: Sequence[int], size: tuple[int, int]) -> Iterator[np.ndarray]:
    """Each take stretched or squeezed to its count, from its first frame to its last. An empty take holds still."""
    still = next(take[0] for take in takes if take)
    for take, count in zip(takes, counts, strict=True):
        take = take or [still]
        still = take[-1]
        for index, repeats in groupby(np.linspace(0, len(take) - 1, count).round().astype(int)):
            picture = _picture(take[index], size)
            yield from (picture for _ in repeats)


def _picture(path: Path, size: tuple[int, int]) -> np.ndarray:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return np.asarray(ImageOps.pad(image.convert("RGB"), size))
    except OSError as error:
        raise NotFilmed(f"{path.name} is damaged: {error}") from None
