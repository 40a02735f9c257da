"""The video stream of a file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import IO, Any

import av
from av.stream import Disposition

from svlta.generation.common.errors import UnreadableVideo
from svlta.generation.video.files import PYAV

# The pictures may end before the annotated duration by the larger of these two.
MAX_MISSING_SECONDS = 2.0
MAX_MISSING_SHARE = 0.03
MAX_PIXEL_STRETCH = 16  # beyond this, the header is wrong
ALLOWANCE = 1e-6  # keeps a time such as 0.1 × 3 from falling a hair short of its frame


def check_length(end: float, duration: float) -> None:
    if duration - end > max(MAX_MISSING_SECONDS, MAX_MISSING_SHARE * duration):
        raise UnreadableVideo(f"its pictures end at {end:.1f} s, but it is annotated as {duration:g} s long.")


@dataclass
class Track:
    """The video stream of an open file."""

    file: av.container.InputContainer
    stream: av.VideoStream

    def __post_init__(self) -> None:
        self.codec = self.stream.codec_context
        self.tick = self.stream.time_base or Fraction(1)
        self.start = round(Fraction(self.file.start_time or 0, av.time_base) / self.tick)
        self.frame_ticks = float(1 / (self.stream.guessed_rate or Fraction(25)) / self.tick)
        self._first_stretch = self.codec.sample_aspect_ratio

    def seconds(self, stamp: Any) -> Any:
        return (stamp - self.start) * float(self.tick)

    def pixel_stretch(self) -> float:
        """A pixel's width over its height. The container has the say, until the codec announces a change."""
        latest = self.codec.sample_aspect_ratio
        stretch = float((self.stream.sample_aspect_ratio if latest == self._first_stretch else latest) or 1)
        return stretch if 1 / MAX_PIXEL_STRETCH <= stretch <= MAX_PIXEL_STRETCH else 1

    def packets(self) -> Iterator[av.Packet]:
        """As many as can be read. PyAV raises IndexError on meeting a stream that the header did not announce."""
        with suppress(av.InvalidDataError, av.EOFError, IndexError):
            yield from self.file.demux(self.stream)


@contextmanager
def track_in(source: IO[bytes]) -> Iterator[Track]:
    options = {
        "protocol_whitelist": "none",  # Playlists are among the formats that FFmpeg knows, and must fetch nothing.
        "fflags": "-genpts",  # PyAV would invent missing timestamps, in the wrong order where there are B-frames.
    }
    # Before version 19, a title that is not UTF-8 keeps PyAV from opening the file.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if PYAV < 19 else {}
    source.seek(0)
    # Given as `options`, these crash PyAV 15 on formats that announce their streams late, such as MPEG-PS and FLV.
    with av.open(source, "r", container_options=options, **lenient) as file:
        streams = [stream for stream in file.streams.video if _is_moving(stream)]
        if not streams:
            raise UnreadableVideo("it has no video stream that can be decoded.")
        yield Track(file, max(streams, key=_prominence))


def _is_moving(stream: av.VideoStream) -> bool:
    return stream.codec_context is not None and not stream.disposition & Disposition.attached_pic


def _prominence(stream: av.VideoStream) -> tuple[bool, int]:
    return bool(stream.disposition & Disposition.default), stream.codec_context.width * stream.codec_context.height
