"""Fixtures for the checks of what the shipped playbooks build."""

from collections.abc import Iterator
from typing import Any

import pytest
from testinfra.host import Host


@pytest.fixture
def variables(host: Host) -> dict[str, Any]:
    """The host's inventory variables, unrendered."""
    return dict(host.ansible.get_variables())


@pytest.fixture
def managed(host: Host, variables: dict[str, Any]) -> Iterator[Host]:
    """The host, as root. A host that the playbooks leave out skips the test."""
    groups = variables["group_names"]
    if "puppet" not in groups or "disabled" in groups:
        pytest.skip("not in puppet:!disabled")
    if host.check_output("id -u") == "0":
        yield host
    else:
        with host.sudo():
            yield host


@pytest.fixture
def home(variables: dict[str, Any]) -> str:
    """The folder in which puppet-run keeps the code and data."""
    return str(variables.get("puppet_host_dir", "/var/lib/puppet-bridge"))
