"""The Hub, the card, the leaderboard and paraphrases."""

import json
import re
import sys

import pytest
from conftest import cli, refused, run
from fakes.hub import Repo
from huggingface_hub import DatasetCard

from svlta.dataset_card.meanings import objection
from svlta.generation.activity.sentences import query
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.corpus.reader import Corpus


def run_the_cards_example(card, work, env):
    (example,) = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
    # Otherwise `datasets` asks the real Hub's viewer for a Parquet export.
    offline = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"
    return run(sys.executable, "-c", offline + example, cwd=work, env=env).stdout


def test_push_is_one_private_commit_that_loads_by_its_name(plans_kept, work, hub, corpus, rows):
    # Some mirrors of the Hub ask for so long a timeout.
    env = hub.environment(work) | {"HF_HUB_ETAG_TIMEOUT": "1500000000"}
    (work / "svlta/secret.txt").write_text("mine")
    repo = hub.repos["us/svlta"] = Repo(commits=[{"theirs.txt": b"theirs"}])
    run("svlta", "push", "us/svlta", cwd=work, env=env)
    card = repo.files["README.md"].decode()
    assert repo.private and len(repo.commits) == 2 and "secret.txt" not in repo.files
    assert [config["config_name"] for config in DatasetCard(card).data.configs] == list(corpus.manifest.rows)
    assert set(re.findall(r"\]\((pictures/.*?)\)", card)) == {
        name for name in repo.files if name.startswith("pictures/")
    }
    assert rows[0]["query"] in run_the_cards_example(card, work, env)


@pytest.mark.slow
def test_a_push_survives_a_failure_spares_an_edited_card_and_keeps_earlier_revisions(work, hub, corpus):
    env = hub.environment(work)
    assert "pictures/sample.webp" in run("svlta", "push", "us/svlta", "--dry-run", cwd=work, env=env).stdout
    assert not hub.repos
    repo = hub.repos["us/svlta"] = Repo(commits=[{"theirs.txt": b"theirs"}])
    hub.broken = True
    assert "run the command again" in refused("push", "us/svlta", cwd=work, env=env)
    hub.broken = False
    run("svlta", "push", "us/svlta", cwd=work, env=env)

    cli("generate", "--scale", 0.001, cwd=work)
    repo.commits.append(repo.files | {"README.md": b"Edited on the Hub"})
    assert "README.md of us/svlta has been changed" in refused("push", "us/svlta", cwd=work, env=env)
    run("svlta", "push", "us/svlta", "--public", "--overwrite", cwd=work, env=env)
    assert not repo.private and "theirs.txt" in repo.files and not set(corpus.manifest.files()) & set(repo.files)
    earlier = run("svlta", "audit", f"us/svlta@{1:040x}", "--sample", 0, "--json", cwd=work, env=env).stdout
    assert json.loads(earlier)["n"] == sum(corpus.manifest.rows["default"].values())


@pytest.mark.slow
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
    command = "paraphrase", "--model", "model.py:rewrite"
    for flags in ((), ("--keep-answers",)):
        assert "rejected, another verb" in cli(*command, *flags, cwd=work).stdout
    asked, rewritten = (work / "asked").read_text().splitlines(), Corpus.open(work / "svlta")
    assert len(asked) == len(set(asked)) and rewritten.manifest.fingerprint == corpus.manifest.fingerprint
    expected = [row["query"].replace("grabs", "picks up") for row in rows]
    assert rewritten.rows("qa", "test")["paraphrase"].to_pylist() == expected
    words = "eval --model model.py:answer --config qa --column paraphrase --frames 1 --limit 30 --out run"
    cli(*words.split(), cwd=work)
    lines = (work / "run/predictions.jsonl").read_text().splitlines()
    assert [json.loads(line)["answer"] for line in lines] == expected[:30]


@pytest.mark.slow
def test_paraphrasing_with_a_real_model(tmp_path):
    cli("generate", "--scale", 0.0001, cwd=tmp_path)
    printed = cli("paraphrase", "--model", "HuggingFaceTB/SmolLM2-135M-Instruct", cwd=tmp_path).stdout
    for row in Corpus.open(tmp_path / "svlta").rows("default", "train").to_pylist():
        assert objection(row["paraphrase"], row["query"], row["action"]) is None
    assert "rejected" in printed and "rewritten" in printed
