- name: greet
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: say hello
      command: echo hello {{ who }}
