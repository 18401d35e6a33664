---
install_roles: []
install_roles_requirements: ""
install_roles_dir: "{{ '~/.ansible/roles' | expanduser }}"
