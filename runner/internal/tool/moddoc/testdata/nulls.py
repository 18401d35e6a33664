"""Prints each named module's parameters, with a ! where its argument spec refuses a null. No module does any work."""

import runpy
import sys
from collections.abc import Iterator
from typing import Any

from ansible.module_utils import basic
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.loader import init_plugin_loader


class Declared(BaseException):
    """Stops a module as soon as it has declared its arguments."""


def declare(_: object, argument_spec: dict[str, Any], **options: Any) -> None:
    shared = basic.FILE_COMMON_ARGUMENTS if options.get("add_file_common_args") else {}
    raise Declared(shared | argument_spec)


def spec_of(module: str) -> dict[str, Any]:
    collection, _, name = module.rpartition(".")
    package = f"ansible_collections.{collection}.plugins.modules"
    if collection == "ansible.builtin":
        package = "ansible.modules"
    try:
        runpy.run_module(f"{package}.{name}", run_name="__main__")
    except Declared as stop:
        return dict(stop.args[0])
    return {}  # the controller carries it out


def verdicts(spec: dict[str, Any]) -> Iterator[str]:
    for name, option in sorted(spec.items()):
        refused = ArgumentSpecValidator({name: option}).validate({name: None}).error_messages
        yield name + ("!" if refused else "")


init_plugin_loader()
basic.AnsibleModule.__init__ = declare
for module in sys.argv[1:]:
    print(module, *verdicts(spec_of(module)))
