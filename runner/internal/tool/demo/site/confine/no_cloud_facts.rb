# On some hypervisors Facter asks a cloud's metadata address for facts. The demo stays on loopback.
#
# Facter reads its block list only from a file under /etc, so this gives it the list directly.
require 'facter'

CLOUD_FACTS = %w[ec2_metadata ec2_userdata az_metadata gce cloud].freeze

abort "The demo cannot block the cloud facts of Facter #{Facter.version}." unless defined?(Facter::OptionStore)
Facter::OptionStore.singleton_class.prepend(Module.new do
  def blocked_facts
    super | CLOUD_FACTS
  end
end)
