"""Ansible's own task objects, filled in from what hoist says of a task."""

from __future__ import annotations

from typing import Any

from ansible.playbook.task import Task


class Role:
    def __init__(self, name: str, path: str) -> None:
        self._role_name, self._role_path = name, path

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self._role_name

    def get_role_path(self) -> str:
        return self._role_path

    def __str__(self) -> str:
        return self._role_name


def new_task(described: dict[str, Any]) -> Any:
    # A class for each task, because Task.copy() makes a new object of its class and knows nothing of these.
    class DescribedTask(Task):
        resolved_action = property(lambda self: described["resolved"], lambda self, name: None)

        def get_path(self) -> str:
            return str(described["path"])

        def get_search_path(self) -> list[str]:
            return list(described.get("search_path", []))

        def get_dep_chain(self) -> list[Role]:
            return [self._role] if self._role else []

    task = DescribedTask()
    for name, value in described["keywords"].items():
        setattr(task, name, value)
    if described["role"]:
        task._role = Role(described["role"], described.get("role_path", ""))
    return task
