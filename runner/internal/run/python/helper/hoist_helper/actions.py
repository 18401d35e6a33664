"""Action plugins. ActionBase keeps its own logic, but reaches the host through hoist."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from ansible.errors import AnsibleActionFail, AnsibleActionSkip, AnsibleError
from ansible.playbook.play_context import PlayContext
from ansible.plugins import loader as loaders
from ansible.plugins.action import ActionBase

from . import session
from .objects import new_task
from .values import View, ask, encode
from .variables import TaskTemplar, Variables


class Connection:
    """Files and commands belong to the task's own user, so nothing needs to be handed from the login to that user."""

    become = socket_path = None
    has_native_async = always_pipeline_modules = supports_persistence = force_persistence = False
    has_pipelining = allow_executable = connected = True
    module_implementation_preferences = ("",)

    def __init__(self, play_context: Any, options: dict[str, Any]) -> None:
        self._play_context, self._options = play_context, options
        self.transport = self._load_name = play_context.connection
        self.ansible_name = "ansible.builtin." + self.transport
        self._remote_is_local = self.transport == "local"
        self._shell = loaders.shell_loader.get("sh")
        self._shell.set_options()

    def get_option(self, name: str, hostvars: object = None) -> Any:
        return self._options[name]

    def set_option(self, name: str, value: Any) -> None:
        self._options[name] = value

    def is_pipelining_enabled(self, wrap_async: bool = False) -> bool:
        return True

    def exec_command(self, cmd: Any, in_data: Any = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        done = ask("command", line=encode(cmd), input=encode(in_data or ""), become=bool(sudoable))
        return done["rc"], done["stdout"], done["stderr"]

    def put_file(self, in_path: Any, out_path: Any) -> None:
        ask("put", local=encode(os.path.abspath(in_path)), remote=encode(out_path))

    def fetch_file(self, in_path: Any, out_path: Any) -> None:
        ask("fetch", remote=encode(in_path), local=encode(os.path.abspath(out_path)))

    def reset(self) -> None:
        ask("reset")

    def close(self) -> None:
        self.reset()


def execute_module(
    self: Any,
    module_name: str | None = None,
    module_args: dict[str, Any] | None = None,
    tmp: object = None,
    task_vars: object = None,
    persist_files: bool = False,
    delete_remote_tmp: object = None,
    wrap_async: bool = False,
    ignore_unknown_opts: bool = False,
) -> Any:
    task = self._task
    environment: dict[str, Any] = {}
    self._compute_environment_string(environment)
    result = ask(
        "module",
        name=module_name or task.action,
        args=encode(task.args if module_args is None else module_args),
        env=encode([f"{name}={value}" for name, value in environment.items()]),
        check=bool(task.check_mode),
        diff=bool(task.diff),
        seconds=int(task.async_val) if wrap_async else 0,
        lenient=ignore_unknown_opts,
    )
    for stream in "stdout", "stderr":
        if isinstance(result.get(stream), str):
            result.setdefault(stream + "_lines", result[stream].splitlines())
    return result


def make_tmp_path(self: Any, remote_user: object = None) -> str:
    path = self._connection._shell.tmpdir = str(ask("tempdir")) + "/"
    return path


def remove_tmp_path(self: Any, tmp_path: object = None, force: bool = False) -> None:
    """hoist removes the folders when the task ends."""
    self._connection._shell.tmpdir = None


def fixup_perms(self: Any, remote_paths: Any, remote_user: object = None, execute: bool = True) -> Any:
    if execute:
        self._remote_chmod([path for path in remote_paths if path], "u+x", sudoable=True)
    return remote_paths


def remote_expand_user(self: Any, path: str, sudoable: bool = True, pathsep: object = None) -> Any:
    return ask("expand", path=encode(path), become=bool(sudoable)) if path.startswith("~") else path


def configure_module(self: Any, *args: Any, **keywords: Any) -> NoReturn:
    raise AnsibleError("it builds a module's payload itself, which hoist cannot honour: use _execute_module")


ActionBase._execute_module = execute_module
ActionBase._make_tmp_path = make_tmp_path
ActionBase._remove_tmp_path = remove_tmp_path
ActionBase._fixup_perms2 = fixup_perms
ActionBase._remote_expand_user = remote_expand_user
ActionBase._configure_module = configure_module


def run(name: str, task: dict[str, Any], login: dict[str, Any], scope: View, basedir: str) -> Any:
    loader, variables, play_context = session.new_loader(basedir), Variables(scope), PlayContext()
    for key, value in login.items():
        setattr(play_context, key, value)
    options = {key: login[key] for key in ("remote_addr", "remote_user", "port")}
    plugin = loaders.action_loader.get(
        name,
        task=new_task(task),
        connection=Connection(play_context, {"host": login["remote_addr"], **options}),
        play_context=play_context,
        loader=loader,
        templar=TaskTemplar(loader=loader, variables=variables),
        shared_loader_obj=loaders,
    )
    if plugin is None:
        raise AnsibleError("it has no class ActionModule")
    try:
        result = plugin.run(task_vars=variables)
    except (AnsibleActionFail, AnsibleActionSkip) as ending:
        result = getattr(ending, "result_contribution", None) or ending.result
        result = {"msg": str(ending), **result}
    finally:
        loader.cleanup_all_tmp_files()
    if not isinstance(result, dict):
        raise TypeError(f"run() returned {type(result).__name__}, and not a dict")
    if not isinstance(result.get("exception", ""), str):
        del result["exception"]
    return encode(result)
