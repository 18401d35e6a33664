---
argument_specs:
  main:
    short_description: Clone Puppet code on the bridge and make a snapshot of it
    options:
      puppet_repo:
        description: The control repo, as a git URL or a path on the bridge.
        type: str
        required: true
      puppet_repo_version:
        description: Its branch, tag or commit.
        type: str
        default: HEAD
      puppet_modules:
        description: The Puppet modules to clone.
        type: list
        elements: dict
        default: []
        options:
          name:
            description: The module's name in manifests, such as stdlib.
            type: str
            required: true
          repo:
            description: Its git URL or path.
            type: str
            required: true
          version:
            description: Its branch, tag or commit.
            type: str
            default: HEAD
      puppet_cache_dir:
        description: The folder on the bridge for clones and snapshots.
        type: path
      puppet_snapshots_kept:
        description: How many of the most recently used snapshots are kept.
        type: int
        default: 5
      puppet_snapshot_grace_minutes:
        description: How long any snapshot is kept after its last use, for runs that are still sending it.
        type: int
        default: 60
