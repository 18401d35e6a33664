---
# The control repo is the one source with no name.
puppet_setup_sources: "{{ [{'repo': puppet_repo, 'version': puppet_repo_version}] + puppet_modules }}"
puppet_setup_names: "{{ puppet_modules | map(attribute='name') | list }}"
puppet_setup_places: "{{ ['production'] + ['modules/'] | product(puppet_setup_names) | map('join') | list }}"
# Tasks on the bridge start in the playbook's folder, and the settings' paths in the current one.
puppet_setup_cache: "/{{ puppet_cache_dir | expandvars | expanduser | relpath('/') }}"
