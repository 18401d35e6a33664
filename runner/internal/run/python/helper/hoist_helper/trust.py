"""Which text may be rendered. Before 2.19 all is but what is marked unsafe; since then only what is marked trusted."""

from __future__ import annotations

from typing import Any

from ansible import template

MARKS_TRUST = hasattr(template, "trust_as_template")

if MARKS_TRUST:
    from ansible.parsing.vault import EncryptedString as Encrypted
else:
    from ansible.parsing.yaml.objects import AnsibleVaultEncryptedUnicode as Encrypted
    from ansible.utils.unsafe_proxy import wrap_var


def has_markers(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text or text.startswith("#jinja2:")


def trusted(text: str) -> Any:
    return template.trust_as_template(text) if MARKS_TRUST else text


def untrusted(text: str) -> Any:
    return text if MARKS_TRUST else wrap_var(text)


def is_trusted(text: str) -> bool:
    return bool(template.is_trusted_as_template(text)) if MARKS_TRUST else not hasattr(text, "__UNSAFE__")


def ciphertext_of(value: object) -> str | None:
    if not isinstance(value, Encrypted):
        return None
    text = value._ciphertext
    return text.decode() if isinstance(text, bytes) else str(text)


def sealed(ciphertext: str) -> Any:
    return Encrypted(ciphertext=ciphertext) if MARKS_TRUST else Encrypted(ciphertext)
