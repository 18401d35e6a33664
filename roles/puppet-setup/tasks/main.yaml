---
# The one run reads the arguments of every host of the play, so hosts may follow different branches.
- name: Deploy the Puppet code on the bridge
  hoist.bridge.puppet_deploy:
    repo: "{{ puppet_repo }}"
    version: "{{ puppet_repo_version }}"
    environment: "{{ puppet_environment }}"
    modules: "{{ puppet_modules }}"
    cache_dir: "{{ puppet_cache_dir }}"
    snapshots_kept: "{{ puppet_snapshots_kept }}"
    grace_minutes: "{{ puppet_snapshot_grace_minutes }}"
    forge_url: "{{ puppet_forge_url }}"
    forge_token: "{{ puppet_forge_token }}"
    hiera_config: "{{ puppet_hiera_config | default(omit) }}"
    hieradata: "{{ puppet_hieradata | default(omit) }}"
  run_once: true
  delegate_to: localhost
  become: false
  register: puppet_setup_result

- name: Name the snapshot
  ansible.builtin.set_fact:
    puppet_snapshot: "{{ puppet_setup_result.hosts[inventory_hostname].snapshot }}"
