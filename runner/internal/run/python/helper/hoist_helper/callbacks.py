"""Callback plugins. Each has a worker of its own, which turns hoist's events into Ansible's objects."""

from __future__ import annotations

import functools
import os
import types
from typing import Any, Callable

from ansible.errors import AnsibleError
from ansible.executor import task_result
from ansible.executor.stats import AggregateStats
from ansible.inventory.host import Host
from ansible.playbook import Playbook
from ansible.playbook.play import Play
from ansible.plugins import loader as loaders

from . import session
from .objects import new_task

COUNTERS = {"failed": "failures", "unreachable": "dark"}

plugins: list[Any] = []
tasks: dict[int, Any] = {}
host_named = functools.cache(Host)


def load(name: str, stdout: bool, enabled: bool) -> bool:
    """Reports whether the plugin is one that runs."""
    plugin_class = loaders.callback_loader.get(name, class_only=True)
    if plugin_class is None:
        raise AnsibleError("it has no class CallbackModule")
    needs_enabling = any(getattr(plugin_class, "CALLBACK_NEEDS_" + word, False) for word in ("ENABLED", "WHITELIST"))
    if not stdout and (getattr(plugin_class, "CALLBACK_TYPE", "") == "stdout" or (needs_enabling and not enabled)):
        return False
    plugin = loaders.callback_loader.get(name)
    if hasattr(plugin, "_init_callback_methods"):
        plugin._init_callback_methods()
    plugin.set_options()
    plugins.append(plugin)
    return True


def as_task(described: dict[str, Any]) -> Any:
    if described["id"] not in tasks:
        tasks[described["id"]] = new_task(described)
    task = tasks[described["id"]]
    task.name = described["keywords"]["name"]
    return task


def as_result(described: dict[str, Any]) -> Any:
    task = as_task(described["task"])
    task.loop, task.delegate_to = described.get("loop"), described.get("delegate")
    fields = described["task"]["keywords"] | {"ignore_errors": described.get("ignored", False)}
    return task_result.TaskResult(host_named(described["host"]), task, described["data"], fields)


def as_playbook(path: str) -> Any:
    playbook = Playbook(session.new_loader(os.path.dirname(path)))
    playbook._file_name, playbook._basedir = path, os.path.dirname(os.path.abspath(path))
    return playbook


class VariableManager:
    """Knows the variables that a play starts with, unrendered and with secrets masked."""

    def __init__(self, play: dict[str, Any]) -> None:
        self.extra_vars = self._extra_vars = play["extra_vars"]
        self.of_play = play["vars"] | {"ansible_play_name": play["name"]}
        folder = os.path.dirname(os.path.abspath(play["path"].rpartition(":")[0]))
        self.of_run = {"ansible_check_mode": play["check_mode"], "playbook_dir": folder}

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, **_: Any) -> dict[str, Any]:
        if host is not None or task is not None:
            raise AnsibleError("hoist does not give a callback the variables of a host or a task")
        return dict((self.of_play if play is not None else {}) | self.extra_vars | self.of_run)


def as_play(described: dict[str, Any]) -> Any:
    play = Play()
    play.get_path = lambda: described["path"]
    play._variable_manager = VariableManager(described)
    for name in "name", "hosts", "strategy", "check_mode", "vars":
        setattr(play, name, described[name])
    return play


def as_include(described: dict[str, Any]) -> Any:
    hosts, task = [host_named(name) for name in described["hosts"]], as_task(described["task"])
    return types.SimpleNamespace(
        _filename=described["name"], _hosts=hosts, _task=task, _vars=described["vars"], _args={}
    )


def as_stats(described: dict[str, Any]) -> Any:
    stats = AggregateStats()
    stats.custom = described["custom"]
    for host, counts in described["hosts"].items():
        stats.processed[host] = 1
        for name, count in counts.items():
            if count:
                getattr(stats, COUNTERS.get(name, name))[host] = count
    return stats


BUILDERS: dict[str, Callable[[Any], Any]] = {
    "host": host_named,
    "task": as_task,
    "result": as_result,
    "playbook": as_playbook,
    "play": as_play,
    "include": as_include,
    "stats": as_stats,
    "plain": lambda value: value,
}


def hear(method: str, args: list[list[Any]], keywords: dict[str, Any]) -> None:
    """Each argument comes as its kind and its description."""
    built = [BUILDERS[kind](described) for kind, described in args]
    for plugin in plugins:
        for name in method, "v2_on_any":
            if hasattr(plugin, name) and not getattr(plugin, "disabled", False):
                getattr(plugin, name)(*built, **keywords)
