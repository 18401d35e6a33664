"""An action that renders each template of templates.json, and writes outcomes.json beside it."""

from __future__ import annotations

import copy
import json
from pathlib import Path
from typing import Any

from ansible import template
from ansible.plugins.action import ActionBase

# Before 2.19 every string is trusted.
trust = getattr(template, "trust_as_template", str)


def stored(value: object) -> object:
    """Returns a result as a variable holds it. Before 2.19 tuples became lists only when they were sent on."""
    if isinstance(value, dict):
        return {key: stored(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [stored(item) for item in value]
    return value


class ActionModule(ActionBase):
    """Renders a batch, so that Ansible starts only once."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        folder = Path(self._loader.get_basedir())
        texts = json.loads((folder / "templates.json").read_text())
        own = self._loader.load_from_file(str(folder / "variables.yml"))
        variables = {name: (task_vars or {})[name] for name in own}
        variables["ansible_search_path"] = [str(folder)]
        if "omit" in (task_vars or {}):  # a variable before 2.19
            variables["omit"] = (task_vars or {})["omit"]
        (folder / "outcomes.json").write_text(json.dumps([self.outcome(text, variables) for text in texts]))
        return {}

    def outcome(self, text: str, variables: dict[str, Any]) -> dict[str, str]:
        self._templar.available_variables = copy.deepcopy(variables)
        try:
            return {"value": repr(stored(self._templar.template(trust(text))))}
        except Exception as error:  # every failure is an outcome
            return {"error": str(error) or type(error).__name__}
