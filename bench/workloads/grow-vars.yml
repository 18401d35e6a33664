- name: Give every host the same large file
  hosts: n*
  gather_facts: false
  tasks:
    - name: Read it
      ansible.builtin.include_vars: /scratch/vars.yml
    - name: Use it
      ansible.builtin.assert:
        that: k7.a == 7
