---
- name: Apply
  hoist.bridge.puppet_apply:
    round: "{{ puppet_setup_deploy.round | default('') }}"
    settings: "{{ puppet_setup_settings }}"
    manifest: "{{ puppet_manifest | default(omit) }}"
    modulepath: "{{ puppet_repo_modulepath | default(omit) }}"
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
    rollout:
      serial: "{{ puppet_serial is defined and ansible_play_hosts_all | length > 1 }}"
      max_fail_percentage: "{{ puppet_max_fail_percentage is defined and ansible_play_hosts_all | length > 1 }}"
  register: puppet_result
  tags: puppet-apply
