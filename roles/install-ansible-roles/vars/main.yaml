---
# Tasks on the bridge start in the playbook's folder, and these settings in the current one.
install_roles_folder: "/{{ install_roles_dir | expandvars | expanduser | relpath('/') }}"
install_roles_file: "/{{ install_roles_requirements | expandvars | expanduser | relpath('/') }}"
