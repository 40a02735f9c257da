"""`svlta generate` and `svlta show`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from generation import console


def _lever(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="For ablations")


def generate(
    out: Annotated[Path, typer.Option(help="The folder for the corpus.")] = Path("svlta"),
    seed: Annotated[int, typer.Option(help="Another seed gives other videos. The reference corpus is seed 0.")] = 0,
    scale: Annotated[float, typer.Option(help="1 is the paper's size; at most 100.")] = 1.0,
    simulator: Annotated[str, typer.Option(help="Whose homes to plan in.")] = "builtin",
    traversal: Annotated[str, _lever("dfs or bfs.")] = "dfs",
    reweighting: Annotated[bool, _lever("Draw every action about equally often.")] = True,
    permutation: Annotated[bool, _lever("Reorder each chain's blocks.")] = True,
    duration_diversity: Annotated[bool, _lever("Play steps at 1 to 8 times their natural length.")] = True,
    planning: Annotated[bool, _lever("Aim each video at the cells that the corpus lacks.")] = True,
    lean: Annotated[float | None, _lever("The lean towards short moments, from 0 to 1.")] = None,
    filter: Annotated[str, _lever("icgf, adversarial, random or none.")] = "icgf",
    filter_rate: Annotated[float | None, _lever("The most of each action's rows to drop.")] = None,
) -> None:
    """Plan the corpus, and write it as a folder that `load_dataset` reads.

    Example: `svlta generate --seed 7 --scale 0.05`
    """
    given = {name: value for name, value in locals().items() if name != "out" and value is not None}

    import pyarrow as pa

    from dataset_card.card import card
    from generation import pipeline
    from generation.balance.tjsd import tjsd
    from generation.corpus import Corpus, write_corpus
    from generation.rows import Configs
    from generation.settings import Settings

    settings = Settings.checked(**given)

    def make() -> Configs:
        with console.progress("Planning videos", pipeline.videos_to_plan(settings)) as advance:
            return pipeline.generate(settings, advance)

    manifest = write_corpus(out, settings.model_dump(), make, card)
    reached = tjsd(pa.concat_tables(Corpus(out, manifest).rows("default", split) for split in manifest.rows["default"]))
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


def show(
    ids: Annotated[list[str] | None, typer.Argument(help="Video or row ids. By default, four test videos.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the page and its videos.")] = Path("show"),
    data: console.Data = "svlta",
) -> None:
    """Write a page of videos, each with a timeline of its steps.

    Example: `svlta show --out show`
    """
    from dataset_card.viewer import write_viewer
    from generation.corpus import Corpus

    console.out.print(f"Open {write_viewer(Corpus.open(data), ids or [], out)} in a browser.")
