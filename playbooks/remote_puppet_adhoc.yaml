---
# The same run for any host of the inventory. Choose the hosts with --limit.
- name: Apply Puppet ad hoc
  hosts: all:!disabled
  strategy: free
  # A list, or sizes with commas between them.
  serial: "{{ puppet_serial | default(0) | string | regex_findall('[-A-Za-z0-9.][-A-Za-z0-9.% ]*|^$') }}"
  max_fail_percentage: "{{ puppet_max_fail_percentage | default(omit) }}"
  become: true
  pre_tasks:
    - name: Check the rollout's settings
      hoist.bridge.check_play_vars:
        names: [puppet_serial, puppet_max_fail_percentage]
      run_once: true
      tags: always
  roles:
    - puppet-run
