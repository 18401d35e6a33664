- name: Call a module of the user's
  hosts: fleet
  gather_facts: false
  tasks:
    - name: Double each number
      double: {number: "{{ item }}"}
      loop: "{{ range(100) | list }}"
