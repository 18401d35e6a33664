---
# The regular run. puppet-run depends on puppet-setup, whose tasks become the pre-phase.
- name: Apply Puppet
  hosts: puppet:!disabled
  strategy: free
  become: true
  roles:
    - puppet-run
