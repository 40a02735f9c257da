"""Recognising a video file by its content."""

import zipfile

from generation.errors import UnreadableVideo
from generation.files import file_digest
from generation.video import Video, opened


def video_digest(video: Video) -> str:
    try:
        with opened(video) as file:
            return file_digest(file)
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise UnreadableVideo(f"Cannot read the video {video}: {error}") from None
