"""SVLTA: a benchmark that tells whether a model knows when something happens in a video."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evaluation.scoring import score as score
    from evaluation.vidllm.answers import parse_answer as parse_answer
    from generation.balance.tjsd import tjsd as tjsd
    from generation.builder import SVLTA as SVLTA
    from generation.errors import SVLTAError as SVLTAError
    from generation.frames import frames as frames
    from generation.recipe import steps as steps

# Each name is imported on first use, so that `import svlta` and `svlta --help` answer at once.
_MODULES = {
    "SVLTA": "generation.builder",
    "SVLTAError": "generation.errors",
    "frames": "generation.frames",
    "parse_answer": "evaluation.vidllm.answers",
    "score": "evaluation.scoring",
    "steps": "generation.recipe",
    "tjsd": "generation.balance.tjsd",
}
__all__ = ["SVLTA", "SVLTAError", "frames", "parse_answer", "score", "steps", "tjsd"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'svlta' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__


def _claim_packages(as_command: bool) -> None:
    """Our packages have common names, which a file in the user's folder may hide."""
    for package in ("generation", "evaluation", "dataset_card"):
        ours = Path(__file__).resolve().parent / package / "__init__.py"
        while (spec := find_spec(package)) and (found := Path(spec.origin or package).resolve()) != ours:
            folder = found.parent.parent if found.name == "__init__.py" else found.parent
            others = [entry for entry in sys.path if Path(entry).resolve() != folder]
            if not as_command or others == sys.path:
                raise ImportError(
                    f"{found} hides SVLTA's own `{package}` package. Rename it, or work in another folder."
                )
            sys.path[:] = others


def _commands() -> dict[str, Any]:
    from dataset_card.commands import generate, render, show
    from dataset_card.publishing import leaderboard, paraphrase, push, submit
    from evaluation.annotations.commands import debias, export
    from evaluation.audit.commands import audit
    from evaluation.commands import compare, evaluate, score
    from evaluation.grounding.commands import adapt, features, shift, train

    making = generate, show, render, export, paraphrase
    judging = evaluate, score, compare, features, train, shift, adapt, audit, debias
    commands: tuple[Any, ...] = (*making, *judging, push, leaderboard, submit)
    return {command.__name__.replace("evaluate", "eval"): command for command in commands}


def main() -> None:
    from generation.console import run_commands

    run_commands(_commands())


_claim_packages(as_command=__name__ == "__main__" or Path(sys.argv[0]).stem == "svlta")

if __name__ == "__main__":
    main()
