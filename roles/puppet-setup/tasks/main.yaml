---
# The one run reads the settings of every host of the play, so hosts may follow different branches.
- name: Deploy the Puppet code on the bridge
  hoist.bridge.puppet_deploy:
    settings: "{{ puppet_setup_settings }}"
  run_once: true
  delegate_to: localhost
  become: false
  register: puppet_setup_deploy

- name: Find this host's snapshot
  hoist.bridge.puppet_snapshot:
    round: "{{ puppet_setup_deploy.round | default('') }}"
    settings: "{{ puppet_setup_settings }}"
  register: puppet_setup_snapshot

- name: Name the snapshot
  ansible.builtin.set_fact:
    puppet_snapshot: "{{ puppet_setup_snapshot.path }}"
