---
puppet_repo: https://git.example.org/ops/control.git
# The branch, and so the environment. Its Puppetfile lists the modules.
puppet_repo_version: production
puppet_hieradata: /etc/bridge/hieradata
