"""The options by which a command takes somebody else's dataset in place of a config."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Another dataset"

Config = Annotated[str | None, typer.Option(help="default, qa, shift_high_bias, shift_low_bias or needle.")]
Annotations = Annotated[
    Path | None, typer.Option(help="An annotation file, in place of --config.", rich_help_panel=_PANEL)
]
Durations = Annotated[
    Path | None, typer.Option(help="The videos' durations, for Charades-STA: its JSON or CSV.", rich_help_panel=_PANEL)
]
Videos = Annotated[Path | None, typer.Option(help="The folder that holds the videos.", rich_help_panel=_PANEL)]
Fit = Annotated[
    Path | None, typer.Option(help="Training annotations, to fit the blind baselines on.", rich_help_panel=_PANEL)
]
