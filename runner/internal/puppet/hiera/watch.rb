require 'digest'
require 'json'

# A level of Hiera's with no data. It fails if another level has come to lead to a file that the bridge did not send.
# Hiera calls it again whenever a variable in the option paths has changed.
Puppet::Functions.create_function(:'hoist_hiera::watch', Puppet::Functions::InternalFunction) do
  dispatch :data_hash do
    scope_param
    param 'Hash[String[1], Any]', :options
    param 'Puppet::LookupContext', :context
  end

  def data_hash(scope, options, _context)
    watches.each_with_index do |watch, index|
      watch.fetch('answers', []).each { |answer| check_answer(scope, watch, answer) }
      check_path(watch, options['paths'][index.to_s]) if watch.key?('withheld')
    end
    {}
  end

  def check_answer(scope, watch, answer)
    now = text_of(scope, answer['variable'])
    return if now == answer['value'] || (answer['only_folders'] && !now.include?('/'))

    refuse(watch, "may lead to a file that the bridge did not send: $#{answer['variable']} was '#{answer['value']}' then, and is '#{now}' now")
  end

  def check_path(watch, path)
    return if path == watch['foreseen']

    name = resolve(File.join(release, path)).delete_prefix("#{release}/")
    return unless watch['withheld'].include?(Digest::SHA256.hexdigest(name)[0, 12])

    refuse(watch, "leads to #{name}, which the bridge did not send")
  end

  def refuse(watch, problem)
    raise Puppet::DataBinding::LookupError,
          "The Hiera level '#{watch['level']}' #{problem}. If this host's names or facts have changed, run Puppet from the bridge again. " \
          "The bridge cannot see a variable that a manifest sets: make it a fact, with puppet_facts, and remove the manifest's own assignment. " \
          'Where a parameter hides a fact or the environment, write %{::name} or %{facts.name} in hiera.yaml.'
  end

  # Spells a value as the host's answer did.
  def text_of(scope, variable)
    found = call_function_with_scope(scope, 'getvar', variable)
    found.is_a?(Array) ? JSON.generate(found) : found.to_s
  rescue StandardError
    ''
  end

  def resolve(path)
    File.realdirpath(path)
  rescue SystemCallError
    File.expand_path(File.basename(path), resolve(File.dirname(path)))
  end

  def watches
    @watches ||= JSON.parse(File.read(File.join(folder, 'table.json'), encoding: 'UTF-8'))['watches']
  end

  def release
    @release ||= File.realpath('../..', folder)
  end

  def folder
    File.expand_path('../../../..', File.dirname(__FILE__))
  end
end
