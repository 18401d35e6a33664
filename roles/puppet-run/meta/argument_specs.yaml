---
argument_specs:
  main:
    short_description: Send a host the Puppet snapshot and its own Hiera data, and apply them
    options:
      puppet_manifest:
        description: The manifest or folder of manifests to apply, within the control repo.
        type: str
        default: manifests/site.pp
      puppet_hieradata:
        description: A folder on the bridge with host_vars/HOST.yaml, group_vars/GROUP.yaml and common.yaml.
        type: str
        default: ""
      puppet_hiera_groups:
        description: The groups whose Hiera files the host gets, strongest first.
        type: list
        elements: str
      puppet_facts:
        description: Facts to add to Facter's. Values may be lists and mappings.
        type: dict
        default: {}
      puppet_noop:
        description: Only report what Puppet would change, as check mode does.
        type: bool
        default: false
      puppet_timeout:
        description: How long Puppet may run, and how long to wait for another run on the host. Seconds, or a number with s, m or h.
        type: str
        default: 30m
      puppet_repo_modulepath:
        description: The control repo's own folders of modules. They come before puppet_modules.
        type: list
        elements: str
        default: [site-modules, site, modules]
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
