"""What every command shares: its options, its progress bars, and how it fails."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from generation.errors import SVLTAError

Data = Annotated[str, typer.Option(help="The corpus: a folder that `svlta generate` wrote, or a Hub id.")]
Config = Annotated[str, typer.Option(help="default, qa, shift_high_bias, shift_low_bias or needle.")]
Split = Annotated[str, typer.Option(help="train, validation or test.")]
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
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

# Users' text is never read as markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def under(panel: str) -> Callable[..., Any]:
    """Makes options that the help lists under one heading."""
    return lambda help, *names, **limits: typer.Option(*names, help=help, rich_help_panel=panel, **limits)


def read_size(text: str) -> tuple[int, int]:
    from generation.frames import checked_size

    sides = text.lower().replace("×", "x").split("x")
    return checked_size(tuple(int(side) if side.strip().isdecimal() else side for side in sides))


@contextmanager
def progress(description: str, total: int, done: int = 0, logged: bool = True) -> Iterator[Callable[..., None]]:
    """Gives a function that counts finished work. If `logged`, a log file gets a line for each tenth."""
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=err, disable=not err.is_terminal
    ) as bar:
        task = bar.add_task(description, total=total, completed=done)

        def advance(count: int = 1) -> None:
            nonlocal done
            before, done = done, done + count
            bar.advance(task, count)
            if logged and not err.is_terminal and 10 * done // total > 10 * before // total:
                err.print(f"{description}: {done:,} of {total:,}")

        yield advance


def _about(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A benchmark that tells whether a model knows when something happens in a video. Start with `svlta generate`."""
    if show_version:
        out.print(version("svlta"))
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
