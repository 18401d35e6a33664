"""What playbooks/base.yaml builds."""

from typing import Any

import pytest
from testinfra.host import Host

PUPPET = "env PATH=$PATH:/opt/puppetlabs/bin:/usr/local/bin puppet"


def test_puppet_is_installed(managed: Host) -> None:
    assert managed.run(f"{PUPPET} --version").succeeded


def test_agent_is_disabled(managed: Host) -> None:
    lock = managed.check_output(f"{PUPPET} config print agent_disabled_lockfile --section agent")
    assert managed.file(lock).is_file


def test_agent_service_is_off(managed: Host, variables: dict[str, Any]) -> None:
    if not managed.file("/run/systemd/system").exists:
        pytest.skip("the host does not run systemd")
    service = variables.get("puppet_agent_service", "puppet")
    assert managed.run("systemctl is-active %s", service).failed
    assert managed.run("systemctl is-enabled %s", service).stdout.strip() != "enabled"
