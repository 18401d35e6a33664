---
# puppet_manifest, puppet_repo_modulepath, puppet_hiera_groups and puppet_noop have no default:
# unless they are set, the control repo, the inventory and the host decide.
puppet_hieradata: ""
puppet_hiera_config: ""
puppet_eyaml_private_key: ""
puppet_eyaml_public_key: ""
puppet_certname: ""
puppet_facts: {}
puppet_timeout: 30m
puppet_command: puppet
puppet_options: []
puppet_host_dir: /var/lib/puppet-bridge
