---
argument_specs:
  main:
    short_description: Keep the Puppet agent from running by itself
    options:
      puppet_agent_disabled_reason:
        description: What puppet agent tells whoever starts it.
        type: str
        default: Puppet is applied from the bridge host
      puppet_agent_service:
        description: The agent's systemd service.
        type: str
        default: puppet
