---
puppet_manifest: manifests/site.pp
puppet_hieradata: ""
# As in an inventory, the group whose name sorts last wins.
puppet_hiera_groups: "{{ group_names | sort(reverse=true) + ['all'] }}"
puppet_facts: {}
puppet_noop: false
puppet_timeout: 30m
puppet_repo_modulepath: [site-modules, site, modules]
puppet_command: puppet
puppet_options: []
puppet_host_dir: /var/lib/puppet-bridge
