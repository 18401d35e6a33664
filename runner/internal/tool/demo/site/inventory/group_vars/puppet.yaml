---
demo_dir: "{{ inventory_dir | dirname }}"
demo_root: "{{ demo_dir }}/hosts/{{ inventory_hostname }}"

ansible_ssh_common_args: -F {{ (demo_dir ~ '/ssh_config') | quote }}
ansible_become: false

puppet_repo: "{{ demo_dir }}/control"
puppet_hieradata: "{{ demo_dir }}/hieradata"
puppet_facts: {demo_root: "{{ demo_root }}"}
puppet_host_dir: "{{ demo_root }}/puppet-bridge"
puppet_command: "{{ demo_dir }}/confine/puppet"
puppet_certname: "{{ inventory_hostname }}"
