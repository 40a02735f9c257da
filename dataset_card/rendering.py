"""`svlta.render`."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from svlta.generation.activity.home import FPS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.parallel import Cores
from svlta.generation.common.ray_cluster import Cluster
from svlta.generation.corpus.reader import Corpus
from svlta.generation.video.frames import SIZE, checked_size
from svlta.generation.video.render import render_videos, videos_of


def render(
    config: str,
    out: Location,
    *,
    split: str = "test",
    limit: int | None = None,
    size: tuple[int, int] = SIZE,
    fps: float = FPS,
    workers: int | None = None,
    ray: str | None = None,
    address: str | Sequence[str] = (),
    recordings: Location | None = None,
    timeout: float | None = None,
    data: Location = "svlta",
    overwrite: bool = False,
) -> list[Path]:
    """Write a split's videos as H.264 MP4 files, and give their paths. Call it again to resume.

    They are drawn on every core, or on the `ray` cluster. A corpus that was planned for VirtualHome is filmed by the
    simulators at `address`. With a lower `fps`, only the frames at that rate are drawn.

    Example:
        svlta.render("qa", "videos", limit=1, size=(32, 24))
    """
    corpus = Corpus.open(data)
    folder = Path(out)
    size = checked_size(size)
    videos = dict(islice(videos_of(corpus.planned(config, split)).items(), limit))
    if corpus.manifest.drawn:
        if address or recordings:
            raise SVLTAError("--address and --recordings need a corpus from `svlta generate --simulator virtualhome`.")
        corpus.mention_look()
        spread = Cores(workers) if ray is None else Cluster(ray)
        render_videos(videos, folder, size, spread, overwrite=overwrite, fps=fps)
    elif fps != FPS:
        raise SVLTAError(f"VirtualHome films this corpus, always at {FPS} frames a second. Leave out --fps.")
    elif address and ray is None and not workers:
        from svlta.dataset_card.filming import film

        addresses = [address] if isinstance(address, str) else list(address)
        film(corpus, videos, folder, size, addresses, Path(recordings) if recordings else None, timeout, overwrite)
    else:
        raise SVLTAError(
            "VirtualHome films this corpus. Give an --address for each running simulator, and no --ray or --workers."
        )
    return [folder / f"{name}.mp4" for name in videos]
