---
- name: Look for Puppet and apt
  ansible.builtin.shell: |
    PATH=$PATH:/opt/puppetlabs/bin:/usr/local/bin
    for program in puppet apt-get; do
        if command -v "$program" >/dev/null; then echo "$program"; fi
    done
  register: puppet_install_found
  changed_when: false
  check_mode: false

- name: Install Puppet
  when: "'puppet' not in puppet_install_found.stdout_lines"
  block:
    - name: Refresh the package lists
      ansible.builtin.apt:
        update_cache: true
        cache_valid_time: 3600
      when: "'apt-get' in puppet_install_found.stdout_lines"

    - name: Install the packages
      ansible.builtin.package:
        name: "{{ puppet_install_packages }}"
        state: present
