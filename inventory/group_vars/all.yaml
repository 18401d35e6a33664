---
puppet_repo: https://git.example.org/ops/control.git
puppet_repo_version: main
puppet_modules:
  - name: stdlib
    repo: https://git.example.org/mirror/stdlib.git
    version: v9.6.0
puppet_hieradata: /etc/bridge/hieradata
