"""Video files: writing H.264 that a browser plays, and finding a file's bytes."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from svlta.generation.activity.home import FPS

Video = str | Path | Mapping[str, Any]
"""A path, `zip://MEMBER::ARCHIVE` as `datasets` gives it, or the `path` and `bytes` of a `datasets` column."""

_BT601 = 6  # FFmpeg's code for the colour matrix that it converts with; untagged, a browser may guess another

PYAV = int(av.__version__.split(".")[0])
# There is a process on every core. Before version 17, PyAV converts on one thread and takes no such argument.
ONE_THREAD: dict[str, Any] = {"threads": 1} if PYAV >= 17 else {}


def encode(
    pictures: Iterable[np.ndarray],
    size: tuple[int, int],
    fps: Fraction = Fraction(FPS),
    duration: Fraction | None = None,
) -> bytes:
    """An MP4 file. With a `duration` in seconds, the last picture is shown only until then."""
    # FFmpeg moves the index to the front by opening the file again, so it needs a real one.
    with TemporaryDirectory(prefix="svlta-") as scratch:
        path = Path(scratch, "video.mp4")
        _write(pictures, size, fps, duration, path)
        return path.read_bytes()


def _write(
    pictures: Iterable[np.ndarray],
    size: tuple[int, int],
    fps: Fraction,
    duration: Fraction | None,
    path: Path,
) -> None:
    # One thread, as there is a process on every core. Without `cpu-independent`, the bytes vary from run to run.
    options = {"preset": "veryfast", "threads": "1", "x264-params": "cpu-independent=1"}
    # The file's clock must be able to tell both a picture's time and the end.
    ticks_a_picture = (duration * fps).denominator if duration else 1
    if ticks_a_picture > 1:
        options["bf"] = "0"  # MP4 keeps the length of the last stored picture alone, so that must be the last shown.
    with av.open(str(path), "w", "mp4", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("libx264", fps, options)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.colorspace = *size, "yuv420p", _BT601
        codec.time_base = tick = 1 / (fps * ticks_a_picture)
        for packet in _packets(stream, pictures, ticks_a_picture):
            if duration and packet.pts is not None:
                packet.duration = min(ticks_a_picture, round(duration / tick) - packet.pts)
            file.mux(packet)


def _packets(stream: av.VideoStream, pictures: Iterable[np.ndarray], ticks_a_picture: int) -> Iterator[av.Packet]:
    converter = VideoReformatter()
    for index, picture in enumerate(pictures):
        frame = converter.reformat(av.VideoFrame.from_ndarray(picture, "rgb24"), format="yuv420p", **ONE_THREAD)
        frame.pts = index * ticks_a_picture
        yield from stream.encode(frame)
    yield from stream.encode()


def opened(video: Video) -> IO[bytes]:
    """A file object, so that a name from a stranger's dataset is never taken for an address."""
    if isinstance(video, Mapping):
        return io.BytesIO(video["bytes"]) if video.get("bytes") else opened(video["path"])
    if not str(video).startswith("zip://"):
        return Path(video).open("rb")
    member, archive = str(video).removeprefix("zip://").split("::", 1)
    with zipfile.ZipFile(archive) as files:
        return io.BytesIO(files.read(member))


def content_of(video: Video) -> bytes:
    with opened(video) as file:
        return file.read()


def bytes_in(video: Video) -> int:
    with opened(video) as file:
        return file.seek(0, io.SEEK_END)
