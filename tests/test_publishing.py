"""The Hub, the card, the leaderboard and paraphrases."""

import json
import re
import shutil
import sys

import pytest
from conftest import refused, run
from hub import Repo
from huggingface_hub import DatasetCard

from dataset_card import leaderboard
from dataset_card.paraphrases import objection
from dataset_card.submissions import find
from evaluation.evaluator import evaluate
from evaluation.questions import Asking
from evaluation.task import Task
from evaluation.vidllm.routes import Choice
from generation.corpus import Corpus
from generation.sentences import query
from generation.vocabulary import ACTIONS

MARKUP = "<img src=x onerror=alert(1)>"


def run_the_cards_example(card, work, env):
    (example,) = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
    # Otherwise `datasets` asks the real Hub's viewer for a Parquet export.
    offline = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"
    return run(sys.executable, "-c", offline + example, cwd=work, env=env).stdout


def test_push_is_one_private_commit_that_loads_by_its_name(work, hub, corpus, rows):
    env = hub.environment(work)
    (work / "svlta/secret.txt").write_text("mine")
    assert (
        "pictures/sample.webp" in run("svlta", "push", "us/svlta", "--dry-run", cwd=work, env=env).stdout
        and not hub.repos
    )
    repo = hub.repos["us/svlta"] = Repo(commits=[{"theirs.txt": b"theirs"}])
    hub.broken = True
    assert "run the command again" in refused("push", "us/svlta", cwd=work, env=env)
    hub.broken = False
    run("svlta", "push", "us/svlta", cwd=work, env=env)
    card = repo.files["README.md"].decode()
    assert repo.private and len(repo.commits) == 2 and "secret.txt" not in repo.files
    assert [config["config_name"] for config in DatasetCard(card).data.configs] == list(corpus.manifest.rows)
    assert set(re.findall(r"\]\((pictures/.*?)\)", card)) == {
        name for name in repo.files if name.startswith("pictures/")
    }
    assert rows[0]["query"] in run_the_cards_example(card, work, env)

    run("svlta", "generate", "--scale", 0.001, cwd=work)
    run("svlta", "push", "us/svlta", "--public", cwd=work, env=env)
    assert not repo.private and "theirs.txt" in repo.files and not set(corpus.manifest.files()) & set(repo.files)
    earlier = run("svlta", "audit", f"us/svlta@{1:040x}", "--sample", 0, "--json", cwd=work, env=env).stdout
    assert json.loads(earlier)["n"] == sum(corpus.manifest.rows["default"].values())


def test_videos_load_without_our_package_and_never_replace_or_expose_anything(filmed, hub, rows):
    env, command = hub.environment(filmed), ("push", "us/videos", "--videos", "videos/Charades_v1_480")
    hub.repos["us/videos"] = Repo(private=False)
    assert "add --public" in refused(*command, cwd=filmed, env=env)
    hub.repos["us/videos"] = Repo(commits=[{"README.md": b"theirs"}])
    assert "did not write" in refused(*command, cwd=filmed, env=env)
    del hub.repos["us/videos"]
    run("svlta", *command, cwd=filmed, env=env)
    assert hub.repos["us/videos"].private
    printed = run_the_cards_example(hub.repos["us/videos"].files["README.md"].decode(), filmed, env)
    assert printed in {f"{row['query']} {round(10 * row['duration'])}\n" for row in rows}


def made_run(work, name, config, answer, corpus=None):
    """A finished run whose model and answers are then replaced, leaving scores that no longer fit."""
    task, folder = (
        Task.of_corpus(corpus or Corpus.open(work / "svlta"), config, "test"),
        work / "runs" / str(len(list(work.glob("runs/*")))),
    )
    evaluate(Choice("blind"), task, Asking(), folder)
    result = json.loads((folder / "result.json").read_text())
    result["protocol"]["model"] = {
        "name": name,
        "endpoint": "https://private.example/v1",
        "request": {"key": "sk-secret"},
        "from": "/home/me/m",
    }
    (folder / "result.json").write_text(json.dumps(result | {"mIoU": 99.9}))
    lines = (
        json.dumps({"id": row["id"], "answer": answer(row), "served_by": "/home/me/m"}) + "\n"
        for row in task.rows.to_pylist()
    )
    (folder / "predictions.jsonl").write_text("".join(lines))
    return folder


def exact(row):
    return f"{row['start']} to {row['end']}"


def test_the_board_rescores_ranks_sorts_and_keeps_markup_as_text(work, page):
    made_run(work, "oracle", "qa", exact)
    made_run(work, "its twin", "qa", exact)
    made_run(work, MARKUP, "qa", lambda row: f"</script>{MARKUP}")
    run("svlta", "leaderboard", "runs", "--out", "board", cwd=work)
    page.goto((work / "board/index.html").as_uri())

    def column(index):
        return page.locator(f".board > tbody:visible > tr:first-child > td:nth-child({index})").all_inner_texts()

    assert (column(1)[:2], column(2)[-1], column(8)[0], column(8)[-1]) == (["1=", "1="], MARKUP, "100.0", "0.0")
    page.get_by_role("button", name=MARKUP).click()
    assert page.locator("q:visible").inner_text() == f"</script>{MARKUP}" and not page.locator("img").count()
    assert not re.search("private.example|sk-secret|/home/me|99.9<", page.content())
    for _ in range(2):
        page.get_by_role("button", name="mIoU").click()
    assert column(2)[0] == MARKUP
    page.get_by_role("searchbox").fill("TWIN")
    assert [name for name in column(2) if not name.startswith("blind")] == ["its twin"] and len(column(2)) == 4
    page.get_by_role("button", name="The paper").click()
    assert "GPT-4o" in page.inner_text("body") and not column(2)
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Question answering").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_board_refuses_partial_and_foreign_runs_and_keeps_looks_apart(work, corpus, monkeypatch):
    def board(*corpora):
        return leaderboard.write_leaderboard(find([str(work / "runs")]), list(corpora), [], work / "board").read_text()

    folder = made_run(work, "a", "needle", exact)
    with pytest.raises(ValueError, match="not among those of --data"):
        board()
    other = shutil.copytree(folder, work / "runs/1") / "result.json"
    other.write_text(other.read_text().replace('"look": 1', '"look": 2'))
    assert board(corpus).count('class="board"') == 2
    made_run(work, "a", "shift_high_bias", exact)
    with pytest.raises(ValueError, match="a run on each"):
        board(corpus)
    made_run(work, "a", "shift_low_bias", lambda row: "")
    with pytest.raises(ValueError, match="too few to publish"):
        board(corpus)
    monkeypatch.setattr(leaderboard, "LEAST_SHIFT_ROWS", 1)
    assert re.search(r">100.0</td>\s*<td[^>]*>0.0</td>\s*<td[^>]*>100.0<", board(corpus))
    (folder / "predictions.jsonl").write_text((folder / "predictions.jsonl").read_text().split("\n", 1)[1])
    with pytest.raises(ValueError, match="partial run"):
        board(corpus)


def test_a_merged_submission_reaches_the_space_with_nothing_private(work, hub):
    env, results = hub.environment(work), hub.repos.setdefault("us/results", Repo())
    run("svlta", "submit", made_run(work, "mine", "needle", exact), "--to", "us/results", cwd=work, env=env)
    (pull,) = results.pulls
    assert not results.files and not re.search(rb"private.example|sk-secret|/home/me", b"".join(pull.values()))
    results.commits.append(pull)
    run("svlta", "leaderboard", "us/results", "--out", "board", "--push", "us/board", cwd=work, env=env)
    space = hub.repos["us/board"]
    assert (
        space.private
        and b"sdk: static" in space.files["README.md"]
        and b"<button>mine</button>" in space.files["index.html"]
    )


def test_every_query_would_pass_as_its_own_paraphrase():
    texts = {name: query(action, "Female1", "kitchen") for name, action in ACTIONS.items()}
    assert [text for name, text in texts.items() if objection(text, text, name)] == []


@pytest.mark.parametrize(
    ("action", "rewrite", "stands"),
    [
        ("switch on tv", "In the kitchen, a man turns the television on.", True),
        ("switch on tv", "In the kitchen, a man turns the television off.", False),
        ("open fridge", "The man closes the fridge in the kitchen.", False),
        ("open fridge", "The man does not open the fridge in the kitchen.", False),
        ("open fridge", "The man opens the fridge.", False),
        ("open fridge", "The woman opens the fridge in the kitchen.", False),
        ("open cabinet", "The man opens the kitchen cabinet.", False),
        ("walk to sofa", "He strolls over to the couch in the kitchen.", True),
        ("walk to sofa", "He runs to the couch in the kitchen.", False),
        ("run to kitchen", "The man runs out of the kitchen.", False),
        ("put milk in microwave", "The man places the milk on the microwave in the kitchen.", False),
        ("grab milk", "Sure! Here it is: The man grabs the milk in the kitchen.", False),
    ],
)
def test_a_rewrite_must_keep_the_meaning(action, rewrite, stands):
    assert (objection(rewrite, query(ACTIONS[action], "Male1", "kitchen"), action) is None) == stands


def test_paraphrasing_asks_each_query_once_and_can_be_evaluated_in(work, corpus, rows):
    program = (
        "def rewrite(query):\n    open('asked', 'a').write(query + '\\n')\n"
        "    return query.replace('grabs', 'picks up').replace('opens', 'closes')\n"
        "def answer(query):\n    return query"
    )
    (work / "model.py").write_text(program)
    for _ in range(2):
        assert "rejected, another verb" in run("svlta", "paraphrase", "--model", "model.py:rewrite", cwd=work).stdout
    asked, rewritten = (work / "asked").read_text().splitlines(), Corpus.open(work / "svlta")
    assert len(asked) == len(set(asked)) and rewritten.manifest.fingerprint == corpus.manifest.fingerprint
    expected = [row["query"].replace("grabs", "picks up") for row in rows]
    assert rewritten.rows("qa", "test")["paraphrase"].to_pylist() == expected
    command = (
        "eval",
        "--model",
        "model.py:answer",
        "--config",
        "qa",
        "--column",
        "paraphrase",
        "--frames",
        1,
        "--limit",
        30,
    )
    run("svlta", *command, "--out", "run", cwd=work)
    assert [
        json.loads(line)["answer"] for line in (work / "run/predictions.jsonl").read_text().splitlines()
    ] == expected[:30]


@pytest.mark.slow
def test_paraphrasing_with_a_real_model(tmp_path):
    run("svlta", "generate", "--scale", 0.0001, cwd=tmp_path)
    printed = run("svlta", "paraphrase", "--model", "HuggingFaceTB/SmolLM2-135M-Instruct", cwd=tmp_path).stdout
    for row in Corpus.open(tmp_path / "svlta").rows("default", "train").to_pylist():
        assert objection(row["paraphrase"], row["query"], row["action"]) is None
    assert "rejected" in printed
