"""Prints, for each encoding that is named, its aliases and what Python makes of a sample under each error handler."""

import encodings.aliases
import json
import sys

SAMPLE = sys.argv[1]
HANDLERS = ["ignore", "replace", "backslashreplace", "xmlcharrefreplace"]


def verdict(name: str) -> dict[str, object]:
    return {
        "aliases": [alias for alias, own in encodings.aliases.aliases.items() if own == name],
        "fitting": SAMPLE.encode(name, "ignore").decode(name),
        "encoded": {handler: SAMPLE.encode(name, handler).hex() for handler in HANDLERS},
    }


json.dump({name: verdict(name) for name in sys.argv[2:]}, sys.stdout)
