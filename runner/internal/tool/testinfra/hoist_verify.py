"""The pytest plugin of `hoist verify`: it keeps a suite to the hosts that the inventory and --limit select."""

from __future__ import annotations

import pathlib

import pytest

EXCLUDED = frozenset(pathlib.Path(__file__).with_name("excluded").read_text(encoding="utf-8").splitlines())
HOST_FIXTURE = "_testinfra_host"


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Give the whole inventory to a file that names no hosts, which testinfra would run against this machine."""
    if HOST_FIXTURE in metafunc.fixturenames and not hasattr(metafunc.module, "testinfra_hosts"):
        metafunc.module.testinfra_hosts = ["ansible://all"]


def is_selected(item: pytest.Item) -> bool:
    """Tell whether a test is for a selected host, or for none of the inventory's."""
    callspec = getattr(item, "callspec", None)
    host = callspec.params.get(HOST_FIXTURE) if callspec else None
    return host is None or host.backend.get_connection_type() != "ansible" or host.backend.host not in EXCLUDED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Drop the tests of the hosts that --limit leaves out."""
    config.hook.pytest_deselected(items=[item for item in items if not is_selected(item)])
    items[:] = [item for item in items if is_selected(item)]
