"""Recognising a video file by its content."""

import zipfile

from svlta.generation.common.errors import UnreadableVideo
from svlta.generation.common.files import file_digest
from svlta.generation.video.files import Video, opened


def video_digest(video: Video) -> str:
    try:
        with opened(video) as file:
            return file_digest(file)
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise UnreadableVideo(f"Cannot read the video {video}: {error}") from None
