---
argument_specs:
  main:
    short_description: Install Ansible roles on the bridge
    options:
      install_roles:
        description: The roles to clone with git, and to update on every run.
        type: list
        elements: dict
        default: []
        options:
          name:
            description: The name that playbooks use for the role.
            type: str
            required: true
          repo:
            description: Its git URL or path.
            type: str
            required: true
          version:
            description: Its branch, tag or commit.
            type: str
            default: HEAD
      install_roles_requirements:
        description: A requirements file on the bridge, for ansible-galaxy.
        type: str
        default: ""
      install_roles_dir:
        description: Where the roles go. It must be on the roles path.
        type: path
