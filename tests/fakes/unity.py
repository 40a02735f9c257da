"""A stand-in for VirtualHome's Unity build, with the quirks that its source and its real recordings show.

A frame is one colour. Red tells the verb, green how far the row has come, and blue whether the simulator added the row
by itself. A stale frame is white.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from PIL import Image

VERBS = ["WALK", "RUN", "GRAB", "PUTBACK", "OPEN", "CLOSE", "SWITCHON", "SWITCHOFF", "SIT", "STANDUP", "DRINK"]
OPTIONS = {"recording", "frame_rate", "image_width", "image_height", "image_synthesis", "camera_mode", "output_folder"}
OPTIONS |= {"file_name_prefix", "find_solution", "skip_animation", "skip_execution", "processing_time_limit"}
_LINE = re.compile(r"<char0> \[(\w+)\](?: <(\w+)> \((\d+)\))?(?: <(\w+)> \((\d+)\))?")


def read_frame(picture):
    """(verb, share of the row that has passed, whether the simulator added the row)"""
    red, green, blue = picture.mean(axis=(0, 1))
    return [*VERBS, "STALE", "STALE"][round(red / 21)], (green - 30) / 200, blue > 128


class Refusal(Exception):
    pass


class Unity(HTTPServer):
    """One request at a time. `fault(line)` may give "refuse", "408", "hang", "skip" or "tear" for a recorded line."""

    def __init__(self, graphs, fault=lambda line: None, old_build=False, writes=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.graphs, self.fault, self.old_build, self.writes = graphs, fault, old_build, writes
        self.address = f"127.0.0.1:{self.server_port}"
        self.released, self.resets, self.filmed, self.graph = threading.Event(), 0, [], None

    def shutdown(self):
        self.released.set()
        super().shutdown()

    def act(self, action, numbers, texts):
        if action == ("reset" if self.old_build else "environment"):
            self.graph = json.loads((self.graphs / f"TestScene{numbers[0] + 1}_graph.json").read_text())
            # A live scene's ids are not those of the saved graphs.
            for node in self.graph["nodes"]:
                node["id"] += 1000
            for edge in self.graph["edges"]:
                edge["from_id"] += 1000
                edge["to_id"] += 1000
            self.resets += 1
            self.rows, self.frame, self.character, self.error, self.seated = [], 0, False, None, False
        elif action == "environment_graph":
            return json.dumps(self.graph)
        elif action == "add_character":
            self.character = json.loads(texts[0])["character_resource"].startswith("Chars/")
        elif action == "render_script":
            return self.render(json.loads(texts[0]), *texts[1:])
        elif action != "idle":
            raise Refusal(f"Unknown action {action}")
        return ""

    def render(self, options, line):
        assert (
            options.keys() >= OPTIONS and not options["find_solution"] and Path(options["output_folder"]).is_absolute()
        )
        verb, *things = _LINE.fullmatch(line).groups()
        classes = {str(node["id"]): node["class_name"] for node in self.graph["nodes"]}
        assert all(classes.get(number) == name for name, number in zip(things[::2], things[1::2], strict=True))
        verb = verb.upper().replace("PUTIN", "PUTBACK")
        fault = self.fault(line) if options["recording"] else None
        if fault == "refuse":
            self.error = '{"0": {"message": "ScriptExcutor 0: Script is impossible to execute\\n"}}'
        if self.error or not self.character:
            raise Refusal(self.error or "No character added yet!")
        if fault in ("408", "hang"):
            self.released.wait(None if fault == "hang" else 0)
            raise TimeoutError
        folder = Path(options["output_folder"], options["file_name_prefix"], "0")
        # It walks by itself before most things, and has nothing to do if told to stand while standing.
        rows = [("WALK", 0.4, True)] * (verb not in ("WALK", "RUN", "STANDUP", "DRINK")) + [(verb, 0.9, False)]
        rows = [] if fault == "skip" or (verb == "STANDUP" and not self.seated) else rows
        self.seated = verb == "SIT" or (self.seated and verb == "DRINK")
        for name, seconds, added in rows:
            self.mark_end()
            self.rows.append([name, self.frame + 1 if self.frame else 0, 0])
            count = round(seconds * options["frame_rate"]) if options["recording"] else 0
            # A row starts one number after the counter, so the frame at the counter belongs to the row before.
            self.frame += bool(self.frame and count)
            for index in range(count):
                self.write(folder, options, (21 * VERBS.index(name), 30 + 200 * index // (count - 1), 30 + 190 * added))
                self.frame += 1
            self.frame -= bool(count and added)
        self.mark_end()
        if options["recording"] and self.writes:
            # The call's last number is skipped, and a file may be there from an earlier run.
            self.write(folder, options, (255, 255, 255))
            self.frame += 1
            self.write(folder, options, (255, 255, 255))
            timings = "".join(f"0 {name} {first} {last}\r\n" for name, first, last in self.rows)
            (folder / f"ftaa_{options['file_name_prefix']}.txt").write_text(timings)
            if fault == "tear":
                (folder / f"Action_{self.frame - 2:04}_0_normal.png").write_bytes(b"\x89PNG")
            self.filmed.append(line)
        return '{"0": {"message": "Success"}}'

    def mark_end(self):
        if self.rows:
            self.rows[-1][2] = self.frame

    def write(self, folder, options, colour):
        if self.writes:
            folder.mkdir(parents=True, exist_ok=True)
            image = Image.new("RGB", (options["image_width"], options["image_height"]), colour)
            image.save(folder / f"Action_{self.frame:04}_0_normal.png")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, success = 200, True
        try:
            message = self.server.act(request["action"], request.get("intParams"), request.get("stringParams"))
        except Refusal as refusal:
            success, message = False, str(refusal)
        except TimeoutError:
            status, success, message = 408, False, None
        body = json.dumps(
            {"id": request["id"], "success": success, "message": message, "value": 0, "message_list": None}
        )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
