"""Keeps a module's no_log values hidden if it ends without a result, since AnsibleModule hides them only in a result.

Python 2.7 runs this too, so its annotations are comments.
"""

import contextlib
import functools
import json
import os
import sys
import traceback

MYPY = False
if MYPY:
    from typing import Any, Iterator  # noqa: F401

# The agent takes the lines that start so out of stderr.
MARK = "<hoist:invocation>"
# Shorter text is no secret: it is too likely to occur by chance.
MIN_LENGTH = 4


def declare(basic, module):
    # type: (Any, Any) -> None
    """Tells the agent which arguments are hidden, before the module's own code can die."""
    try:
        shown = basic.remove_values(module.params, module.no_log_values)
        os.write(2, (MARK + json.dumps({"module_args": shown}, default=str) + "\n").encode())
    except (OSError, TypeError, ValueError):  # no reason to fail a module that would work
        pass


@contextlib.contextmanager
def hiding(basic):
    # type: (Any) -> Iterator[None]
    """Surrounds the run of a module."""
    modules = []  # type: list[Any]
    construct = basic.AnsibleModule.__init__

    @functools.wraps(construct)
    def construct_and_declare(self, *args, **kwargs):
        # type: (Any, *Any, **Any) -> None
        modules.append(self)
        construct(self, *args, **kwargs)
        if self.no_log_values:
            declare(basic, self)

    def exit_masked(last_words):
        # type: (str) -> None
        values = [value for module in modules for value in getattr(module, "no_log_values", ())]
        hidden = [value for value in values if len(str(value)) >= MIN_LENGTH]
        if hidden:
            sys.exit(basic.remove_values(last_words, hidden))

    basic.AnsibleModule.__init__ = construct_and_declare
    try:
        yield
    except SystemExit as ending:
        if ending.code is not None and not isinstance(ending.code, int):
            exit_masked(str(ending.code))
        raise
    except Exception:
        exit_masked(traceback.format_exc().rstrip("\n"))
        raise
