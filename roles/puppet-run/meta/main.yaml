---
dependencies:
  - puppet-setup
