---
# The same run for any host of the inventory. Choose the hosts with --limit.
- name: Apply Puppet ad hoc
  hosts: all:!disabled
  strategy: free
  become: true
  roles:
    - puppet-run
