- name: Build a mapping
  hosts: fleet
  gather_facts: false
  tasks:
    - name: Add an entry
      ansible.builtin.set_fact:
        entries: "{{ entries | default({}) | combine({'k' ~ item: {'a': item}}) }}"
      loop: "{{ range(count | int) | list }}"
    - name: Count them
      ansible.builtin.assert:
        that: entries | length == count | int
