---
# Makes the bridge and new hosts ready for the Puppet playbooks.
- name: Prepare hosts for Puppet
  hosts: puppet:!disabled
  strategy: free
  become: true
  roles:
    - install-ansible-roles
    - puppet-install
    - disable-puppet-agent
