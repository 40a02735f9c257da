"""Talking to the Hub: fetching a dataset, and replacing our own files in a repository in one commit."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.common.findings import Findings
from svlta.generation.common.privacy import without_secrets

Files = dict[str, Path | bytes]
"""By their paths in the repository."""

_LEDGER = "svlta-files.json"  # lists what we wrote, and so what we may replace or delete
_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\S+))?")
# A token, a password in an address, or the signature of an upload's address.
_A_CREDENTIAL = re.compile(r"\bhf_[A-Za-z0-9]{20,}|(?<=Bearer )\S+|(?<=://)[^/\s]+(?=@)|(?<=\?)[\w-]+=[^\s'\"]+")
_A_QUOTA = re.compile(r"quota|storage|limit", re.IGNORECASE)
_A_PERMISSION = re.compile(r"token|rights|permission|authori[sz]|access|forbidden", re.IGNORECASE)
_MAX_REASON = 600  # characters


class Upload(Findings):
    files: dict[str, int]
    """Each one's size in bytes."""
    address: str | None
    """Where they went; None after a dry run."""

    @classmethod
    def of(cls, files: Files, address: str | None) -> "Upload":
        sizes = {name: len(own) if isinstance(own, bytes) else own.stat().st_size for name, own in files.items()}
        return cls(files=sizes, address=address)

    def lines(self) -> list[str]:
        listed = [f"{size:>13,}  {name}" for name, size in self.files.items()]
        return [*listed, f"Sent to {self.address}" if self.address else "Nothing was sent."]


@contextmanager
def hub_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except SVLTAError:
        raise
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = _reason(error, status)
        told = f"{reason or type(error).__name__}{f' ({status})' if status else ''}"
        raise SVLTAError(f"{doing}: {told}.{_advice(error, status, reason)}") from None


def _reason(error: BaseException, status: int | None) -> str:
    """The server's own words if it answered, and else the client's."""
    from huggingface_hub import get_token

    reason = str(getattr(error, "server_message", None) or "") if status else str(error)
    if status and not reason:
        # The client rewords some errors, such as a missing repository's, and leaves the server's words in the first.
        reason = str(getattr(error.__cause__, "server_message", None) or "")
    reason = _A_CREDENTIAL.sub("[hidden]", without_secrets(reason, [get_token() or ""]))
    return " ".join(reason.split())[:_MAX_REASON].rstrip(".")


def _advice(error: BaseException, status: int | None, reason: str) -> str:
    if _A_QUOTA.search(reason) and status != 429:
        return ""
    if status in (401, 404) or (status == 403 and (not reason or _A_PERMISSION.search(reason))):
        return " Check the name, and log in with `hf auth login`."
    if status:
        may_pass = status in (408, 409, 412, 429) or status >= 500 or not reason
    else:
        # The client raises a ValueError for what it finds wrong in our files, such as a card's metadata.
        may_pass = not isinstance(error, ValueError)
    return " That may pass, so run the command again." if may_pass else ""


def local_or_fetched(name: str | Path, patterns: list[str]) -> Path:
    """A folder as it is, or else the matching files of the Hub dataset ORG/NAME, at an optional @revision."""
    folder = Path(name).expanduser()
    if folder.exists() or not (match := _ID.fullmatch(str(name))):
        return folder
    return fetched(match[1], "dataset", match[2], patterns)


def fetched(repo: str, kind: str, revision: str | None, patterns: list[str]) -> Path:
    """The cached folder that holds the repository's matching files."""
    from huggingface_hub import snapshot_download

    name = f"{repo}@{revision}" if revision else repo
    with hub_errors(f"{name} is not a folder, and the Hub does not give it"):
        return Path(snapshot_download(repo, repo_type=kind, revision=revision, allow_patterns=patterns))


def check_id(repo: str) -> None:
    if not _ID.fullmatch(repo) or "@" in repo:
        raise SVLTAError(f"Expected a repository as ORG/NAME, not {repo!r}.")


def publish(repo: str, kind: str, files: Files, public: bool, overwrite: bool = False) -> str:
    """Make `files` all that we have in the repository. A reader sees the old ones or the new, never a mix."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    check_id(repo)
    api = HfApi()
    with hub_errors(f"Cannot publish to {repo}, whose files are unchanged"):
        # Public from the start if it is to be, since private storage has a small quota.
        address = api.create_repo(
            repo, repo_type=kind, private=not public, exist_ok=True, space_sdk="static" if kind == "space" else None
        )
        info = api.repo_info(repo, repo_type=kind)
        if not info.private and not public:
            raise SVLTAError(f"{repo} is public. To publish there, add --public.")

        def fetch(name: str) -> bytes:
            return Path(api.hf_hub_download(repo, name, repo_type=kind, revision=info.sha)).read_bytes()

        present = set(api.list_repo_files(repo, repo_type=kind, revision=info.sha))
        earlier = _read_ledger(fetch(_LEDGER)) if _LEDGER in present else {}
        if earlier and ("manifest.json" in earlier) != ("manifest.json" in files):
            raise SVLTAError(f"A corpus and a set of videos cannot share {repo}: one would replace the other.")
        # The Hub starts a new Space with a page and a card, in the commits that create it.
        untouched = kind == "space" and len(api.list_repo_commits(repo, repo_type=kind)) <= 1
        if not (overwrite or untouched):
            _check_replaceable(repo, present & {*files, *earlier}, earlier, fetch)
        still_private = bool(info.private)
        if public and still_private and present <= {".gitattributes"}:
            # It is empty, so an upload that then fails has exposed nothing.
            api.update_repo_settings(repo, private=False, repo_type=kind)
            still_private = False
        ledger = {name: _digest_if_text(name, files[name]) for name in sorted(files)}
        listed = files | {_LEDGER: json.dumps(ledger, indent=1).encode()}
        added = [CommitOperationAdd(name, content) for name, content in listed.items()]
        deleted = [CommitOperationDelete(name) for name in sorted(present & set(earlier) - set(files))]
        api.create_commit(
            repo, [*added, *deleted], commit_message="Publish with svlta", repo_type=kind, parent_commit=info.sha
        )
    if public and still_private:
        with hub_errors(f"{repo} has the files but is still private"):
            api.update_repo_settings(repo, private=False, repo_type=kind)
    return str(address)


def _read_ledger(content: bytes) -> dict[str, str | None]:
    """Release 0.1 listed only the names."""
    ledger = json.loads(content)
    return ledger if isinstance(ledger, dict) else dict.fromkeys(ledger)


def _digest_if_text(name: str, content: Path | bytes) -> str | None:
    """Text is what people edit on the Hub, and is small enough to fetch and compare."""
    if not name.endswith((".md", ".html", ".json", ".jsonl")):
        return None
    return digest(content if isinstance(content, bytes) else content.read_bytes())


def _check_replaceable(
    repo: str, names: set[str], ledger: dict[str, str | None], fetch: Callable[[str], bytes]
) -> None:
    advice = "Choose another name, or add --overwrite."
    for name in sorted(names):
        if name not in ledger:
            raise SVLTAError(f"{repo} has a {name} that svlta did not write. {advice}")
        if ledger[name] and digest(fetch(name)) != ledger[name]:
            raise SVLTAError(f"The {name} of {repo} has been changed since svlta wrote it. {advice}")


def propose(repo: str, files: Files, title: str) -> str:
    """Open a pull request on a dataset, and give its address."""
    from huggingface_hub import CommitOperationAdd, HfApi

    check_id(repo)
    with hub_errors(f"Cannot open a pull request on {repo}"):
        added = [CommitOperationAdd(name, content) for name, content in files.items()]
        return str(HfApi().create_commit(repo, added, commit_message=title, repo_type="dataset", create_pr=True).pr_url)
