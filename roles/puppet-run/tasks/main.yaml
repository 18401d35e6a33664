---
- name: Apply
  hoist.bridge.puppet_apply:
    deployed: "{{ puppet_setup_result.hosts[inventory_hostname] }}"
    repo: "{{ puppet_repo }}"
    version: "{{ puppet_repo_version }}"
    environment: "{{ puppet_environment }}"
    modules: "{{ puppet_modules }}"
    manifest: "{{ puppet_manifest | default(omit) }}"
    modulepath: "{{ puppet_repo_modulepath | default(omit) }}"
    hieradata: "{{ puppet_hieradata }}"
    hiera_config: "{{ puppet_hiera_config }}"
    hiera_groups: "{{ puppet_hiera_groups | default(omit) }}"
    eyaml_private_key: "{{ puppet_eyaml_private_key }}"
    eyaml_public_key: "{{ puppet_eyaml_public_key }}"
    certname: "{{ puppet_certname }}"
    facts: "{{ puppet_facts }}"
    noop: "{{ puppet_noop | default(omit) }}"
    timeout: "{{ puppet_timeout }}"
    command: "{{ puppet_command }}"
    options: "{{ puppet_options }}"
    host_dir: "{{ puppet_host_dir }}"
  register: puppet_result
  tags: puppet-apply
