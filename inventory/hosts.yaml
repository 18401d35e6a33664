---
# An example to copy. The playbooks run on the hosts that are in `puppet` and not in `disabled`.
puppet:
  children:
    web:
      hosts:
        web[01:03].example.org:
    db:
      hosts:
        db01.example.org:
disabled:
  hosts:
    web03.example.org:
