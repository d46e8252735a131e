"""The server. It holds a class's marks, so it answers only the instructor's own page.

Other machines cannot reach loopback. Other users of this one lack the token, which begins every
path. Other sites that the browser has open give themselves away by their Host or Origin.
"""

import json
import secrets
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from ...base.errors import InputError
from .cases import decide, question
from .desk import Desk

PAGE = {
    "": ("page.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
# The page puts students' work only in text nodes. Should that ever slip, the browser refuses to
# parse a string as HTML (trusted types), to run any script but ours, or to ask another host.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
MOST_BYTES = 50_000_000  # a long comment for each of several thousand students


class Server(ThreadingHTTPServer):
    def __init__(self, desk: Desk, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.desk, self.token = desk, secrets.token_urlsafe(24)
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        self.address = f"http://{self.hosts[0]}/{self.token}/"
        # Other users can read a browser's command line, so that gets an address that works once.
        self.ticket = f"/{secrets.token_urlsafe(24)}"


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        if self.path == self.server.ticket and self.headers["Host"] in self.server.hosts:
            self.server.ticket = ""
            self.send(303, b"", Location=self.server.address)
            return
        name = self.admitted()
        if name in PAGE:
            file, kind = PAGE[name]
            self.send(200, files(__package__).joinpath(file).read_bytes(), kind)
        elif name is not None:
            self.send(404, b"There is no such page.")

    def do_POST(self) -> None:
        if (name := self.admitted()) is None:
            return
        try:
            length = int(self.headers["Content-Length"])
            if not 0 <= length <= MOST_BYTES:
                raise InputError("That is too much to write at once.")
            answer = self.answer(name, json.loads(self.rfile.read(length)))
        except (InputError, OSError) as error:
            self.send(409, str(error).encode(errors="replace"))
        except (ValueError, LookupError, TypeError, AttributeError):
            self.send(400, b"That does not fit these results. Reload the page.")
        else:
            self.send(200, json.dumps(answer).encode(), "application/json")

    def answer(self, name: str, asked: dict[str, Any]) -> object:
        if name == "status":
            return self.server.desk.status()
        with self.server.desk.book() as book:
            if name == "work":
                return book.work(asked["student"])
            if name == "decide":
                decide(book, asked["number"], asked["changes"])
            elif name != "question":
                raise KeyError(name)
            return question(book, asked.get("number"))

    def admitted(self) -> str | None:
        """What is asked for, or None once a stranger has been refused."""
        token, _, name = self.path.removeprefix("/").partition("/")
        host = self.headers["Host"]
        # Browsers name the origin of every POST, but not of a page opened from the address bar.
        origins = [f"http://{host}"] if self.command == "POST" else [f"http://{host}", None]
        is_ours = host in self.server.hosts and self.headers["Origin"] in origins
        if is_ours and secrets.compare_digest(token.encode(), self.server.token.encode()):
            return name
        self.send(403, b"Open the whole address that slr review printed. It is new at each start.")
        return None

    def send(self, status: int, body: bytes, kind: str = "text/plain", **more: str) -> None:
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        with suppress(ConnectionError):  # the tab was closed or reloaded
            self.send_response(status)
            for header, value in (HEADERS | content | more).items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A log of requests would bury the address, and repeat its token."""
