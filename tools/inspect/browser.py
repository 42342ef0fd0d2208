"""Drives one page of a headless Chromium, over a pipe so that no port is opened."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
).split()
TIMEOUT_SECONDS = 900


class BrowserError(Exception):
    pass


class Page:
    def __init__(self, pipe: socket.socket) -> None:
        self._pipe = pipe
        self._unread = b""
        self._last_id = 0
        self._session: dict[str, str] = {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Page.enable")

    def send(self, method: str, **params: Any) -> Any:
        """Runs a command of the DevTools protocol, and returns its result."""
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params, **self._session}
        self._pipe.sendall(json.dumps(request).encode() + b"\0")
        reply = self._await("id", self._last_id)
        if "error" in reply:
            raise BrowserError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def navigate(self, url: str) -> None:
        self.send("Page.navigate", url=url)
        self._await("method", "Page.loadEventFired")

    def evaluate(self, script: str, by_value: bool = True) -> Any:
        """The script's value once it has settled, or the id of that object."""
        reply = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=by_value
        )
        if "exceptionDetails" in reply:
            raise BrowserError(reply["result"].get("description", "a script failed"))
        return reply["result"].get("value" if by_value else "objectId")

    def _await(self, key: str, value: Any) -> Any:
        while True:
            while b"\0" not in self._unread:
                piece = self._pipe.recv(1 << 20)
                if not piece:
                    raise BrowserError("Chromium has exited")
                self._unread += piece
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get(key) == value:
                return message
            if message.get("method") == "Inspector.targetCrashed":
                raise BrowserError("the page has crashed")


@contextlib.contextmanager
def open_page() -> Iterator[Page]:
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if program is None:
        raise BrowserError("Chromium was not found: put it on PATH, or name it in CHROMIUM")
    # Chromium refuses to run its sandbox as root.
    flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
    ours, theirs = socket.socketpair()
    ours.settimeout(TIMEOUT_SECONDS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It reads descriptor 3 and writes 4, and exits when they close.
        command = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", program, *flags]
        with theirs:
            process = subprocess.Popen(
                [*command, f"--user-data-dir={profile}"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        with process, ours:
            yield Page(ours)
