"""A stand-in for the Hub on loopback, for the real client to talk to."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

API = re.compile(r"/api/(?:dataset|model|space)s/([^/]+/[^/]+)/?([\w-]*)/?([^/]*)/?(.*)")
FILE = re.compile(r"/(?:datasets/|spaces/)?([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


@dataclass
class Repo:
    private: bool = True
    commits: list = field(default_factory=lambda: [{}])
    pulls: list = field(default_factory=list)

    @property
    def files(self):
        return self.commits[-1]

    def number(self, revision):
        return int(revision, 16) if len(revision) == 40 else len(self.commits) - 1


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.repos, self.broken = f"http://127.0.0.1:{self.server_port}", {}, False
        self.refusals = {}
        """For a call such as `commit` or `validate-yaml`, the status and the body that it gets."""
        self.has_private_storage = True

    def environment(self, folder):
        return {
            "HF_ENDPOINT": self.address,
            "HF_TOKEN": "hf_notreal",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_CACHE": str(folder / "cache"),
        }


class Handler(BaseHTTPRequestHandler):
    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def answer(self):
        body, path = self.rfile.read(int(self.headers.get("Content-Length", 0))), unquote(urlsplit(self.path).path)
        for call, (status, reason) in self.server.refusals.items():
            if f"/{call}" in path:
                return self.reply(reason, status, Content_Type="application/json")
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            name, kind = (
                f"{asked['organization']}/{asked['name']}",
                f"{asked['type']}s/" if asked.get("type") in ("dataset", "space") else "",
            )
            self.server.repos.setdefault(name, Repo(bool(asked.get("private") or asked.get("visibility") == "private")))
            return self.reply({"url": f"{self.server.address}/{kind}{name}"})
        match = API.fullmatch(path) or FILE.fullmatch(path)
        if not match or match[1] not in self.server.repos:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        repo = self.server.repos[match[1]]
        return self.api(repo, *match.groups(), body) if match.re is API else self.file(repo, match[2], match[3])

    def file(self, repo, revision, name):
        number = repo.number(revision)
        if (content := repo.commits[number].get(name)) is None:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=f"{number:040x}")
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.reply(content[int(span[1]) : int(span[2]) + 1], 206)
        return self.reply(content, ETag=hashlib.sha1(content).hexdigest(), X_Repo_Commit=f"{number:040x}")

    def api(self, repo, name, call, revision, folder, body):
        number = repo.number(revision)
        files = [
            {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            for path, content in repo.commits[number].items()
        ]
        parents = {path.rsplit("/", up)[0] for path in repo.commits[number] for up in range(1, path.count("/") + 1)}
        entries = files + [{"type": "directory", "path": path, "oid": "0"} for path in sorted(parents)]
        match call:
            case "preupload":
                return self.reply(
                    {
                        "files": [
                            file | {"uploadMode": "regular", "shouldIgnore": False}
                            for file in json.loads(body)["files"]
                        ]
                    }
                )
            case "commit" if repo.private and not self.server.has_private_storage:
                reason = {"error": "Private repository storage limit reached"}
                return self.reply(reason, 403, Content_Type="application/json")
            case "commit":
                return self.reply({}, 400) if self.server.broken else self.commit(repo, name, body)
            case "commits":
                return self.reply(
                    [{"id": "0", "authors": [], "date": "2027-01-01T00:00:00.000Z", "title": "", "message": ""}]
                    * len(repo.commits)
                )
            case "settings":
                repo.private = False
            case "paths-info":
                paths = json.loads(body)["paths"] if body.startswith(b"{") else parse_qs(body.decode())["paths"]
                return self.reply([entry for entry in entries if entry["path"] in paths])
            case "tree":
                deep = "recursive=true" in self.path.lower()
                return self.reply(
                    [
                        entry
                        for entry in entries
                        if (
                            entry["path"].startswith(folder) and entry["path"] != folder
                            if deep
                            else entry["path"].rpartition("/")[0] == folder
                        )
                    ]
                )
        return self.reply(
            {
                "id": name,
                "sha": f"{number:040x}",
                "private": repo.private,
                "siblings": [{"rfilename": file["path"]} for file in files],
            }
        )

    def commit(self, repo, name, body):
        files = dict(repo.files)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        (repo.pulls if "create_pr=1" in self.path else repo.commits).append(files)
        address, commit = f"{self.server.address}/datasets/{name}", f"{len(repo.commits) - 1:040x}"
        return self.reply(
            {
                "commitUrl": f"{address}/commit/{commit}",
                "commitOid": commit,
                "pullRequestUrl": f"{address}/discussions/1",
            }
        )

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *given):
        pass
