"""A task's variables and templar, as plugins are given them."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from ansible.template import Templar

from . import trust
from .values import View, ask, encode


class Variables(dict[str, Any]):
    """Unrendered variables that are fetched as they are read. Plugins insist on a real dict."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.complete = False
        self.assigned: set[str] = set()
        self.removed = False

    def __missing__(self, name: str) -> Any:
        if self.complete:
            raise KeyError(name)
        return super().setdefault(name, self.view[name])

    def __contains__(self, name: object) -> bool:
        missing = object()
        return self.get(name, missing) is not missing

    def __bool__(self) -> bool:
        return True

    def get(self, name: Any, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def __setitem__(self, name: str, value: Any) -> None:
        self.assigned.add(name)
        super().__setitem__(name, value)

    def update(self, *others: Any, **named: Any) -> None:
        for name, value in dict(*others, **named).items():
            self[name] = value

    def setdefault(self, name: str, default: Any = None) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def copy(self) -> Variables:
        twin = Variables(self.view)
        twin.complete, twin.assigned, twin.removed = self.complete, set(self.assigned), self.removed
        dict.update(twin, dict.items(self))
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> Variables:
        twin = self.copy()
        dict.update(twin, copy.deepcopy(dict(dict.items(self)), memo))
        return twin

    def fill(self) -> None:
        if not self.complete:
            for name in self.view:
                self.get(name)
            self.complete = True


def fill_before(method: str, removes: bool) -> None:
    def filled(self: Variables, *args: Any) -> Any:
        self.fill()
        self.removed |= removes
        return getattr(dict, method)(self, *args)

    setattr(Variables, method, filled)


for _method in "__iter__", "__len__", "__repr__", "__eq__", "__or__", "__ror__", "keys", "items", "values":
    fill_before(_method, removes=False)
for _method in "__delitem__", "__ior__", "pop", "popitem", "clear":
    fill_before(_method, removes=True)


def admit_to_templates() -> None:
    """Since 2.19, Ansible's own rendering takes only the types of mapping that it knows."""
    from ansible._internal._templating import _jinja_bits, _lazy_containers

    flatten = _jinja_bits._flatten_and_lazify_vars
    _jinja_bits._flatten_and_lazify_vars = lambda layer: flatten(dict(layer) if isinstance(layer, Variables) else layer)
    _lazy_containers.register_known_types(View)


if trust.MARKS_TRUST:
    admit_to_templates()


class TaskTemplar(Templar):
    """Leaves plain rendering to hoist, so that a template means the same in a plugin as in the playbook."""

    customised = False

    @contextlib.contextmanager
    def set_temporary_context(self, **settings: Any) -> Iterator[None]:
        before, self.customised = self.customised, self.customised or bool(set(settings) - {"available_variables"})
        try:
            with super().set_temporary_context(**settings):
                yield
        finally:
            self.customised = before

    def template(self, variable: Any, *args: Any, **options: Any) -> Any:
        variables = self.available_variables
        # A statement may include files from the plugin's own search path.
        plain = isinstance(variable, str) and trust.has_markers(variable) and "{%" not in variable
        if not plain or args or options or self.customised or not isinstance(variables, Variables) or variables.removed:
            return super().template(variable, *args, **options)
        try:
            assigned = encode({name: variables[name] for name in variables.assigned}, templates=True)
        except TypeError:
            return super().template(variable)
        return ask("render", value=encode(variable, templates=True), variables=assigned)
