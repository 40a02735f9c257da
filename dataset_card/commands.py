"""`svlta generate`, `show` and `render`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from generation import console
from generation.errors import SVLTAError

_lever, _filming = console.under("For ablations"), console.under("VirtualHome")


def generate(
    out: Annotated[Path, typer.Option(help="The folder for the corpus.")] = Path("svlta"),
    seed: Annotated[int, typer.Option(help="Another seed gives other videos. The reference corpus is seed 0.")] = 0,
    scale: Annotated[float, typer.Option(help="1 is the paper's size; at most 100.")] = 1.0,
    simulator: Annotated[str, typer.Option(help="Whose homes to plan in: builtin or virtualhome.")] = "builtin",
    graphs: console.Graphs = None,
    address: console.Address = None,
    traversal: Annotated[str, _lever("dfs or bfs.")] = "dfs",
    reweighting: Annotated[bool, _lever("Draw every action about equally often.")] = True,
    permutation: Annotated[bool, _lever("Reorder each chain's blocks.")] = True,
    duration_diversity: Annotated[bool, _lever("Play steps at 1 to 8 times their natural length.")] = True,
    planning: Annotated[bool, _lever("Aim each video at the cells that the corpus lacks.")] = True,
    lean: Annotated[float | None, _lever("The lean towards short moments, from 0 to 1.")] = None,
    filter: Annotated[str, _lever("icgf, adversarial, random or none.")] = "icgf",
    filter_rate: Annotated[float | None, _lever("The most of each action's rows to drop.")] = None,
    overwrite: console.Overwrite = False,
) -> None:
    """Plan the corpus, and write it as a folder that `load_dataset` reads.

    Example: `svlta generate --seed 7 --scale 0.05`
    """
    given = {
        name: value
        for name, value in locals().items()
        if name not in ("out", "graphs", "address", "overwrite") and value is not None
    }

    import pyarrow as pa

    from dataset_card.card import card
    from generation import pipeline
    from generation.balance.tjsd import tjsd
    from generation.settings import Settings
    from generation.writer import corpus_output, write_corpus

    settings, homes = Settings.checked(**given), None
    if simulator != "virtualhome" and (graphs or address):
        raise SVLTAError("--graphs and --address need --simulator virtualhome.")
    with corpus_output(out, overwrite) as output:
        if simulator == "virtualhome":
            from generation.virtualhome.facts import home_of
            from generation.virtualhome.sources import read_scenes

            homes = [home_of(scene, number) for number, scene in enumerate(read_scenes(graphs, address))]
        with console.progress("Planning videos", pipeline.videos_to_plan(settings)) as advance:
            configs = pipeline.generate(settings, advance, homes)
        manifest = write_corpus(output, settings.model_dump(), configs, card)
    reached = tjsd(pa.concat_tables(configs["default"].values()))
    for config, splits in manifest.rows.items():
        console.out.print(
            f"{config:16} " + ", ".join(f"{count:,} {split}" for split, count in splits.items()) + " rows"
        )
    console.out.print("Temporal bias (TJSD): " + ", ".join(f"{value:.3f} {level}" for level, value in reached.items()))
    if scale < 1:
        console.out.print(
            "A small corpus cannot fill every action's 55 cells. `svlta audit` shows what chance alone gives."
        )
    console.out.print(f'Wrote corpus {manifest.fingerprint}. Load it with load_dataset("{out.as_posix()}", "qa").')
    if homes:
        console.out.print("Film it with: svlta render --config qa --address HOST:PORT --out filmed")


def show(
    ids: Annotated[list[str] | None, typer.Argument(help="Video or row ids. By default, four test videos.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the page and its videos.")] = Path("show"),
    data: console.Data = "svlta",
    overwrite: console.Overwrite = False,
) -> None:
    """Write a page of videos, each with a timeline of its steps.

    Example: `svlta show --out show`
    """
    from dataset_card.viewer import write_viewer
    from generation.corpus import Corpus

    console.out.print(f"Open {write_viewer(Corpus.open(data), ids or [], out, overwrite)} in a browser.")


def render(
    config: console.Config,
    out: Annotated[Path, typer.Option(help="The folder for the videos.")],
    split: console.Split = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many videos.")] = None,
    size: console.Size = "448x336",
    workers: console.Workers = None,
    ray: console.Ray = None,
    address: Annotated[list[str] | None, _filming("A running simulator's HOST:PORT. Repeat it for several.")] = None,
    recordings: Annotated[
        Path | None, _filming("A folder that the simulators see under the same path. By default, inside --out.")
    ] = None,
    timeout: Annotated[float, _filming("Seconds to wait for one step.", min=1, max=86_400)] = 520,
    data: console.Data = "svlta",
    overwrite: console.Overwrite = False,
) -> None:
    """Write a split's videos as H.264 MP4 files: drawn, or filmed by VirtualHome. Run it again to resume.

    Example: `svlta render --config qa --split test --out videos --limit 10`
    """
    from generation import export
    from generation.cluster import Cluster
    from generation.corpus import Corpus
    from generation.shards import Cores

    corpus, sides = Corpus.open(data), console.read_size(size)
    videos = dict(islice(export.videos_of(corpus.planned(config, split)).items(), limit))
    if corpus.manifest.drawn:
        if address or recordings:
            raise SVLTAError("--address and --recordings need a corpus from `svlta generate --simulator virtualhome`.")
        corpus.mention_look()
        export.render(videos, out, sides, Cores(workers) if ray is None else Cluster(ray), overwrite=overwrite)
        console.out.print(f"{len(videos):,} videos are in {out}")
    elif address and ray is None and not workers:
        from dataset_card.filmed import film

        film(corpus, videos, out, sides, address, recordings, timeout, overwrite)
        console.out.print(
            f'{len(videos):,} videos are in {out}. Use it with --data {out}, or load_dataset("{out}", "{config}").'
        )
    else:
        raise SVLTAError(
            "VirtualHome films this corpus. Give an --address for each running simulator, and no --ray or --workers."
        )
