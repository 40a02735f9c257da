"""The quick way to read a file: only what the wanted frames depend on is decoded."""

from collections.abc import Iterator
from itertools import islice
from typing import IO

import av
import numpy as np
from av.video.frame import PictureType

from svlta.generation.video.decoding.screen import Screen
from svlta.generation.video.decoding.track import ALLOWANCE, Track, check_length, track_in

# In these, a packet is one picture and carries the time at which it is shown.
_TIMED_FORMATS = {"mp4", "matroska", "flv"}
_TIMED_CODECS = {"h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "mjpeg", "prores"}
_PACKET = np.dtype([("pts", np.int64), ("duration", np.int64), ("is_keyframe", bool), ("is_shown", bool)])


class CannotSkip(Exception):
    """The packets alone do not tell which picture is shown when."""


def skipping(source: IO[bytes], duration: float, times: np.ndarray, screen: Screen) -> np.ndarray:
    """Finds each time's frame among the packets, and decodes from the keyframe before it."""
    with track_in(source) as track:
        table = _packet_table(track)
    shown = np.flatnonzero(table["is_shown"])
    shown = shown[np.argsort(table["pts"][shown])]
    starts = track.seconds(table["pts"][shown])
    check_length(track.seconds((table["pts"] + table["duration"])[shown].max()), duration)

    chosen = shown[np.maximum(np.searchsorted(starts, times + ALLOWANCE, side="right") - 1, 0)]
    stamps = table["pts"][chosen]
    # The first frame sets up the screen. The last keyframe proves that the file's tail holds pictures.
    last_keyframe = shown[table["is_keyframe"][shown]][-1:]
    targets = np.unique([shown[0], *chosen, *last_keyframe])
    awaited = set(table["pts"][targets].tolist())

    with track_in(source) as track:
        for frame in _frames_of_runs(track, _runs(table, targets), frozenset(awaited)):
            if frame.pts != min(awaited, default=None):
                raise CannotSkip
            awaited.remove(frame.pts)
            if frame.pts == table["pts"][shown[0]]:
                screen.set_up(frame, track.pixel_stretch())
            if len(slots := np.flatnonzero(stamps == frame.pts)):
                screen.show(frame, track.pixel_stretch(), slots)
    if awaited:
        raise CannotSkip
    return screen.frames


def _packet_table(track: Track) -> np.ndarray:
    """A row for each packet, in the order of decoding."""
    if _TIMED_FORMATS.isdisjoint(track.file.format.name.split(",")):
        raise CannotSkip
    if track.codec.codec.canonical_name not in _TIMED_CODECS:
        raise CannotSkip
    table = np.fromiter((_table_row(track, packet) for packet in track.packets() if packet.size), _PACKET)
    if not table["is_shown"].any() or len(np.unique(table["pts"])) < len(table):
        raise CannotSkip
    # B-frames whose times never go back were stamped in the order of decoding, as in a copy from an AVI file.
    if track.codec.has_b_frames and (np.diff(table["pts"]) > 0).all():
        raise CannotSkip
    return table


def _table_row(track: Track, packet: av.Packet) -> tuple[int, int, bool, bool]:
    if packet.pts is None:
        raise CannotSkip
    return packet.pts, packet.duration or round(track.frame_ticks), packet.is_keyframe, not packet.is_discard


def _runs(table: np.ndarray, targets: np.ndarray) -> list[range]:
    """The stretches of packets that lead from a keyframe to the targets."""
    keyframes = np.flatnonzero(table["is_keyframe"])
    needed = np.zeros(len(table), dtype=bool)
    for target in targets:
        # In an open GOP, a frame shown before its own keyframe depends on the GOP before.
        usable = keyframes[(keyframes <= target) & (table["pts"][keyframes] <= table["pts"][target])]
        needed[usable.max(initial=0) : target + 1] = True
    edges = np.flatnonzero(np.diff(needed, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2)]


def _frames_of_runs(track: Track, runs: list[range], wanted: frozenset[int]) -> Iterator[av.VideoFrame]:
    """The wanted frames, for as long as the decoder bears out what the packets promised."""
    packets = (packet for packet in track.packets() if packet.size)
    position = 0
    for run in runs:
        frames = _frames_of_run(track, islice(packets, run.start - position, run.stop - position), wanted)
        position = run.stop
        for index, frame in enumerate(frames):
            # With intra refresh, what the container calls a keyframe is no whole picture.
            starts_badly = run.start > 0 and index == 0 and frame.pict_type != PictureType.I
            # An interlaced picture may be spread over two packets.
            if starts_badly or frame.is_corrupt or frame.interlaced_frame:
                raise CannotSkip
            if frame.pts in wanted:
                yield frame


def _frames_of_run(track: Track, packets: Iterator[av.Packet], wanted: frozenset[int]) -> Iterator[av.VideoFrame]:
    for packet in packets:
        # Only in H.264 does nothing depend on a "non-reference" frame. In HEVC, a higher temporal layer may.
        if track.codec.name == "h264":
            track.codec.skip_frame = "DEFAULT" if packet.pts in wanted else "NONREF"
        yield from track.codec.decode(packet)
    yield from track.codec.decode(None)
    track.codec.flush_buffers()
