"""From decoded frames to the pictures that a player shows."""

from collections.abc import Callable
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from svlta.generation.video.files import ONE_THREAD

Size = tuple[int, int]
Blank = Callable[[int, Size], np.ndarray]
"""Makes room for a number of frames of a size."""

_CONVERTIBLE_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}  # FFmpeg's codes; it refuses others, or takes them for BT.601


class Screen:
    """Collects frames as a player shows them: in RGB, upright, with square pixels, and fitted between black bars."""

    def __init__(self, count: int, size: Size | None, blank: Blank) -> None:
        self._count = count
        self._size = size
        self._blank = blank
        self._converter = VideoReformatter()

    def set_up(self, first: av.VideoFrame, stretch: float) -> None:
        """The file's first frame gives the orientation and the natural size, whichever times are asked for."""
        self._turn = _turn_of(first)
        self._size = self._size or self._natural_size(first, stretch)
        self.frames = self._blank(self._count, self._size)

    def show(self, frame: av.VideoFrame, stretch: float, slots: np.ndarray) -> None:
        picture = self._rgb(frame)
        if self._turn.swaps_axes:
            picture = picture.swapaxes(0, 1)
        picture = picture[:: self._turn.down, :: self._turn.across]
        self.frames[slots] = _fitted(picture, self._natural_size(frame, stretch), self.frames.shape[2:0:-1])

    def _natural_size(self, frame: av.VideoFrame, stretch: float) -> Size:
        width = max(round(frame.width * stretch), 1)
        return (frame.height, width) if self._turn.swaps_axes else (width, frame.height)

    def _rgb(self, frame: av.VideoFrame) -> np.ndarray:
        # RGB has no matrix, but PyAV 15 heeds the frame's matrix and range only if the target's differ from them.
        return self._converter.reformat(
            frame,
            format="rgb24",
            src_colorspace=None if frame.colorspace in _CONVERTIBLE_MATRICES else Colorspace.ITU601,
            src_color_range=ColorRange.JPEG if frame.color_range == ColorRange.JPEG else ColorRange.MPEG,
            dst_color_range=ColorRange.JPEG,
            dst_colorspace=Colorspace.FCC,
            **ONE_THREAD,
        ).to_ndarray()


@dataclass(frozen=True)
class _Turn:
    """Any quarter turn or mirroring: a swap of the axes, and then a direction along each."""

    swaps_axes: bool = False
    across: int = 1
    down: int = 1


def _turn_of(frame: av.VideoFrame) -> _Turn:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _Turn()
    # The point (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    swaps_axes = abs(b) > abs(a)
    across, down = (c, b) if swaps_axes else (a, d)
    return _Turn(swaps_axes, -1 if across < 0 else 1, -1 if down < 0 else 1)


def _fitted(picture: np.ndarray, natural: Size, size: tuple[int, ...]) -> np.ndarray:
    width, height = size
    if picture.shape[1::-1] == natural == size:
        return picture
    scale = min(width / natural[0], height / natural[1])
    inner = max(round(natural[0] * scale), 1), max(round(natural[1] * scale), 1)
    corner = round((width - inner[0]) / 2), round((height - inner[1]) / 2)
    canvas = Image.new("RGB", (width, height))
    canvas.paste(Image.fromarray(picture).resize(inner), corner)
    return np.asarray(canvas)
