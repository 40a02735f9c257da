"""Video files: writing H.264 that a browser plays, and reading frames by their true times."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from itertools import chain, compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from generation.errors import UnreadableVideo
from generation.homes import FPS

Video = str | Path | Mapping[str, Any]
"""A path, `zip://MEMBER::ARCHIVE` as `datasets` gives it, or the `path` and `bytes` of a `datasets` column."""

_BT601 = 6  # FFmpeg's code for the colour matrix that it converts with; untagged, a browser may guess another


def encode(pictures: Iterable[np.ndarray], size: tuple[int, int], preset: str = "veryfast") -> bytes:
    # FFmpeg moves the index to the front by opening the file again, so it needs a real one.
    with TemporaryDirectory(prefix="svlta-") as scratch:
        _write(pictures, size, preset, path := Path(scratch, "video.mp4"))
        return path.read_bytes()


def _write(pictures: Iterable[np.ndarray], size: tuple[int, int], preset: str, path: Path) -> None:
    with av.open(str(path), "w", "mp4", options={"movflags": "faststart"}) as file:
        # One thread, as there is a process on every core. Without `cpu-independent`, the bytes vary from run to run.
        stream = file.add_stream("libx264", FPS, {"preset": preset, "threads": "1", "x264-params": "cpu-independent=1"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.colorspace = *size, "yuv420p", _BT601
        converter = VideoReformatter()
        for index, picture in enumerate(pictures):
            frame = converter.reformat(av.VideoFrame.from_ndarray(picture, "rgb24"), format="yuv420p", threads=1)
            frame.pts = index
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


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


def decode(video: Video, times: np.ndarray, size: tuple[int, int] | None) -> np.ndarray:
    """The frame on show at each time."""
    path = video.get("path") if isinstance(video, Mapping) else video
    try:
        with opened(video) as source:
            stamps, needed = _wanted(source, times)
            source.seek(0)
            pictures = _decoded(source, set(stamps), needed, size)
        return np.stack([pictures[stamp] for stamp in stamps])
    except (av.FFmpegError, OSError, LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise UnreadableVideo(f"Cannot read the video {path}: {type(error).__name__}: {error}") from None


def _open(source: Any) -> av.container.InputContainer:
    # Playlists are among the formats that FFmpeg knows; no protocol is allowed, so they can fetch nothing.
    return av.open(source, "r", options={"protocol_whitelist": "none"})


def _wanted(source: Any, times: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Each time's timestamp, and which packets lie between a keyframe and a wanted frame."""
    with _open(source) as file:
        stream = file.streams.video[0]
        packets = np.array(
            [(packet.pts, packet.is_keyframe, packet.is_discard) for packet in file.demux(stream) if packet.size],
            dtype=np.int64,
        )
        tick = float(stream.time_base or 1)
    stamps, keyframes = packets[:, 0], np.flatnonzero(packets[:, 1])
    shown = np.flatnonzero(packets[:, 2] == 0)
    shown = shown[np.argsort(stamps[shown])]
    chosen = shown[np.searchsorted((stamps[shown] - stamps[shown[0]]) * tick, times + 1e-7, side="right") - 1]
    needed = np.zeros(len(packets), dtype=bool)
    for index in chosen:
        needed[keyframes[stamps[keyframes] <= stamps[index]].max(initial=0) : index + 1] = True
    return stamps[chosen].tolist(), needed


def _decoded(source: Any, stamps: set[int], needed: np.ndarray, size: tuple[int, int] | None) -> dict[int, np.ndarray]:
    pictures, converter = {}, VideoReformatter()
    with _open(source) as file:
        stream = file.streams.video[0]
        packets = compress(
            (packet for packet in file.demux(stream) if packet.size), needed[: needed.nonzero()[0][-1] + 1]
        )
        for packet in chain(packets, [None]):
            stream.codec_context.skip_frame = "DEFAULT" if packet is None or packet.pts in stamps else "NONREF"
            for frame in stream.codec_context.decode(packet):
                if frame.pts in stamps:
                    picture = np.rot90(
                        converter.reformat(frame, format="rgb24").to_ndarray(), round(frame.rotation / 90)
                    )
                    if size and picture.shape[1::-1] != size:
                        picture = np.asarray(ImageOps.pad(Image.fromarray(picture), size))
                    pictures[frame.pts] = picture
    return pictures
