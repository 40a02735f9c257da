"""`svlta lmms-eval`."""

from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.evaluation.commands.app import print_findings

_asking = options.under("Asking, as for svlta eval")


def lmms_eval(
    out: Annotated[Path, typer.Option(help="The folder for the tasks, which lmms-eval takes as --include_path.")],
    data: options.Data = "svlta",
    videos: Annotated[
        Path | None, typer.Option(help="A folder from `svlta render`, for back ends that need files.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    prompt: Annotated[str | None, _asking("With {query}. By default the config's.")] = None,
    column: Annotated[str | None, _asking("query (the default), sentence or paraphrase.")] = None,
    frames: Annotated[int | None, _asking(options.FRAMES)] = None,
    fps: Annotated[float | None, _asking("Frames at this rate, in place of a fixed number.")] = None,
    size: Annotated[str | None, _asking("The frames' WIDTHxHEIGHT; by default 448x336.")] = None,
    unit: Annotated[str | None, _asking("seconds (the default), percent or frames.")] = None,
    max_new_tokens: Annotated[int | None, _asking("The longest answer; by default 1024.")] = None,
) -> None:
    """Write a task of lmms-eval for each config, such as `svlta_qa`.

    Example: `svlta lmms-eval --out tasks`
    """
    from svlta.evaluation.lmms.writing import lmms_eval

    tasks = lmms_eval(
        out,
        data=data,
        videos=videos,
        prompt=prompt,
        column=column,
        frames=frames,
        fps=fps,
        size=options.read_size(size) if size else None,
        unit=unit,
        max_new_tokens=max_new_tokens,
        overwrite=overwrite,
    )
    print_findings(tasks, as_json)
