- name: Build a list, and keep each item's result
  hosts: fleet
  gather_facts: false
  tasks:
    - name: Add an entry
      ansible.builtin.set_fact:
        entries: "{{ entries | default([]) + [{'name': item}] }}"
      loop: "{{ range(count | int) | list }}"
      register: added
    - name: Count them
      ansible.builtin.assert:
        that: entries | length == count | int
