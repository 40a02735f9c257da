"""`svlta.render`."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from svlta.generation.activity.home import FPS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.parallel import Cores, Spread
from svlta.generation.common.ray_cluster import Cluster
from svlta.generation.corpus.reader import Corpus
from svlta.generation.video.frames import SIZE, checked_size
from svlta.generation.video.render import Videos, listed, render_file, render_videos, videos_of


def render(
    config: str | Videos,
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

    In place of a config, give a video from `svlta.script`, a row, or a list of them. For one video, `out` can be the
    name of an `.mp4` file.

    Example:
        svlta.render("qa", "videos", limit=1, size=(32, 24), fps=1)
        svlta.render(svlta.script(["open fridge"], home=3), "fridge.mp4", size=(32, 24), fps=1)
    """
    folder = Path(out)
    size = checked_size(size)
    spread = Cores(workers) if ray is None else Cluster(ray)
    if not isinstance(config, str):
        if address or recordings:
            raise SVLTAError("VirtualHome films a corpus's splits. With --address or --recordings, name a config.")
        videos = {row["video_id"]: row["recipe"] for row in listed(config)}
        return _render_given(dict(islice(videos.items(), limit)), folder, size, spread, overwrite, fps)
    corpus = Corpus.open(data)
    videos = dict(islice(videos_of(corpus.planned(config, split)).items(), limit))
    if corpus.manifest.drawn:
        if address or recordings:
            raise SVLTAError("--address and --recordings need a corpus from `svlta generate --simulator virtualhome`.")
        corpus.mention_look()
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


def _render_given(
    videos: dict[str, str], out: Path, size: tuple[int, int], spread: Spread, overwrite: bool, fps: float
) -> list[Path]:
    if out.suffix.lower() != ".mp4":
        render_videos(videos, out, size, spread, overwrite=overwrite, fps=fps)
        return [out / f"{name}.mp4" for name in videos]
    if len(videos) != 1:
        raise SVLTAError(f"{out} can hold one video, and there are {len(videos):,}. Give --out the name of a folder.")
    [recipe] = videos.values()
    render_file(recipe, out, size, overwrite, fps)
    return [out]
