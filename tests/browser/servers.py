"""A plain static host, and a stand-in for the model hub. Both listen on the loopback interface."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build/web/site"
FIXTURES = ROOT / "tests/fixtures"
COMMIT = "c" * 40
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Link, Retry-After"}


class Server(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # a browser may hang up at any time

    def stop(self):
        self.shutdown()
        self.server_close()


class StaticHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        trouble = self.server.trouble
        if trouble is None:
            super().do_GET()
        elif trouble == "silent":
            self.server.recovered.wait()
        elif trouble == "stalled":
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"{")
            self.server.recovered.wait()
        else:
            self.send_error(200 if trouble == "page" else trouble)

    def translate_path(self, path):
        name = path.split("?")[0].removeprefix(self.server.folder) or "index.html"
        own = self.server.own_files / name
        return str(own if own.exists() else SITE / name)

    def end_headers(self):
        for name, value in self.server.extra_headers.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, *arguments):
        self.server.requests.append(self.path)


class StaticHost(Server):
    """Serves the site from a folder, with no header of its own. A lecturer's `own_files` lie over the site's.

    Its `trouble` is a status for every request; "page" for an error page that claims success; "stalled" or "silent".
    """

    folder = "/courses/nlp%202/"

    def __init__(self, own_files):
        self.own_files = own_files
        self.extra_headers = {}
        self.trouble, self.recovered = None, threading.Event()
        super().__init__(StaticHandler)
        self.site = self.address + self.folder

    def recover(self):
        self.trouble = None
        self.recovered.set()

    def stop(self):
        self.recover()
        super().stop()


def describe_file(path):
    """As the hub's tree does: large files by SHA-256, and the others by Git's name for them."""
    size = path.stat().st_size
    if path.suffix == ".safetensors":
        with path.open("rb") as file:
            lfs = {"oid": hashlib.file_digest(file, "sha256").hexdigest(), "size": size}
        return {"type": "file", "path": path.name, "size": size, "oid": "0" * 40, "lfs": lfs}
    oid = hashlib.sha1(b"blob %d\0" % size + path.read_bytes()).hexdigest()
    return {"type": "file", "path": path.name, "size": size, "oid": oid}


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        match = re.fullmatch(
            r"/(?:api/models/|storage/)?(\w[\w-]*/[\w.-]+)/(revision|tree|resolve)/\w+/?(.*)", self.path
        )
        if not match or match[1] not in hub.models:
            return self.answer(401, b"{}")
        model, kind, name = match.groups()
        if kind in ("revision", "tree") and hub.busy > 0:
            hub.busy -= 1
            return self.answer(429, b"{}", {"Retry-After": 1})
        if kind == "revision":
            return self.answer(200, json.dumps({"sha": COMMIT, "gated": False}).encode())
        if kind == "tree":
            return self.send_listing(hub.listings[model])
        if not name.endswith(".safetensors"):
            return self.answer(200, (hub.models[model] / name).read_bytes())
        if not self.path.startswith("/storage/"):
            return self.answer(302, b"", {"Location": "/storage" + self.path})
        return self.send_weights(hub.models[model] / name)

    def send_listing(self, files):
        """In pages of two."""
        path, _, cursor = self.path.partition("?cursor=")
        start = int(cursor or 0)
        link = {"Link": f'<{self.server.address}{path}?cursor={start + 2}>; rel="next"'} if files[start + 2 :] else {}
        self.answer(200, json.dumps(files[start : start + 2]).encode(), link)

    def send_weights(self, path):
        hub = self.server
        first = int(re.match(r"bytes=(\d+)", self.headers.get("Range", "bytes=0"))[1])
        hub.starts.append(first)
        size = path.stat().st_size
        fault = hub.faults.pop(0) if hub.faults else None
        self.start_answer(206 if first else 200, size - first, {})
        with path.open("rb") as file:
            if not fault:
                return self.connection.sendfile(file, first)
            body = file.read()[first:]
        if fault == "damaged":
            return self.wfile.write(body[:-4] + b"oops")
        self.wfile.write(body[: len(body) // 2])
        self.wfile.flush()
        return hub.released.wait(120 if fault == "stalled" else 0.5)

    def start_answer(self, status, length, headers):
        self.send_response(status)
        for name, value in {**CORS, "Content-Length": length, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, status, body, headers=None):
        self.start_answer(status, len(body), headers or {})
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Hub(Server):
    """`faults` spoil the next downloads of weights: each is "damaged", "cut" or "stalled"."""

    def __init__(self):
        super().__init__(HubHandler)
        self.models, self.listings = {}, {}
        self.faults, self.starts = [], []
        self.busy = 0  # how many more requests for a listing it refuses
        self.released = threading.Event()

    def offer(self, model, folder):
        self.models[model] = folder
        self.listings[model] = [describe_file(path) for path in folder.iterdir() if path.is_file()]

    def stop(self):
        self.released.set()
        super().stop()
