"""`svlta push`, `leaderboard`, `submit` and `paraphrase`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from evaluation import options
from generation import console
from generation.errors import SVLTAError

if TYPE_CHECKING:
    from generation.hub import Files

DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would go, and send nothing.")]

_SPACE_CARD = b"---\ntitle: SVLTA leaderboard\nsdk: static\napp_file: index.html\nlicense: mit\n---\n"


def _list(files: "Files") -> None:
    for name, content in files.items():
        console.out.print(f"{len(content) if isinstance(content, bytes) else content.stat().st_size:>13,}  {name}")


def push(
    repo: Annotated[str, typer.Argument(help="The dataset's ORG/NAME on the Hub.")],
    public: console.Public = False,
    dry_run: DryRun = False,
    videos: Annotated[
        Path | None, typer.Option(help="Publish this folder from `svlta render` instead, as a video dataset.")
    ] = None,
    config: Annotated[str, typer.Option(help="With --videos: whose rows go with them.")] = "qa",
    split: console.Split = "test",
    data: console.Data = "svlta",
    overwrite: console.Overwrite = False,
) -> None:
    """Upload the corpus and its card in one commit, with your `hf auth login`.

    Example: `svlta push my-org/svlta --dry-run`
    """
    from dataset_card import release
    from generation import hub
    from generation.corpus import Corpus

    hub.check_id(repo)
    corpus = Corpus.open(data)
    with TemporaryDirectory(prefix="svlta-") as scratch:
        if corpus.films:
            files = release.filmed_files(corpus, repo, Path(scratch))
        elif videos:
            files = release.rendered_files(corpus, config, split, videos, repo, Path(scratch))
        else:
            files = release.corpus_files(corpus, repo)
        _list(files)
        console.out.print(
            "Nothing was sent." if dry_run else f"Published at {hub.publish(repo, 'dataset', files, public, overwrite)}"
        )


def leaderboard(
    runs: Annotated[list[str], typer.Argument(help="Runs, folders of them, or a Hub dataset of merged submissions.")],
    out: Annotated[Path, typer.Option(help="The folder for the page.")],
    push: Annotated[str | None, typer.Option(help="Then publish it as this static Space, ORG/NAME.")] = None,
    public: console.Public = False,
    data: Annotated[
        list[str] | None, typer.Option(help="The runs' corpus; repeat it for several. By default svlta.")
    ] = None,
    annotations: Annotated[list[Path] | None, typer.Option(help="Another dataset that some runs are on.")] = None,
    durations: options.Durations = None,
    fit: Annotated[list[Path] | None, typer.Option(help="Training annotations that some runs had as --fit.")] = None,
    overwrite: console.Overwrite = False,
) -> None:
    """Score runs again from their predictions, and rank them on a page.

    Example: `svlta leaderboard runs --out board`
    """
    from dataset_card.leaderboard import write_leaderboard
    from generation import hub

    if push:
        hub.check_id(push)
    board = write_leaderboard(runs, out, data or [], annotations or [], durations, fit or [], overwrite)
    for folder, reason in board.left_out.items():
        console.err.print(f"Left out {folder}: {reason}")
    for folder, reason in board.unranked.items():
        console.err.print(f"Shown without a rank, {folder}: {reason}")
    page = board.page
    console.out.print(f"The board has {board.runs} runs. Open {page} in a browser.")
    if push:
        console.out.print(
            f"Published at {hub.publish(push, 'space', {page.name: page, 'README.md': _SPACE_CARD}, public, overwrite)}"
        )


def submit(
    run: Annotated[Path, typer.Argument(help="A finished run's folder.")],
    to: Annotated[str, typer.Option(envvar="SVLTA_RESULTS", help="The Hub dataset that collects a board's runs.")],
    dry_run: DryRun = False,
) -> None:
    """Offer a run to a leaderboard, as a pull request. Keys, endpoints and local paths are left out.

    Example: `svlta submit runs/qwen --to my-org/svlta-results`
    """
    from dataset_card.submissions import Submission
    from generation import hub

    submission = Submission.read(run)
    _list(files := submission.files())
    console.out.print("Nothing was sent." if dry_run else f"Opened {hub.propose(to, files, f'Add {submission.name}')}")


def paraphrase(
    model: Annotated[str, typer.Option(help="A Hub id or folder, openai:NAME, or FILE.py:FUNCTION.")],
    base_url: Annotated[str | None, typer.Option(help="The endpoint of an openai: model.")] = None,
    key_env: Annotated[str | None, typer.Option(help="The environment variable that holds its key.")] = None,
    work: Annotated[Path, typer.Option(help="Where the rewrites are kept, so that a rerun resumes.")] = Path(
        "paraphrases"
    ),
    data: Annotated[Path, typer.Option(help="The corpus's folder.")] = Path("svlta"),
    overwrite: console.Overwrite = False,
    keep_answers: console.KeepAnswers = False,
) -> None:
    """Add a `paraphrase` column: each query in a language model's words, where they keep its meaning.

    Example: `svlta paraphrase --model HuggingFaceTB/SmolLM2-135M-Instruct`
    """
    from dataset_card import paraphrases
    from evaluation.vidllm.routes import resolve

    given = {
        "model": model,
        "base_url": base_url,
        "key_env": key_env,
        "prompt": paraphrases.PROMPT,
        "max_new_tokens": 60,
    }
    choice, asking = resolve(None, {name: value for name, value in given.items() if value is not None})
    if choice.route == "blind" or not data.is_dir():
        raise SVLTAError(
            "Paraphrasing needs a language model, and a corpus in a folder of your own to add the column to."
        )
    for outcome, count in paraphrases.paraphrase(data, choice, asking, work, overwrite, keep_answers).most_common():
        console.out.print(f"{count:>5,} {outcome}")
    console.out.print("A rejected query stands in for its rewrite. Ask in them with `svlta eval --column paraphrase`.")
