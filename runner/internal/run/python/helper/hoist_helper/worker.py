"""A worker's loop: each message names an operation, and is answered by its result or its error."""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import importlib
import os
import signal
import sys
import threading
import traceback
from typing import Any

import ansible
from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from jinja2 import UndefinedError

from . import templating  # noqa: F401 (imported before the fork, because most workers need it)
from .channel import hoist
from .values import decode

FRAMEWORK = (os.path.dirname(ansible.__file__) + os.sep, os.path.dirname(os.__file__) + os.sep, "<")


def serve(calls: int) -> None:
    hoist.open(calls)
    faulthandler.enable(2, all_threads=False)
    # hoist asks where a silent plugin is, before it ends the worker.
    faulthandler.register(signal.SIGUSR1, 2, all_threads=False, chain=True)
    hoist.send("return", os.getpid())
    while True:
        operation, arguments = hoist.receive()
        try:
            outcome = "return", perform(operation, decode(arguments))
        except BaseException as error:
            outcome = "raise", describe(error)
        for stream in sys.stdout, sys.stderr:
            with contextlib.suppress(Exception):
                stream.flush()
        if not hoist.is_ours():
            return
        hoist.send(*outcome)


def perform(operation: str, arguments: dict[str, Any]) -> Any:
    """An operation is module.function in this package, and returns what it has encoded."""
    module, function = operation.split(".")
    return getattr(importlib.import_module(f"hoist_helper.{module}"), function)(**arguments)


def finish() -> None:
    """Does what Python does as it exits, for callbacks that deliver in the background."""
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()


def describe(error: BaseException) -> dict[str, Any]:
    text = str(error)
    if not isinstance(error, AnsibleError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    cause = error
    while cause.__cause__ is not None:
        cause = cause.__cause__
    frames = traceback.extract_tb(error.__traceback__) + traceback.extract_tb(cause.__traceback__)
    places = [f"{frame.filename}:{frame.lineno}" for frame in frames if is_users(frame.filename)]
    return {
        "msg": text.encode(errors="replace").decode(),
        "place": places[-1] if places else "",
        "undefined": isinstance(error, (AnsibleUndefinedVariable, UndefinedError)),
    }


def is_users(path: str) -> bool:
    return "/ansible_collections/" in path or not (path.startswith(FRAMEWORK) or "-packages/" in path)
