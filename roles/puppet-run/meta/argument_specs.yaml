---
argument_specs:
  main:
    short_description: Send a host the Puppet snapshot and its own Hiera data, and apply them
    options:
      puppet_manifest:
        description: The manifest or folder of manifests to apply, within the control repo. Unless set, environment.conf's, or manifests/.
        type: str
      puppet_hieradata:
        description: A folder on the bridge with host_vars/HOST, group_vars/GROUP and common, each a file or a folder.
        type: str
        default: ""
      puppet_hiera_config:
        description: A hiera.yaml on the bridge, which gives that data a hierarchy of your own.
        type: str
        default: ""
      puppet_hiera_groups:
        description: The groups whose Hiera files the host gets, strongest first. Unless set, its groups as the inventory ranks them.
        type: list
        elements: str
      puppet_eyaml_private_key:
        description: The file on the bridge with the key that decrypts eyaml values.
        type: str
        default: ""
      puppet_eyaml_public_key:
        description: The file on the bridge with that key's certificate.
        type: str
        default: ""
      puppet_certname:
        description: The host's name in Puppet, in place of the one that Puppet has there.
        type: str
        default: ""
      puppet_facts:
        description: Facts to add to Facter's. Values may be lists and mappings.
        type: dict
        default: {}
      puppet_noop:
        description: Only report what Puppet would change, as check mode does. Unless set, the host's own setting stands.
        type: bool
      puppet_timeout:
        description: How long Puppet may run, and how long to wait for another run on the host. Seconds, or a number with s, m or h.
        type: str
        default: 30m
      puppet_repo_modulepath:
        description: The control repo's folders of modules. Unless set, environment.conf's, or site-modules, site and modules.
        type: list
        elements: str
      puppet_command:
        description: The puppet program on the host. /opt/puppetlabs/bin is searched too.
        type: str
        default: puppet
      puppet_options:
        description: More arguments for puppet apply.
        type: list
        elements: str
        default: []
      puppet_host_dir:
        description: The folder on the host for the code and data, which is also the lock.
        type: str
        default: /var/lib/puppet-bridge
      # puppet-setup describes and checks these. They are listed so that they can be this role's parameters.
      puppet_repo: {type: raw}
      puppet_repo_version: {type: raw}
      puppet_environment: {type: raw}
      puppet_modules: {type: raw}
      puppet_forge_url: {type: raw}
      puppet_forge_token: {type: raw}
      puppet_cache_dir: {type: raw}
      puppet_snapshots_kept: {type: raw}
      puppet_snapshot_grace_minutes: {type: raw}
