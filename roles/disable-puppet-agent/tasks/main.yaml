---
- name: Find the agent's lock file
  ansible.builtin.shell: |
    PATH=$PATH:/opt/puppetlabs/bin:/usr/local/bin
    command -v puppet || exit 0
    puppet config print agent_disabled_lockfile --section agent
  register: puppet_agent_paths
  changed_when: false
  check_mode: false

- name: Disable the agent
  ansible.builtin.command:
    argv: ["{{ puppet_agent_paths.stdout_lines | first }}", agent, --disable, "{{ puppet_agent_disabled_reason }}"]
    creates: "{{ puppet_agent_paths.stdout_lines | last }}"
  when: puppet_agent_paths.stdout_lines | length > 0

- name: Look for the agent's service
  ansible.builtin.shell: test -d /run/systemd/system && systemctl cat {{ puppet_agent_service | quote }}
  register: puppet_agent_unit
  changed_when: false
  failed_when: false
  check_mode: false

- name: Stop the agent's service, now and at boot
  ansible.builtin.systemd:
    name: "{{ puppet_agent_service }}"
    state: stopped
    enabled: false
  when: puppet_agent_unit.rc == 0
