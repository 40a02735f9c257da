"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from svlta.generation.common.errors import SVLTAError
from svlta.generation.rows.configs import CONFIGS

_CONFIGS = f"One of {', '.join(CONFIGS)}."
_PANEL = "Another dataset"
FRAMES = "How many even frames. With --fps, the most. By default 32; for stories one a second, and for long 256."

Data = Annotated[str, typer.Option(help="The corpus: a folder that `svlta generate` wrote, or a Hub id.")]
Config = Annotated[str, typer.Option(help=_CONFIGS)]
ConfigOrNone = Annotated[str | None, typer.Option(help=_CONFIGS)]
Split = Annotated[str, typer.Option(help="train, validation or test.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Only the first so many rows.")]
Size = Annotated[str, typer.Option(help="The frames' WIDTHxHEIGHT.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one a core.")]
Ray = Annotated[
    str | None, typer.Option(help="Work on the running Ray cluster at HOST:PORT or ray://HOST:PORT, and not here.")
]
Graphs = Annotated[
    Path | None,
    typer.Option(help="A folder of saved scene graphs, TestScene1_graph.json to 7.", rich_help_panel="VirtualHome"),
]
Address = Annotated[str | None, typer.Option(help="A running simulator's HOST:PORT.", rich_help_panel="VirtualHome")]
Public = Annotated[bool, typer.Option("--public", help="Let everybody see it. By default it is private.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace what is in the way, even if it is not ours or has been changed.")
]
KeepAnswers = Annotated[
    bool, typer.Option("--keep-answers", help="Resume a function whose answers vary, without checking them.")
]
More = Annotated[list[str] | None, typer.Argument(hidden=True)]
"""The further values of an option that takes several, as in `--model a b`."""
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

Annotations = Annotated[
    Path | None, typer.Option(help="An annotation file, in place of --config.", rich_help_panel=_PANEL)
]
Durations = Annotated[
    Path | None, typer.Option(help="The videos' durations, for Charades-STA: its JSON or CSV.", rich_help_panel=_PANEL)
]
Videos = Annotated[Path | None, typer.Option(help="The folder that holds the videos.", rich_help_panel=_PANEL)]
Fields = Annotated[
    str | None, typer.Option(help="What your file calls its fields: video=clip,window=when.", rich_help_panel=_PANEL)
]
SkipMissing = Annotated[
    bool, typer.Option("--skip-missing", help="Go on without the videos that --videos lacks.", rich_help_panel=_PANEL)
]
Fit = Annotated[
    Path | None, typer.Option(help="Training annotations, to fit the blind baselines on.", rich_help_panel=_PANEL)
]


def under(panel: str) -> Callable[..., Any]:
    """Makes options that the help lists under one heading."""
    return lambda help, *names, **limits: typer.Option(*names, help=help, rich_help_panel=panel, **limits)


def read_size(text: str) -> tuple[int, int]:
    from svlta.generation.video.frames import checked_size

    sides = text.lower().replace("×", "x").split("x")
    return checked_size(tuple(int(side) if side.strip().isdecimal() else side for side in sides))


def read_frames(text: str) -> int | list[int]:
    """One number, or several for a sweep."""
    counts = text.replace(",", " ").split()
    if not counts or not all(count.isdecimal() and len(count) < 100 for count in counts):
        raise SVLTAError(f"--frames is a number, or several as in 8,16,32, and not {text!r:.40}.")
    return int(counts[0]) if len(counts) == 1 else list(map(int, counts))
