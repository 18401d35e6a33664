---
- name: Check the settings
  ansible.builtin.assert:
    that: puppet_run_faults == []
    fail_msg: "{{ puppet_run_faults | join(' ') }}"
    quiet: true
  vars:
    puppet_run_faults: "{{ puppet_run_checks | rejectattr('holds') | map(attribute='fault') | list }}"
    puppet_run_checks:
      - holds: "{{ puppet_snapshot_sources == puppet_setup_sources }}"
        fault: >-
          puppet_repo, puppet_repo_version and puppet_modules must be the same for all hosts of a play.
          Give {{ inventory_hostname }} a play of its own.
      - holds: "{{ (puppet_snapshot ~ '/production/' ~ puppet_manifest) is exists }}"
        fault: The control repo has no {{ puppet_manifest }} at {{ puppet_repo_version }} (puppet_manifest).
      - holds: "{{ not puppet_hieradata or puppet_run_hiera_dir is directory }}"
        fault: The bridge has no folder {{ puppet_run_hiera_dir }} (puppet_hieradata).
      - holds: "{{ puppet_timeout | string is match('[0-9]+[smh]?$') }}"
        fault: puppet_timeout must look like 90, 90s, 30m or 1h.

# Each run fills a stage of its own, so it cannot disturb a run that is applying, and a dry run leaves nothing.
# Only the last step can change the host.
- name: Stage and apply
  check_mode: false
  diff: false
  block:
    - name: Make a stage
      ansible.builtin.command:
        argv: [sh, -s, "{{ puppet_host_dir }}"]
        stdin: "{{ lookup('ansible.builtin.file', 'stage.sh') }}"
      register: puppet_run_stage
      changed_when: false

    - name: Send the snapshot
      ansible.posix.synchronize:
        src: "{{ puppet_snapshot }}/"
        dest: "{{ puppet_run_stage.stdout }}/code/"
        checksum: true
        delete: true
        owner: false
        group: false
      changed_when: false

    - name: Send this host's Hiera data
      ansible.builtin.copy:
        src: "{{ puppet_run_hiera_dir }}/{{ puppet_hiera_file }}"
        dest: "{{ puppet_run_stage.stdout }}/hieradata/{{ puppet_hiera_file }}"
        mode: "0600"
      loop: "{{ puppet_run_hiera_files }}"
      loop_control:
        loop_var: puppet_hiera_file
      changed_when: false

    - name: Send the settings
      ansible.builtin.template:
        src: "{{ puppet_setting_file | basename }}.j2"
        dest: "{{ puppet_run_stage.stdout }}/{{ puppet_setting_file }}"
        mode: "0600"
      loop: [hiera.yaml, facts/bridge.json, apply.sh]
      loop_control:
        loop_var: puppet_setting_file
      changed_when: false

    - name: Apply
      ansible.builtin.command:
        argv: "{{ ['sh', puppet_run_stage.stdout ~ '/apply.sh'] + (['--noop'] if puppet_run_dry | bool else []) }}"
      register: puppet_result
      changed_when: puppet_result.rc | default(1) in [2, 6]
      failed_when: false
      tags: puppet-apply

    - name: Report Puppet's errors
      ansible.builtin.fail:
        msg: |-
          Puppet failed on {{ inventory_hostname }} with status {{ puppet_result.rc | default('unknown') }}:
          {{ puppet_result.stderr | default('') or puppet_result.stdout | default('') or puppet_result.msg | default('') }}
      when: puppet_result.rc | default(1) not in [0, 2]
      tags: puppet-apply

  always:
    - name: Remove the stage
      ansible.builtin.file:
        path: "{{ puppet_run_stage.stdout }}"
        state: absent
      when: puppet_run_stage.rc | default(1) == 0
      changed_when: false
