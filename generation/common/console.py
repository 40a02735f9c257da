"""Where results and messages are printed, and progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

# Users' text is never read as markup. In a notebook too, messages are plain lines and not a box each.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False)


def counted(count: int, noun: str) -> str:
    """As in "1 query" and "2,000 queries"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


@contextmanager
def progress(description: str, total: int, done: int = 0, logged: bool = True) -> Iterator[Callable[..., None]]:
    """Gives a function that counts finished work. If `logged`, a log file gets a line for each tenth."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=err, disable=not (err.is_terminal and total)) as bar:
        task = bar.add_task(description, total=total, completed=done)

        def advance(count: int = 1) -> None:
            nonlocal done
            before, done = done, done + count
            bar.advance(task, count)
            if logged and not err.is_terminal and 10 * done // total > 10 * before // total:
                err.print(f"{description}: {done:,} of {total:,}")

        yield advance
