"""A worker's socket to hoist. Each message is a line of JSON: a name and its content."""

from __future__ import annotations

import io
import json
import os
import sys
import threading
from typing import Any, BinaryIO


class Channel:
    def __init__(self) -> None:
        self.owner = 0
        self.file = -1
        self.reader: BinaryIO = io.BytesIO()
        self.lock = threading.RLock()

    def open(self, file: int) -> None:
        self.owner, self.file, self.reader = os.getpid(), file, os.fdopen(file, "rb")

    def is_ours(self) -> bool:
        """A process that a plugin forks must keep off the socket."""
        return self.owner == os.getpid()

    def send(self, name: str, content: Any) -> None:
        line = memoryview(json.dumps([name, content], allow_nan=False).encode() + b"\n")
        with self.lock:
            while line:
                line = line[os.write(self.file, line) :]

    def receive(self) -> tuple[str, Any]:
        line = self.reader.readline()
        if not line:
            os._exit(0)
        name, content = json.loads(line)
        return name, content


hoist = Channel()


class Relay(io.RawIOBase):
    """Sends what a plugin prints through hoist, which keeps it in order with its own output and masks secrets."""

    def __init__(self, file: int) -> None:
        self.file = file

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.file

    def write(self, data: Any) -> int:
        if not hoist.is_ours():
            return os.write(self.file, data)
        hoist.send("print", {"text": bytes(data).decode(errors="replace"), "stderr": self.file == 2})
        return len(data)


def capture_output() -> None:
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.BufferedWriter(Relay(file)), "utf-8", "replace", line_buffering=True) for file in (1, 2)
    )
