"""Makes the package hoist_helper importable from the sources on stdin, and runs it."""

from __future__ import annotations

import importlib
import importlib.machinery
import json
import sys
import types


class Importer:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> importlib.machinery.ModuleSpec | None:
        if name not in self.sources:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        exec(compile(self.sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


if __name__ == "__main__":
    start = json.loads(sys.stdin.buffer.readline())
    sys.meta_path.insert(0, Importer(start["sources"]))
    importlib.import_module("hoist_helper.server").main(start["environment"])
