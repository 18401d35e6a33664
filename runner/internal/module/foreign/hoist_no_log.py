"""Tells the agent a module's no_log values, which AnsibleModule hides only in a result that it prints itself.

Python 2.7 runs this too, so its annotations are comments.
"""

import atexit
import functools
import json
import os

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

# The agent takes the lines that start so out of stderr.
MARK = "<hoist:no_log>"


def listener():
    # type: () -> object
    """Tells apart this process, and the file that its stderr is."""
    status = os.fstat(2)
    return os.getpid(), status.st_dev, status.st_ino


def hidden_values(module):
    # type: (Any) -> list[Any]
    """AnsibleModule notes a value as it was given, and a module works with it converted: "a,b" as a list, say."""
    values = list(getattr(module, "no_log_values", ()))
    if values:
        values += [module.params.get(name) for name, option in module.argument_spec.items() if option.get("no_log")]
    return values


def watch(basic):
    # type: (Any) -> None
    """Has each AnsibleModule declare its values once it is made, in case it is killed, and again at the end."""
    agent = listener()
    construct = basic.AnsibleModule.__init__

    def declare(module):
        # type: (Any) -> None
        try:
            values = hidden_values(module)
            # The module may have sent its stderr to a log, or be a child that has stayed behind.
            if values and listener() == agent:
                os.write(2, (MARK + json.dumps(values, default=str) + "\n").encode())
        except Exception:  # no reason to fail a module that would work
            pass

    @functools.wraps(construct)
    def construct_and_declare(self, *args, **kwargs):
        # type: (Any, *Any, **Any) -> None
        atexit.register(declare, self)
        construct(self, *args, **kwargs)
        declare(self)

    basic.AnsibleModule.__init__ = construct_and_declare
