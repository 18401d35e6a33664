"""Runs the module that the first argument names, from this file's folder, with the arguments on stdin.

Python 2.7 runs this too, so it has no functions to annotate.
"""

import os
import runpy
import sys

import hoist_no_log
from ansible.module_utils import basic

entry = sys.argv.pop()
basic._ANSIBLE_ARGS = getattr(sys.stdin, "buffer", sys.stdin).read()
basic._ANSIBLE_PROFILE = "legacy"
whereabouts = {"_module_fqn": entry, "_modlib_path": os.path.dirname(os.path.abspath(__file__))}
hoist_no_log.watch(basic)
runpy.run_module(entry, whereabouts, "__main__", alter_sys=True)
