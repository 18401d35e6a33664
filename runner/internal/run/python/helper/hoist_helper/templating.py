"""Filters, tests and lookups."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as loaders
from jinja2.nodes import EvalContext

from . import session, trust
from .values import View, encode
from .variables import TaskTemplar, Variables


def load(kind: str, path: str) -> Any:
    _, in_collection, rest = path.rpartition("/ansible_collections/")
    if in_collection and rest.split("/")[2:3] == ["plugins"]:
        return importlib.import_module("ansible_collections." + rest.removesuffix(".py").replace("/", "."))
    importlib.import_module(f"ansible.plugins.{kind}")
    name = f"ansible.plugins.{kind}.{os.path.basename(path).removesuffix('.py')}_{abs(hash(path))}"
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


@functools.cache
def functions(kind: str, path: str) -> dict[str, Any]:
    plugin = getattr(load(kind, path), kind.title() + "Module", None)
    return dict(getattr(plugin(), kind + "s")()) if plugin else {}


def names(kind: str, path: str) -> Any:
    return encode(list(functions(kind, path)))


@contextlib.contextmanager
def rendering(templar: Any) -> Iterator[None]:
    """Since 2.19, Ansible's own plugins work only while a template is being rendered, and others call them."""
    if not trust.MARKS_TRUST:
        yield
        return
    from ansible._internal._templating import _engine, _jinja_common, _utils

    state = _utils.TemplateContext(template_value=None, templar=templar._engine, options=_engine.TemplateOptions())
    with state, _jinja_common.JinjaCallContext(accept_lazy_markers=False):
        yield


def call(kind: str, path: str, name: str, args: list[Any], keywords: dict[str, Any], scope: View, basedir: str) -> Any:
    function = functions(kind, path)[name]
    variables = Variables(scope)
    wants = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
    if not wants and not trust.MARKS_TRUST:
        return encode(function(*args, **keywords))
    templar = TaskTemplar(loader=session.new_loader(basedir), variables=variables)
    with rendering(templar):
        if wants:
            engine: Any = getattr(templar, "_engine", templar)
            args.insert(0, jinja_argument(wants, engine.environment, variables))
        return encode(function(*args, **keywords))


def jinja_argument(wanted: str, environment: Any, variables: Variables) -> Any:
    if wanted == "environment":
        return environment
    if wanted == "eval_context":
        return EvalContext(environment)
    return environment.context_class(environment, variables, None, {})


def lookup(name: str, args: list[Any], keywords: dict[str, Any], scope: View, basedir: str) -> Any:
    loader, variables = session.new_loader(basedir), Variables(scope)
    templar = TaskTemplar(loader=loader, variables=variables)
    plugin = loaders.lookup_loader.get(name, loader=loader, templar=templar)
    if plugin is None:
        raise AnsibleError("it has no class LookupModule")
    with rendering(templar):
        found = plugin.run(args, variables=variables, **keywords)
        if isinstance(found, (str, bytes)) or not isinstance(found, (Sequence, Iterator)):
            found = [] if found is None else [found]
        return encode(list(found))
