---
puppet_run_dry: "{{ ansible_check_mode or puppet_noop | bool }}"
puppet_run_hiera_dir: "{{ puppet_hieradata | expanduser | realpath }}"
puppet_run_hiera_levels: >-
  {{ ['host_vars/' ~ inventory_hostname] + ['group_vars/'] | product(puppet_hiera_groups) | map('join') | list + ['common'] }}
# This host's files that exist on the bridge, strongest first.
puppet_run_hiera_files: >-
  {{ [puppet_run_hiera_dir ~ '/'] | product(puppet_run_hiera_levels, ['.yaml', '.yml']) | map('join')
     | select('file') | map('relpath', puppet_run_hiera_dir) | list if puppet_hieradata else [] }}
