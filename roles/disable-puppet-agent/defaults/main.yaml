---
puppet_agent_disabled_reason: Puppet is applied from the bridge host
puppet_agent_service: puppet
