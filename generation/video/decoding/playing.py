"""The way to read any file: every frame is decoded, and timed as FFmpeg does."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import av
import numpy as np

from svlta.generation.common.errors import UnreadableVideo
from svlta.generation.video.decoding.screen import Screen
from svlta.generation.video.decoding.track import ALLOWANCE, Track, check_length, track_in

# In formats whose files can be joined end to end, a longer step in the timestamps, in seconds, starts a new clock.
MAX_STEP_BACK = 0.5
MAX_STEP_FORWARD = 10.0
MAX_DECODER_DELAY = 4  # frames


def playing(source: IO[bytes], duration: float, times: np.ndarray, screen: Screen) -> np.ndarray:
    """Decodes every frame, and holds each until the next is due. The first is also shown before its time."""
    order = np.argsort(times)
    due = times[order] + ALLOWANCE
    done = 0
    with track_in(source) as track:
        clock = _Clock(track)
        frames = _every_frame(track, clock)
        first = next(frames, None)
        if first is None:
            raise UnreadableVideo("none of its pictures can be decoded.")
        held_since = clock.time_of(first)
        held = first, track.pixel_stretch()
        screen.set_up(*held)
        for frame in frames:
            start = clock.time_of(frame)
            if start < held_since:
                continue  # A player drops a frame whose time has passed.
            passed = int(np.searchsorted(due, start))
            if passed > done:
                screen.show(*held, order[done:passed])
                done = passed
            held = frame, track.pixel_stretch()
            held_since = start
        check_length(clock.end, duration)
        screen.show(*held, order[done:])
    return screen.frames


def _every_frame(track: Track, clock: "_Clock") -> Iterator[av.VideoFrame]:
    for packet in track.packets():
        clock.adjust(packet)
        try:
            # An empty packet repeats the picture before it, but would tell the decoder that the stream is over.
            frames = track.codec.decode(packet) if packet.size else []
        except MemoryError:
            raise
        except av.FFmpegError:
            continue  # A player carries on after damage.
        clock.extend_to(packet)
        yield from frames
    with suppress(av.FFmpegError):
        yield from track.codec.decode(None)


class _Clock:
    """Times frames by FFmpeg's rules, where timestamps may be missing, out of order, or start afresh."""

    def __init__(self, track: Track) -> None:
        self.end = 0.0  # of the pictures so far, in seconds
        self._track = track
        self._may_jump = bool(track.file.format.flags & av.format.Flags.ts_discont.value)
        self._offset = 0  # makes up for the jumps so far
        self._next_dts: int | None = None
        self._keyframe_dts: int | None = None
        self._next_stamp: float | None = None
        self._delay = 0.0
        self._latest = {"pts": -math.inf, "dts": -math.inf}
        self._faults = {"pts": 0, "dts": 0}

    def adjust(self, packet: av.Packet) -> None:
        """Restamps a packet so that it follows on from those before a jump."""
        if packet.dts is not None:
            if self._may_jump and self._next_dts is not None:
                jump = packet.dts + self._offset - self._next_dts
                if not -MAX_STEP_BACK <= jump * self._track.tick <= MAX_STEP_FORWARD:
                    self._offset -= jump
            packet.dts += self._offset
            self._next_dts = packet.dts
        if packet.pts is not None:
            packet.pts += self._offset
        if self._next_dts is not None:
            self._next_dts += round(packet.duration or self._track.frame_ticks)
        if packet.is_keyframe and self._keyframe_dts is None:
            self._keyframe_dts = packet.dts

    def extend_to(self, packet: av.Packet) -> None:
        """An intact packet that gives no frame still says that the picture stays on show."""
        if packet.dts is not None and not packet.is_discard:
            self.end = max(self.end, self._track.seconds(packet.dts + (packet.duration or 0)))

    def time_of(self, frame: av.VideoFrame) -> float:
        """When the next frame out of the decoder is shown, in seconds."""
        stamp: float | None = self._likelier_stamp(frame)
        if stamp is None:
            stamp = self._track.start if self._next_stamp is None else self._next_stamp
        elif self._next_stamp is None and frame.pts is None:
            self._delay = self._decoder_delay(stamp)
        self._next_stamp = stamp + (frame.duration or self._track.frame_ticks)
        self.end = max(self.end, self._track.seconds(self._next_stamp - self._delay))
        return self._track.seconds(stamp - self._delay)

    def _likelier_stamp(self, frame: av.VideoFrame) -> int | None:
        """Of a frame's two timestamps, the kind that has gone backwards less often."""
        for kind, stamp in (("pts", frame.pts), ("dts", frame.dts)):
            if stamp is not None:
                self._faults[kind] += stamp <= self._latest[kind]
                self._latest[kind] = stamp
        trusts_pts = frame.dts is None or self._faults["pts"] <= self._faults["dts"]
        return frame.pts if frame.pts is not None and trusts_pts else frame.dts

    def _decoder_delay(self, first_stamp: float) -> float:
        """AVI has only times of decoding, so a frame bears that of the later packet which pushed it out."""
        delay = 0 if self._keyframe_dts is None else first_stamp - self._keyframe_dts
        return delay if 0 < round(delay / self._track.frame_ticks) <= MAX_DECODER_DELAY else 0
