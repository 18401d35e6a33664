#!/usr/bin/python
"""The smallest module that uses AnsibleModule."""

from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    module = AnsibleModule(argument_spec={"number": {"type": "int", "required": True}})
    module.exit_json(changed=False, double=2 * module.params["number"])


if __name__ == "__main__":
    main()
