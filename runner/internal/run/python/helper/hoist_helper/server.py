"""Imports Ansible once, and forks a worker whenever hoist sends the files for one.

A worker serves one call at a time, so plugins need not be safe for threads, and a hang or crash harms no other.
"""

from __future__ import annotations

import array
import atexit
import contextlib
import importlib
import os
import platform
import signal
import socket
import time

from . import channel


def main(environment: dict[str, str]) -> None:
    server = socket.socket(fileno=os.dup(0))
    replace_file(os.open(os.devnull, os.O_RDONLY), 0)
    channel.capture_output()
    load_ansible(environment)
    server.sendall(b"ready\n")
    workers: set[int] = set()
    while files := receive_files(server):
        workers -= {pid for pid in workers if os.waitpid(pid, os.WNOHANG)[0]}
        pid = os.fork()
        if pid == 0:
            server.close()
            become_worker(*files)
        workers.add(pid)
        for file in files:
            os.close(file)
    # hoist has ended, perhaps by kill -9.
    for pid in workers:
        for kill in os.killpg, os.kill:
            with contextlib.suppress(OSError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def load_ansible(environment: dict[str, str]) -> None:
    """Ansible reads its settings as it is imported. The plugins then get the environment that the user gave."""
    original = dict(os.environ)
    os.environ.pop("ANSIBLE_COLLECTIONS_PATHS", None)
    os.environ.update(environment)
    loader = importlib.import_module("ansible.plugins.loader")
    if hasattr(loader, "init_plugin_loader"):
        loader.init_plugin_loader()
    importlib.import_module("hoist_helper.worker")
    os.environ.clear()
    os.environ.update(original)


def receive_files(server: socket.socket) -> list[int]:
    files = array.array("i")
    with contextlib.suppress(ConnectionError):
        for _, _, data in server.recvmsg(1, socket.CMSG_SPACE(2 * files.itemsize))[1]:
            files.frombytes(data)
    return list(files)


def replace_file(file: int, *standards: int) -> None:
    for standard in standards:
        os.dup2(file, standard)
    os.close(file)


def become_worker(calls: int, output: int) -> None:
    try:
        os.setsid()
        replace_file(output, 1, 2)
        os.set_inheritable(calls, False)
        # The server removes Ansible's temporary folder.
        atexit._clear()
        # What the server read as it started may have changed since.
        time.tzset()
        importlib.invalidate_caches()
        vars(platform)["_uname_cache"] = None
        importlib.import_module("hoist_helper.worker").serve(calls)
    finally:
        os._exit(0)
