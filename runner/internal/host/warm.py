"""A warm interpreter: it imports Ansible's module_utils once, and forks for each task. It runs on Python 3.5 and later.

Stdin is a socket. It brings the base archive, and then three files for each task: a channel, a stdout and a stderr.
On the channel come the archive's hash, the archive if it is new, and the task, each after a line with its length.
The answer is the child's process id, or "stale", and then its exit status.
"""

import array
import gc
import glob
import importlib
import importlib.machinery
import io
import json
import os
import runpy
import signal
import site
import socket
import sys
import time
import types
import zipfile

MYPY = False
if MYPY:
    from typing import Any, Optional

ROOT = "<hoist>"
# What a process reads once, and a task may change.
SYSTEM_FILES = [
    "/etc/ld.so.cache",
    "/etc/nsswitch.conf",
    "/etc/selinux/config",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies/config",
    "/usr/lib/locale/locale-archive",
]


class Source:
    """One file of an archive, and its loader."""

    def __init__(self, path: str, text: bytes) -> None:
        self.path = ROOT + "/" + path
        self.text = text
        try:
            self.code = self.compiled()
        except Exception:  # the import raises it again, if it comes to that
            self.code = None

    def compiled(self) -> "Any":
        return compile(self.text, self.path, "exec", dont_inherit=True)

    def get_code(self, name: str) -> "Any":
        return self.code or self.compiled()

    def get_source(self, name: str) -> str:
        return self.text.decode("utf-8", "replace")

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        exec(self.get_code(module.__name__), module.__dict__)


class Importer:
    """Imports from archives in memory, so that a task leaves nothing on disk."""

    def __init__(self, sources: "dict[str, Source]") -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> "Any":
        stem = name.replace(".", "/")
        package = self.sources.get(stem + "/__init__.py")
        source = package or self.sources.get(stem + ".py")  # type: Any
        if source is None:
            return None
        spec = importlib.machinery.ModuleSpec(name, source, origin=source.path, is_package=package is not None)
        spec.has_location = True
        return spec


def unpack(data: bytes) -> "dict[str, Source]":
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {path: Source(path, archive.read(path)) for path in archive.namelist()}


def read_part(stream: "Any") -> bytes:
    return bytes(stream.read(int(stream.readline())))


def startup_paths() -> "list[str]":
    """Lists the files and folders that made this interpreter what it is."""
    folders = getattr(site, "getsitepackages", list)() + [getattr(site, "USER_SITE", None) or "/"]
    paths = [sys.executable] + sys.path + folders + SYSTEM_FILES
    programs = os.path.dirname(sys.executable)
    paths += [os.path.join(folder, "pyvenv.cfg") for folder in (programs, os.path.dirname(programs))]
    for folder in folders:
        paths += glob.glob(glob.escape(folder) + "/*.pth")
    for name in "sitecustomize", "usercustomize":
        paths.append(getattr(sys.modules.get(name), "__file__", None) or "")
    return paths


def installation(paths: "list[str]") -> "list[object]":
    """Tells apart the states of what has been loaded, so that a task sees what an earlier one installed."""
    marks = []  # type: list[object]
    for path in paths:
        try:
            status = os.stat(path)
            marks.append((status.st_ino, status.st_ctime_ns))
        except OSError:
            marks.append(None)
    return marks


def receive_files(server: socket.socket) -> "list[int]":
    files = array.array("i")
    for _, _, data in server.recvmsg(1, socket.CMSG_SPACE(3 * files.itemsize))[1]:
        files.frombytes(data)
    return list(files)


def serve(importer: Importer) -> "Optional[dict[str, Any]]":
    """Returns a task in each child, and None here once the agent has gone."""
    server = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, os.dup(0))
    paths = startup_paths()
    loaded = installation(paths)
    archives = {}  # type: dict[bytes, dict[str, Source]]
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server.sendall(b"ready\n")
    while True:
        files = receive_files(server)
        if not files:
            return None
        with open(files[0], "rb", closefd=False) as channel:
            name, archive = read_part(channel), read_part(channel)
        if installation(paths) != loaded:
            os.write(files[0], b"stale\n")
            return None
        if archive:
            archives[name] = unpack(archive)
        # A collection in the child would otherwise copy every page.
        getattr(gc, "freeze", bool)()
        if os.fork() == 0:
            server.close()
            importer.sources.update(archives[name])
            return supervise(*files)
        for file in files:
            os.close(file)


def supervise(channel: int, stdout: int, stderr: int) -> "dict[str, Any]":
    """Forks the child that returns the task, and reports how it ends."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for file, standard in (os.open(os.devnull, os.O_RDONLY), 0), (stdout, 1), (stderr, 2):
        os.dup2(file, standard)
        os.close(file)
    child = os.fork()
    if child == 0:
        os.setsid()
        os.write(channel, str(os.getpid()).encode() + b"\n")
        with open(channel, "rb") as stream:
            return dict(json.loads(read_part(stream).decode()))
    try:
        status = os.waitpid(child, 0)[1]
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        os.write(channel, str(code).encode() + b"\n")
    finally:
        os._exit(0)


def run(task: "dict[str, Any]", basic: "Any") -> None:
    for pair in task["env"]:
        name, _, text = pair.encode("utf-8", "surrogateescape").partition(b"=")
        os.environb[name] = text
    if task["dir"]:
        os.chdir(task["dir"])
    time.tzset()
    importlib.invalidate_caches()
    vars(importlib.import_module("tempfile"))["tempdir"] = None
    vars(importlib.import_module("platform"))["_uname_cache"] = None
    importlib.import_module("random").seed()
    basic._ANSIBLE_ARGS = task["args"].encode()
    basic._ANSIBLE_PROFILE = "legacy"
    runpy.run_module(task["entry"], {"_module_fqn": task["entry"], "_modlib_path": ROOT}, "__main__", alter_sys=True)


def main() -> None:
    importer = Importer(unpack(read_part(sys.stdin.buffer)))
    sys.meta_path.insert(0, importer)
    basic = importlib.import_module("ansible.module_utils.basic")
    no_log = importlib.import_module("hoist_no_log")
    for name in "pkgutil", "random", "tempfile":
        importlib.import_module(name)
    # What the imports printed must not reach every task.
    sys.stdout.flush()
    task = serve(importer)
    if task is None:
        os._exit(0)
    no_log.watch(basic)
    run(task, basic)


if __name__ == "__main__":
    main()
