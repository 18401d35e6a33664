"""Inventory and vars plugins."""

from __future__ import annotations

import copy
from typing import Any

from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins import inventory as base
from ansible.plugins import loader as loaders
from ansible.utils.vars import combine_vars

from . import session, trust
from .values import encode

Listing = dict[str, list[dict[str, Any]]]


def restore(earlier: Listing) -> Any:
    inventory = InventoryData()
    for host in earlier["hosts"]:
        inventory.add_host(host["name"])
        inventory.hosts[host["name"]].vars = copy.deepcopy(host["vars"])
    for group in earlier["groups"]:
        inventory.add_group(group["name"])
    for group in earlier["groups"]:
        restored = inventory.groups[group["name"]]
        restored.vars, restored.priority = copy.deepcopy(group["vars"]), group["priority"]
        for name in group["hosts"]:
            restored.add_host(inventory.hosts[name])
        for name in group["children"]:
            restored.add_child_group(inventory.groups[name])
    return inventory


def news(name: str, variables: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    """Gives only the variables that the plugin set, so that the others keep their place in their files."""
    known = before.get(name, {})
    changed = {key: item for key, item in variables.items() if key not in known or differ(known[key], item)}
    return {"name": name, "vars": changed}


def differ(old: Any, new: Any) -> bool:
    return bool(encode(old, templates=True) != encode(new, templates=True))


def listing(inventory: Any, earlier: Listing) -> Listing:
    before = {kind: {entry["name"]: entry["vars"] for entry in entries} for kind, entries in earlier.items()}
    if gone := [name for kind in before for name in before[kind] if name not in getattr(inventory, kind)]:
        raise AnsibleError(f"it removes {', '.join(gone)}, of an earlier source, which hoist cannot honour")
    return {
        "hosts": [news(name, host.vars, before["hosts"]) for name, host in inventory.hosts.items()],
        "groups": [
            news(name, group.vars, before["groups"])
            | {
                "priority": group.priority,
                "hosts": [host.name for host in group.hosts],
                "children": [child.name for child in group.child_groups],
            }
            for name, group in inventory.groups.items()
        ],
    }


def wants(plugin: Any, source: str) -> bool:
    try:
        return bool(plugin.verify_file(source))
    except Exception:  # noqa: BLE001 - a plugin that stumbles over another's source declines it
        return False


def parse(name: str, source: str, earlier: Listing, extra_vars: dict[str, Any], cache: bool, basedir: str) -> Any:
    """Returns None if the plugin does not read such a source."""
    base.load_extra_vars = lambda loader: extra_vars
    plugin = loaders.inventory_loader.get(name)
    if plugin is None:
        raise AnsibleError("it has no class InventoryModule")
    if not wants(plugin, source):
        return None
    inventory = given = restore(earlier)
    inventory.current_source = source
    if trust.MARKS_TRUST:
        # It marks the variables of a plugin that asks for them to be trusted.
        from ansible._internal._datatag._tags import Origin
        from ansible.inventory.manager import _InventoryDataWrapper

        given = _InventoryDataWrapper(inventory, target_plugin=plugin, origin=Origin(description=source))
    plugin.parse(given, session.new_loader(basedir), source, cache=cache)
    if getattr(plugin, "_cache", None) and hasattr(plugin, "update_cache_if_changed"):
        plugin.update_cache_if_changed()
    return encode(listing(inventory, earlier), templates=True)


def variables(name: str, folder: str, entity: str, is_group: bool, enabled: bool) -> Any:
    plugin = loaders.vars_loader.get(name)
    if plugin is None:
        raise AnsibleError("it has no class VarsModule")
    if not enabled and getattr(plugin, "REQUIRES_ENABLED", getattr(plugin, "REQUIRES_WHITELIST", False)):
        return {}
    found = plugin.get_vars(session.new_loader(folder), folder, [Group(entity) if is_group else Host(entity)])
    return encode(combine_vars({}, found or {}), templates=True)
