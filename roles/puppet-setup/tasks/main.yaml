---
- name: Prepare the Puppet code on the bridge
  run_once: true
  delegate_to: localhost
  become: false
  # A dry run needs the code too, and this touches nothing but the cache.
  check_mode: false
  # Ansible ignores run_once under the free strategy. This makes its hosts take turns.
  throttle: 1
  block:
    - name: Check the names of the modules
      ansible.builtin.assert:
        that:
          - puppet_setup_names | reject('match', '[a-z][a-z0-9_]*$') | list == []
          - puppet_setup_names | unique | list == puppet_setup_names
        fail_msg: >-
          Each name in puppet_modules must be given once, in lower-case letters, digits and underscores
          (stdlib, not puppetlabs-stdlib): {{ puppet_setup_names | join(', ') }}
        quiet: true

    - name: Make the cache
      ansible.builtin.file:
        path: "{{ puppet_setup_cache }}"
        state: directory
        mode: "0700"

    - name: Clone the control repo and the modules
      ansible.builtin.git:
        repo: >-
          {{ puppet_source.repo if puppet_source.repo is match('[^/]*:')
             else '/' ~ puppet_source.repo | expandvars | expanduser | relpath('/') }}
        version: "{{ puppet_source.version | default('HEAD') | string }}"
        dest: "{{ puppet_setup_cache }}/clones/{{ puppet_setup_places[puppet_source_index] }}"
        force: true
      loop: "{{ puppet_setup_sources }}"
      loop_control:
        loop_var: puppet_source
        index_var: puppet_source_index
        label: "{{ puppet_source.name | default('control repo') }} at {{ puppet_source.version | default('HEAD') }}"
      diff: false
      register: puppet_setup_clones

    # The script's name makes it an install, so that it moves to the pre-phase together with the clones.
    - name: Make the snapshot, and prune old ones
      ansible.builtin.command:
        cmd: >-
          sh {{ (role_path ~ '/files/install-modules.sh') | quote }}
          {{ (puppet_setup_arguments + puppet_setup_places) | map('quote') | join(' ') }}
      vars:
        puppet_setup_commits: "{{ puppet_setup_clones.results | map(attribute='after') | list }}"
        puppet_setup_arguments:
          - "{{ puppet_setup_cache }}"
          - "{{ ((puppet_setup_places + puppet_setup_commits) | join(' ') | hash('sha256'))[:16] }}"
          - "{{ puppet_snapshots_kept | string }}"
          - "{{ puppet_snapshot_grace_minutes | string }}"
      register: puppet_setup_snapshot
      changed_when: "'made' in puppet_setup_snapshot.stdout_lines"

    - name: Name the snapshot
      ansible.builtin.set_fact:
        puppet_snapshot: "{{ puppet_setup_snapshot.stdout_lines | last }}"
        puppet_snapshot_sources: "{{ puppet_setup_sources }}"
