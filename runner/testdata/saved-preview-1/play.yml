- hosts: localhost
  gather_facts: false
  vars: {word: reviewed}
  tasks:
    - {name: known, command: "echo {{ word }}", register: said, environment: {LANG: C}}
    - {name: unknown, command: "echo {{ said.stdout }} {{ word }}", notify: handler}
    - block:
        - {name: fails, command: "false"}
      rescue:
        - {name: rollback, command: "true"}
  handlers:
    - {name: handler, command: "true"}
