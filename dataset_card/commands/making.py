"""`svlta generate`, `show`, `render` and `paraphrase`."""

from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.evaluation.commands.app import print_findings
from svlta.generation.common import console
from svlta.generation.common.errors import SVLTAError

_lever = options.under("For ablations")
_filming = options.under("VirtualHome")


def generate(
    out: Annotated[Path, typer.Option(help="The folder for the corpus.")] = Path("svlta"),
    seed: Annotated[int, typer.Option(help="Another seed gives other videos. The reference corpus is seed 0.")] = 0,
    scale: Annotated[float, typer.Option(help="1 is the paper's size; at most 100.")] = 1.0,
    config: Annotated[
        list[str] | None,
        typer.Option(help="Make only these, one or more, and keep the folder's others."),
    ] = None,
    more: options.More = None,
    simulator: Annotated[str, typer.Option(help="Whose homes to plan in: builtin or virtualhome.")] = "builtin",
    graphs: options.Graphs = None,
    address: options.Address = None,
    traversal: Annotated[str, _lever("dfs or bfs.")] = "dfs",
    reweighting: Annotated[bool, _lever("Draw every action about equally often.")] = True,
    permutation: Annotated[bool, _lever("Reorder each chain's blocks.")] = True,
    duration_diversity: Annotated[bool, _lever("Play steps at 1 to 8 times their natural length.")] = True,
    planning: Annotated[bool, _lever("Aim each video at the cells that the corpus lacks.")] = True,
    lean: Annotated[float | None, _lever("The lean towards short moments, from 0 to 1.")] = None,
    filter: Annotated[str, _lever("icgf, adversarial, random or none.")] = "icgf",
    filter_rate: Annotated[float | None, _lever("The most of each action's rows to drop.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Plan the corpus, and write it as a folder that `load_dataset` reads.

    Example: `svlta generate --seed 7 --scale 0.05`
    """
    from svlta.dataset_card.generating import generate

    if more and not config:
        raise SVLTAError(f"`svlta generate` takes only options. Did you mean --config or --out {more[0]}?")
    generated = generate(
        out,
        seed,
        scale,
        configs=[*config, *(more or [])] if config else None,
        overwrite=overwrite,
        simulator=simulator,
        graphs=graphs,
        address=address,
        traversal=traversal,
        reweighting=reweighting,
        permutation=permutation,
        duration_diversity=duration_diversity,
        planning=planning,
        lean=lean,
        filter=filter,
        filter_rate=filter_rate,
    )
    print_findings(generated)


def show(
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            help="A run's folder, to watch its failures; or video or row ids. By default, four test videos."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the page and its videos.")] = Path("show"),
    data: options.Data = "svlta",
    videos: options.Videos = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a page of videos, each with a timeline of its steps.

    Example: `svlta show --out show`
    """
    from svlta.dataset_card.viewer import show

    console.out.print(f"Open {show(ids or [], out, data=data, videos=videos, overwrite=overwrite)} in a browser.")


def render(
    config: options.Config,
    out: Annotated[Path, typer.Option(help="The folder for the videos.")],
    split: options.Split = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many videos.")] = None,
    size: options.Size = "448x336",
    fps: Annotated[float, typer.Option(help="Frames a second, up to 10. Fewer take less time to draw.")] = 10,
    workers: options.Workers = None,
    ray: options.Ray = None,
    address: Annotated[list[str] | None, _filming("A running simulator's HOST:PORT. Repeat it for several.")] = None,
    recordings: Annotated[
        Path | None, _filming("A folder that the simulators see under the same path. By default, inside --out.")
    ] = None,
    timeout: Annotated[float | None, _filming("Seconds to wait for one step.", min=1, max=86_400)] = None,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Write a split's videos as H.264 MP4 files: drawn, or filmed by VirtualHome. Run it again to resume.

    Example: `svlta render --config qa --split test --out videos --limit 10`
    """
    from svlta.dataset_card.rendering import render

    videos = render(
        config,
        out,
        split=split,
        limit=limit,
        size=options.read_size(size),
        fps=fps,
        workers=workers,
        ray=ray,
        address=address or [],
        recordings=recordings,
        timeout=timeout,
        data=data,
        overwrite=overwrite,
    )
    console.out.print(f"{out} has the {console.counted(len(videos), 'video')}.")
    if address:
        console.out.print(f'Use them with --data {out}, or load_dataset("{out}", "{config}").')


def paraphrase(
    model: Annotated[str, typer.Option(help="A Hub id or folder, openai:NAME, or FILE.py:FUNCTION.")],
    base_url: Annotated[str | None, typer.Option(help="The endpoint of an openai: model.")] = None,
    key_env: Annotated[str | None, typer.Option(help="The environment variable that holds its key.")] = None,
    work: Annotated[Path, typer.Option(help="Where the rewrites are kept, so that a rerun resumes.")] = Path(
        "paraphrases"
    ),
    data: Annotated[Path, typer.Option(help="The corpus's folder.")] = Path("svlta"),
    overwrite: options.Overwrite = False,
    keep_answers: options.KeepAnswers = False,
) -> None:
    """Add a `paraphrase` column: each query in a language model's words, where they keep its meaning.

    Example: `svlta paraphrase --model HuggingFaceTB/SmolLM2-135M-Instruct`
    """
    from svlta.dataset_card.paraphrases import paraphrase

    found = paraphrase(
        model, base_url=base_url, key_env=key_env, work=work, data=data, overwrite=overwrite, keep_answers=keep_answers
    )
    print_findings(found)
