---
puppet_timeout: 1h
puppet_facts:
  role: database
