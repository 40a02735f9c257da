"""A stand-in for the Hub on loopback: one repository, for the real client to talk to."""

import base64
import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.files, self.private = f"http://127.0.0.1:{self.server_port}", {}, None


class Handler(BaseHTTPRequestHandler):
    def reply(self, content, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(200)
        for name, value in (headers | {"Content-Length": len(body), "X-Repo-Commit": COMMIT}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/repos/create"):
            request = json.loads(body)
            hub.private = request.get("private") or request.get("visibility") == "private"
            self.reply({"url": f"{hub.address}/{request['organization']}/{request['name']}"})
        elif "/preupload/" in self.path:
            self.reply(
                {
                    "files": [
                        file | {"uploadMode": "regular", "shouldIgnore": False} for file in json.loads(body)["files"]
                    ]
                }
            )
        elif "/commit/" in self.path:
            files = (line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file")
            hub.files |= {file["path"]: base64.b64decode(file["content"]) for file in files}
            self.reply({"commitUrl": f"{hub.address}/us/m/commit/{COMMIT}", "commitOid": COMMIT})
        else:
            self.reply({})

    def do_GET(self):
        files, path = self.server.files, urlsplit(self.path).path
        if "/resolve/" in path:
            content = files[path.split("/resolve/")[1].partition("/")[2]]
            self.reply(content, ETag=hashlib.sha1(content).hexdigest())
        elif "/tree/" in path:
            self.reply(
                [
                    {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                    for name, content in files.items()
                ]
            )
        else:
            self.reply({"id": "us/m", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]})

    do_HEAD = do_GET

    def log_message(self, *given):
        pass
