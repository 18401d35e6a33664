---
puppet_repo_version: HEAD
puppet_modules: []
# One cache for each project, so that the project's lock guards it.
puppet_cache_dir: "{{ '~/.cache/hoist/puppet' | expanduser }}/{{ (playbook_dir | hash('sha1'))[:8] }}"
puppet_snapshots_kept: 5
puppet_snapshot_grace_minutes: 60
