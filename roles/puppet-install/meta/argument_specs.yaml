---
argument_specs:
  main:
    short_description: Install Puppet on a host that lacks it
    options:
      puppet_install_packages:
        description: The packages that provide Puppet, from the repositories that the host already has.
        type: list
        elements: str
        default: [puppet]
