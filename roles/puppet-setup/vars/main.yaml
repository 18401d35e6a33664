---
# The control repo is the one source with no name.
puppet_setup_sources: "{{ [{'repo': puppet_repo, 'version': puppet_repo_version}] + puppet_modules }}"
puppet_setup_names: "{{ puppet_modules | map(attribute='name') | list }}"
puppet_setup_places: "{{ ['production'] + ['modules/'] | product(puppet_setup_names) | map('join') | list }}"
