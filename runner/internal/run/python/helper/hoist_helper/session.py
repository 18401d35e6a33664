"""Ansible's process-wide state, set up as its own commands would have it."""

from __future__ import annotations

from typing import Any

from ansible import context
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as loaders
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display

from .channel import hoist
from .values import encode

secrets: list[tuple[str, Any]] = []


def begin(folders: dict[str, list[str]], passwords: list[list[Any]], verbosity: int, check: bool) -> None:
    for kind, paths in folders.items():
        loader = getattr(loaders, {"modules": "module", "doc_fragments": "fragment"}.get(kind, kind) + "_loader")
        for path in paths:
            loader.add_directory(path)
    secrets.extend((label, vault.VaultSecret(password)) for label, password in passwords)
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))
    context.CLIARGS = CLIArgs({"verbosity": verbosity, "check": check, "tags": ("all",), "skip_tags": ()})
    Display().verbosity = verbosity
    relay_warnings()
    relay_decryptions()


def new_loader(basedir: str) -> Any:
    loader = DataLoader()
    loader.set_basedir(basedir)
    loader.set_vault_secrets(secrets)
    return loader


def relay_decryptions() -> None:
    """hoist masks what comes out of a vault, also when a plugin opens one."""
    decrypt = vault.VaultLib.decrypt_and_get_vault_id

    def telling(*args: Any, **details: Any) -> Any:
        opened = decrypt(*args, **details)
        if hoist.is_ours():
            hoist.send("decrypted", {"text": encode(opened[0])})
        return opened

    vault.VaultLib.decrypt_and_get_vault_id = telling


def relay_warnings() -> None:
    """hoist shows each warning once, and knows which kinds the user has turned off."""
    display = Display()
    refuse = display.deprecated

    def warning(msg: object, *args: Any, **details: Any) -> None:
        if hoist.is_ours():
            hoist.send("warn", {"text": str(msg), "deprecation": False})

    def deprecated(msg: object, version: object = None, removed: bool = False, *args: Any, **details: Any) -> None:
        if removed:
            refuse(msg, version, removed, *args, **details)
        elif hoist.is_ours():
            hoist.send("warn", {"text": str(msg), "deprecation": True})

    display.warning, display.deprecated = warning, deprecated
