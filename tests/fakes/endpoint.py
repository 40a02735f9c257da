"""A stand-in for an OpenAI-compatible endpoint. `script` gives the reply to each request, by its number."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key"


def completion(text="From 2 to 9 seconds.", finish="stop", model="m-2027", **more):
    message = {"role": "assistant", "content": text, **more}
    return 200, {"model": model, "choices": [{"index": 0, "finish_reason": finish, "message": message}]}


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


def with_usage(reply, **usage):
    status, body = reply
    return status, body | {"usage": usage}


TORN = "torn", completion()[1]


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request | {"key": self.headers["Authorization"], "headers": str(self.headers)})
            number = len(self.server.requests)
        status, reply = self.server.script(number)
        body = json.dumps(reply).encode()
        self.send_response(200 if status == "torn" else status)
        for header in (("Content-Type", "application/json"), ("Content-Length", len(body)), ("retry-after-ms", 1)):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body[:20] if status == "torn" else body)

    def log_message(self, *given):
        pass


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Scripted)
        self.requests, self.lock, self.script = [], threading.Lock(), lambda number: completion()

    def serve_forever(self, poll_interval=0.02):
        """`shutdown` waits for the next poll."""
        super().serve_forever(poll_interval)

    def replies(self, reply_to):
        """Reply by what a request holds, and not by its number."""
        self.script = lambda number: reply_to(self.requests[number - 1])
