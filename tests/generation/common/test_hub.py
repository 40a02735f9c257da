"""What the Hub's refusals say, and when a repository becomes public."""

import pytest
from fakes.hub import Repo
from huggingface_hub import constants

from svlta import SVLTAError
from svlta.generation.common.hub import hub_errors, publish

FILES = {"README.md": b"---\nlicense: mit\n---\nA card."}
TOKEN = "hf_notreal"


@pytest.fixture(autouse=True)
def pointed_at_the_fake(hub, tmp_path, monkeypatch):
    # The client read its environment when it was imported.
    monkeypatch.setattr(constants, "ENDPOINT", hub.address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", TOKEN)


def refusal(public=False):
    with pytest.raises(SVLTAError) as stop:
        publish("us/svlta", "dataset", FILES, public)
    return str(stop.value)


def test_a_full_quota_is_not_taken_for_a_missing_login(hub):
    hub.has_private_storage = False
    assert refusal().endswith("Private repository storage limit reached (403).")


def test_invalid_metadata_is_named(hub):
    hub.refusals["validate-yaml"] = 400, {"errors": [{"message": '"license" must be one of ours'}]}
    assert refusal().endswith('"license" must be one of ours.')


@pytest.mark.parametrize(
    ("status", "reason", "advice"),
    [(401, "Expired", "hf auth login"), (403, "You have no rights here", "hf auth login"), (412, "Moved on", "again")],
)
def test_the_reason_comes_with_the_advice_that_fits_and_without_the_token(hub, status, reason, advice):
    hub.refusals["commit"] = status, {"error": f"{reason}: {TOKEN}"}
    message = refusal()
    assert f"{reason}: [hidden]" in message
    assert advice in message


def test_a_signed_address_is_not_shown():
    with pytest.raises(SVLTAError, match=r"files/1\?\[hidden\] broke"), hub_errors("Cannot upload"):
        raise OSError("https://user:secret@store.example/files/1?Signature=secret broke")


@pytest.mark.parametrize("before", [{}, {"us/svlta": Repo(commits=[{".gitattributes": b""}])}])
def test_a_public_upload_needs_no_private_storage(hub, before):
    hub.repos |= before
    hub.has_private_storage = False
    publish("us/svlta", "dataset", FILES, public=True)
    assert not hub.repos["us/svlta"].private
    assert "README.md" in hub.repos["us/svlta"].files


def test_a_failed_upload_leaves_private_files_private(hub):
    repo = hub.repos["us/svlta"] = Repo(commits=[{"theirs.txt": b"theirs"}])
    hub.broken = True
    assert "unchanged" in refusal(public=True)
    assert repo.private
