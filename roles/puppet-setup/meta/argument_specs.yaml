---
argument_specs:
  main:
    short_description: Deploy a control repo and its modules on the bridge, as a snapshot
    options:
      puppet_repo:
        description: The control repo, as a git URL or a path on the bridge.
        type: str
        required: true
      puppet_repo_version:
        description: Its branch, tag or commit.
        type: str
        default: HEAD
      puppet_environment:
        description: The environment's name. Unless set, that of the branch, or production for HEAD, a tag or a commit.
        type: str
        default: ""
      puppet_modules:
        description: Modules that add to the Puppetfile's, and beat them.
        type: list
        elements: dict
        default: []
        options:
          name:
            description: The module's name in manifests, such as stdlib. For a module of the Forge, its owner's too, as in puppetlabs-stdlib.
            type: str
            required: true
          repo:
            description: Its git URL or path. Without one, it comes from the Forge.
            type: str
          version:
            description: Its branch, tag or commit, or its version on the Forge.
            type: str
      puppet_forge_url:
        description: Another Forge than the Puppetfile's, or the public one.
        type: str
        default: ""
      puppet_forge_token:
        description: That Forge's token.
        type: str
        default: ""
      puppet_cache_dir:
        description: The folder on the bridge for mirrors and snapshots.
        type: path
      puppet_snapshots_kept:
        description: How many of the most recently used snapshots are kept.
        type: int
        default: 5
      puppet_snapshot_grace_minutes:
        description: How long any snapshot is kept after its last use, for runs that are still sending it.
        type: int
        default: 60
