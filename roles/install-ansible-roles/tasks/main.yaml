---
- name: Install roles on the bridge
  run_once: true
  delegate_to: localhost
  become: false
  # Ansible ignores run_once under the free strategy. This makes its hosts take turns.
  throttle: 1
  block:
    - name: Clone the roles
      ansible.builtin.git:
        repo: >-
          {{ install_role.repo if install_role.repo is match('[^/]*:')
             else '/' ~ install_role.repo | expandvars | expanduser | relpath('/') }}
        version: "{{ install_role.version | default('HEAD') | string }}"
        dest: "{{ install_roles_folder }}/{{ install_role.name }}"
      loop: "{{ install_roles }}"
      loop_control:
        loop_var: install_role
        label: "{{ install_role.name }} at {{ install_role.version | default('HEAD') }}"

    - name: Install the required roles
      ansible.builtin.command:
        argv: [ansible-galaxy, role, install, -r, "{{ install_roles_file }}", -p, "{{ install_roles_folder }}"]
        chdir: "{{ '.' | realpath }}"
      when: install_roles_requirements | length > 0
      register: install_roles_galaxy
      changed_when: "'installed successfully' in install_roles_galaxy.stdout | default('')"
