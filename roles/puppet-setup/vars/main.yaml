---
puppet_setup_settings:
  repo: "{{ puppet_repo }}"
  version: "{{ puppet_repo_version }}"
  environment: "{{ puppet_environment }}"
  modules: "{{ puppet_modules }}"
  cache_dir: "{{ puppet_cache_dir }}"
  snapshots_kept: "{{ puppet_snapshots_kept }}"
  grace_minutes: "{{ puppet_snapshot_grace_minutes }}"
  forge_url: "{{ puppet_forge_url }}"
  forge_token: "{{ puppet_forge_token }}"
  # These are puppet-run's. With them, what would fail the hosts is found before any is changed.
  hieradata: "{{ puppet_hieradata | default('') }}"
  hiera_config: "{{ puppet_hiera_config | default('') }}"
  own_manifest: "{{ puppet_manifest is defined }}"
  own_modulepath: "{{ puppet_repo_modulepath is defined }}"
