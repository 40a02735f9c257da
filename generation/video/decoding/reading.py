"""Reading from a video file the pictures that a player shows at given times.

Time counts from the start of the container, which may be before the first picture. There are two ways to read:
`skipping` decodes only what the wanted frames depend on, and `playing` decodes everything, as FFmpeg does.
"""

import zipfile
from collections.abc import Mapping

import av
import numpy as np

from svlta.generation.common.errors import SVLTAError, UnreadableVideo
from svlta.generation.video.decoding.playing import playing
from svlta.generation.video.decoding.screen import Blank, Screen, Size
from svlta.generation.video.decoding.skipping import CannotSkip, skipping
from svlta.generation.video.decoding.track import track_in
from svlta.generation.video.files import Video, opened


def decode(video: Video, duration: float, times: np.ndarray, size: Size | None, blank: Blank) -> np.ndarray:
    """The frame on show at each time, from a file that should last for `duration`."""
    path = video.get("path") if isinstance(video, Mapping) else video
    try:
        with opened(video) as source:
            try:
                return skipping(source, duration, times, Screen(len(times), size, blank))
            except (CannotSkip, av.FFmpegError):
                pass  # Leaving this block frees the frames of the first try.
            return playing(source, duration, times, Screen(len(times), size, blank))
    except UnreadableVideo as error:
        raise UnreadableVideo(f"Cannot read the video {path}: {error}") from None
    except (MemoryError, SVLTAError):
        raise  # The request is at fault, not the file.
    except (av.FFmpegError, OSError, LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise UnreadableVideo(f"Cannot read the video {path}: {type(error).__name__}: {error}") from None


def duration_of(video: Video) -> float:
    """In seconds, as the file states it."""
    try:
        with opened(video) as source, track_in(source) as track:
            if not track.file.duration:
                raise UnreadableVideo("it does not state its duration.")
            return track.file.duration / av.time_base
    except (UnreadableVideo, av.FFmpegError, OSError) as error:
        raise UnreadableVideo(f"Cannot read the video {video}: {error}") from None
