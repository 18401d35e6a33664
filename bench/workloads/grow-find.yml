- name: Register a large result
  hosts: fleet
  gather_facts: false
  tasks:
    - name: List the files
      ansible.builtin.find:
        paths: /srv/{{ count }}
      register: found
    - name: Count them
      ansible.builtin.assert:
        that: found.files | length == count | int
