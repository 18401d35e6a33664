# Reads a level of a Hiera hierarchy in place of the backend that the option hoist_backend names. An encrypted value
# becomes the plain text that the bridge sent, or else what the host's own eyaml key makes of it, or else an error.
Puppet::Functions.create_function(:'hoist_hiera::guard') do
  dispatch :data_hash do
    param 'Hash[String[1], Any]', :options
    param 'Puppet::LookupContext', :context
  end

  dispatch :lookup_key do
    param 'String[1]', :key
    param 'Hash[String[1], Any]', :options
    param 'Puppet::LookupContext', :context
  end

  def data_hash(options, context)
    path = options['path']
    read(options['hoist_backend'], path, context).each_with_object({}) do |(key, value), data|
      catch(:left_to_eyaml) do
        data[key] = reveal(value, pattern) do
          throw :left_to_eyaml if listed?('read_by_eyaml', path)
          undecrypted(key, path, 'this level does not use eyaml_lookup_key')
        end
      end
    end
  end

  def lookup_key(key, options, context)
    data = context.cached_value(nil) || context.cache(nil, read('yaml_data', options['path'], context))
    context.not_found unless data.key?(key)
    # eyaml_lookup_key also drops the line break of a text that only looks encrypted.
    marks = Regexp.union(pattern, /ENC\[.*\]/)
    context.interpolate(reveal(data[key], marks) { |sealed| decrypt_here(sealed, key, options) })
  end

  def read(backend, path, context)
    if listed?('kept_back', path)
      raise Puppet::DataBinding::LookupError,
            "The bridge did not send #{path}, which is vault-encrypted or may be another node's. #{advice}"
    end
    call_function(backend, { 'path' => path }, context)
  end

  # Decrypts the texts that match marks, and yields each value that the bridge sent no plain text for.
  def reveal(value, marks, &otherwise)
    case value
    when Hash then value.transform_values { |item| reveal(item, marks, &otherwise) }
    when Array then value.map { |item| reveal(item, marks, &otherwise) }
    when String then reveal_text(value, marks, &otherwise)
    else value
    end
  end

  # Works on bytes, because a plain text need not be UTF-8. Like eyaml, it drops one line break at the end.
  def reveal_text(text, marks)
    return text unless text.b.match?(marks)

    revealed = text.b.gsub(pattern) do |written|
      sealed = written.gsub(/\s/, '')
      (table['texts'][sealed] || table['binaries'][sealed]&.unpack('m')&.first || yield(sealed)).b
    end
    revealed.chomp.force_encoding(Encoding::UTF_8)
  end

  def decrypt_here(sealed, key, options)
    raise 'it has no hiera-eyaml' unless Puppet.features.hiera_eyaml?

    %w[encryptor utils options parser/parser].each { |part| require "hiera/backend/eyaml/#{part}" }
    Hiera::Backend::Eyaml::Options.set(options)
    tokens = Hiera::Backend::Eyaml::Parser::ParserFactory.hiera_backend_parser.parse(sealed)
    raise 'the value is damaged' unless tokens.all?(Hiera::Backend::Eyaml::Parser::EncToken)

    tokens.map(&:to_plain_text).join
  rescue StandardError, LoadError => e
    undecrypted(key, options['path'], "this host cannot (#{e.message})")
  end

  def undecrypted(key, path, reason)
    raise Puppet::DataBinding::LookupError,
          "The eyaml value of '#{key}' in #{path} cannot be decrypted: the bridge did not, and #{reason}. " \
          "Either puppet_eyaml_private_key is not its key, or the bridge did not expect this host to read the file. #{advice}"
  end

  def advice
    "The bridge cannot see a variable that a manifest sets: make it a fact, with puppet_facts, and remove the manifest's own assignment. " \
      'Where a parameter hides a fact or the environment, write %{::name} or %{facts.name} in hiera.yaml.'
  end

  def listed?(list, path)
    return false if table[list].empty?

    release = File.realpath('../..', folder)
    table[list].key?(File.realpath(path).delete_prefix("#{release}/"))
  end

  def pattern
    @pattern ||= Regexp.new(table['pattern'])
  end

  def table
    @table ||= Puppet::Util::Json.load(File.read(File.join(folder, 'table.json'), encoding: 'UTF-8'))
  end

  def folder
    File.expand_path('../../../..', File.dirname(__FILE__))
  end
end
