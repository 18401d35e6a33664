"""What the role puppet-run leaves on a host."""

import json
from pathlib import PurePosixPath
from typing import Any

import pytest
from testinfra.host import Host


def hiera_files(host: Host, home: str) -> list[PurePosixPath]:
    found = host.check_output("find %s -type f", f"{home}/current/hieradata")
    return [PurePosixPath(line) for line in found.splitlines()]


def test_only_root_can_read_the_code_and_data(managed: Host, home: str) -> None:
    current = managed.file(f"{home}/current")
    assert (current.user, current.mode) == ("root", 0o700)
    for path in hiera_files(managed, home):
        assert managed.file(str(path)).mode == 0o600, path


def test_code_is_there_without_its_history(managed: Host, home: str) -> None:
    environment = json.loads(managed.file(f"{home}/current/run.json").content_string)["environment"]
    assert managed.file(f"{home}/current/code/{environment}").is_directory
    assert managed.check_output("find %s -name .git", f"{home}/current/code") == ""


def test_host_has_only_its_own_data(managed: Host, home: str, variables: dict[str, Any]) -> None:
    if variables.get("puppet_hiera_config"):
        pytest.skip("the data has a hierarchy of its own")
    groups = ["all", *variables["group_names"], *variables.get("puppet_hiera_groups", [])]
    levels = ["common", f"host_vars/{variables['inventory_hostname']}", *(f"group_vars/{group}" for group in groups)]
    allowed = {PurePosixPath(home, "current/hieradata", level) for level in levels}
    # A level is a file or a folder.
    for path in hiera_files(managed, home):
        assert allowed & {path, path.with_suffix(""), *path.parents}, path


def test_puppet_has_nothing_left_to_change(managed: Host, home: str) -> None:
    result = managed.run("sh %s --noop", f"{home}/current/apply.sh")
    assert result.rc == 0, result.stdout + result.stderr
