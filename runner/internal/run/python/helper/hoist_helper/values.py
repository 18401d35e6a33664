"""Values as they cross the channel. What JSON lacks is an object with the key TAG, as in codec.go."""

from __future__ import annotations

import base64
import datetime
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Callable

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from jinja2 import Undefined

from . import trust
from .channel import hoist

TAG = "\0"


def ask(name: str, /, **content: Any) -> Any:
    """Has hoist do something for the call that is being served. The content must be encoded."""
    with hoist.lock:
        hoist.send(name, content)
        outcome, answer = hoist.receive()
    if outcome == "return":
        return decode(answer)
    raise (AnsibleUndefinedVariable if answer["undefined"] else AnsibleError)(answer["msg"])


def tagged(kind: str, content: Any) -> dict[str, Any]:
    return {TAG: kind, "v": content}


def encode(value: Any, templates: bool = False) -> Any:
    """With templates, trusted text and vault strings stay as they are, for hoist to render when they are used."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return encode_text(value, templates)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else tagged("float", repr(float(value)))
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if (ciphertext := trust.ciphertext_of(value)) is not None:
        return tagged("vault", ciphertext) if templates else encode_text(str(value), False)
    if isinstance(value, (bytes, bytearray)):
        return tagged("bytes", base64.b64encode(value).decode())
    if isinstance(value, datetime.date):
        return tagged("datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat())
    return encode_container(value, templates)


def encode_text(text: str, templates: bool) -> Any:
    if templates and trust.has_markers(text) and trust.is_trusted(text):
        return tagged("template", text)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return tagged("text", base64.b64encode(str.encode(text, errors="surrogateescape")).decode())
    return text


def encode_container(value: Any, templates: bool) -> Any:
    if isinstance(value, Mapping):
        pairs = [[encode(key), encode(item, templates)] for key, item in value.items()]
        if all(isinstance(key, str) and key != TAG for key, _ in pairs):
            return dict(pairs)
        return tagged("map", pairs)
    if isinstance(value, tuple):
        return tagged("tuple", [encode(item, templates) for item in value])
    # An address block can be iterated too, but has a text of its own.
    kind: Any = type(value)
    if kind.__str__ is not object.__str__ and not isinstance(value, (list, set, frozenset)):
        return encode_text(str(value), False)
    if isinstance(value, Iterable):
        return [encode(item, templates) for item in value]
    raise TypeError(f"the result holds an object of type {type(value).__name__}, which is not data")


def decode(value: Any, mark: Callable[[str], Any] = str) -> Any:
    """Marks text that has no Jinja markers with mark. Text that has them is data, unless it comes as a template."""
    if isinstance(value, str):
        return trust.untrusted(value) if trust.has_markers(value) else mark(value)
    if isinstance(value, list):
        return [decode(item, mark) for item in value]
    if not isinstance(value, dict):
        return value
    if TAG not in value:
        return {key: decode(item, mark) for key, item in value.items()}
    kind, content = value[TAG], value["v"]
    if kind == "map":
        return {decode(key): decode(item, mark) for key, item in content}
    if kind == "tuple":
        return tuple(decode(content, mark))
    return DECODERS[kind](content)


class View(Mapping[str, Any]):
    """A mapping that hoist computes on demand, such as hostvars. It lasts as long as the call."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        # A plugin may change what it reads, and read it again. Each entry is a list, which is empty for a missing name.
        self.read: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self.read:
            self.read[name] = ask("get", view=self.handle, name=name) if isinstance(name, str) else []
        if not self.read[name]:
            raise KeyError(name)
        return self.read[name][0]

    def __setitem__(self, name: str, value: Any) -> None:
        self.read[name] = [value]

    def copy(self) -> dict[str, Any]:
        return dict(self)

    def __iter__(self) -> Iterator[str]:
        return iter(ask("names", view=self.handle))

    def __len__(self) -> int:
        return len(ask("names", view=self.handle))


DECODERS: dict[str, Callable[[Any], Any]] = {
    "trusted": lambda content: decode(content, trust.trusted),
    "unsafe": lambda content: decode(content, trust.untrusted),
    "template": trust.trusted,
    "vault": trust.sealed,
    "bytes": base64.b64decode,
    "float": float,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "view": View,
}
