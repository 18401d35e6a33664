---
puppet_repo_version: HEAD
puppet_environment: ""
puppet_modules: []
puppet_forge_url: ""
puppet_forge_token: ""
puppet_cache_dir: "{{ '~/.cache/hoist/puppet' | expanduser }}/{{ (playbook_dir | hash('sha1'))[:8] }}"
puppet_snapshots_kept: 5
puppet_snapshot_grace_minutes: 60
