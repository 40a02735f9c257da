"""Running the command line, and how it fails."""

import json
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from svlta.generation.common.console import err, out
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.findings import Findings


def print_findings(findings: Findings, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(findings))
    else:
        findings.print(out)


def _about(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A benchmark that tells whether a model knows when something happens in a video. Start with `svlta generate`."""
    if show_version:
        from svlta.generation.common.release import __version__

        out.print(__version__)
        raise typer.Exit


def run_commands(commands: dict[str, Callable[..., None]]) -> None:
    """Run the command line. A single command needs no name."""
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown"
    )
    if len(commands) > 1:
        app.callback(invoke_without_command=True)(_about)
    for name, command in commands.items():
        app.command(name)(command)
    try:
        app()
    except (SVLTAError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Ask for less at once, such as fewer --frames or a smaller --size.")


def _fail(message: str) -> None:
    err.print(f"Error: {message}", style="red")
    sys.exit(1)
