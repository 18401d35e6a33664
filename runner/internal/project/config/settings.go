package config

// The structs in this file are the table of settings. A field's tags give:
//
//	name     the setting's name, as ansible-config and the config lookup spell it
//	ini      its keys in ansible.cfg as section.key, or a bare key under [defaults]; a later key beats an earlier one
//	env      its environment variables, which beat the file; a later variable beats an earlier one
//	default  its value when nothing sets it; without this tag the value is null
//	as       path, pathspec (split on colons), pathlist (split on commas), size (bytes, with an optional unit) or secret
//	oneof    the values that it may take

// Paths says where content is found.
type Paths struct {
	// Home comes first, because other defaults are built on it.
	Home string `name:"ANSIBLE_HOME" ini:"home" env:"ANSIBLE_HOME" default:"~/.ansible" as:"path"`
	// HostList holds the inventory sources that apply without -i.
	HostList               []string `name:"DEFAULT_HOST_LIST" ini:"inventory" env:"ANSIBLE_INVENTORY" default:"/etc/ansible/hosts" as:"pathlist"`
	RolesPath              []string `name:"DEFAULT_ROLES_PATH" ini:"roles_path" env:"ANSIBLE_ROLES_PATH" default:"{{HOME}}/roles:/usr/share/ansible/roles:/etc/ansible/roles" as:"pathspec"`
	CollectionsPaths       []string `name:"COLLECTIONS_PATHS" ini:"collections_paths,collections_path" env:"ANSIBLE_COLLECTIONS_PATHS,ANSIBLE_COLLECTIONS_PATH" default:"{{HOME}}/collections:/usr/share/ansible/collections" as:"pathspec"`
	CollectionsScanSysPath bool     `name:"COLLECTIONS_SCAN_SYS_PATH" ini:"collections_scan_sys_path" env:"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH" default:"true"`
	ModulePath             []string `name:"DEFAULT_MODULE_PATH" ini:"library" env:"ANSIBLE_LIBRARY" default:"{{HOME}}/plugins/modules:/usr/share/ansible/plugins/modules" as:"pathspec"`
	ModuleUtilsPath        []string `name:"DEFAULT_MODULE_UTILS_PATH" ini:"module_utils" env:"ANSIBLE_MODULE_UTILS" default:"{{HOME}}/plugins/module_utils:/usr/share/ansible/plugins/module_utils" as:"pathspec"`
	ActionPluginPath       []string `name:"DEFAULT_ACTION_PLUGIN_PATH" ini:"action_plugins" env:"ANSIBLE_ACTION_PLUGINS" default:"{{HOME}}/plugins/action:/usr/share/ansible/plugins/action" as:"pathspec"`
	CachePluginPath        []string `name:"DEFAULT_CACHE_PLUGIN_PATH" ini:"cache_plugins" env:"ANSIBLE_CACHE_PLUGINS" default:"{{HOME}}/plugins/cache:/usr/share/ansible/plugins/cache" as:"pathspec"`
	CallbackPluginPath     []string `name:"DEFAULT_CALLBACK_PLUGIN_PATH" ini:"callback_plugins" env:"ANSIBLE_CALLBACK_PLUGINS" default:"{{HOME}}/plugins/callback:/usr/share/ansible/plugins/callback" as:"pathspec"`
	ConnectionPluginPath   []string `name:"DEFAULT_CONNECTION_PLUGIN_PATH" ini:"connection_plugins" env:"ANSIBLE_CONNECTION_PLUGINS" default:"{{HOME}}/plugins/connection:/usr/share/ansible/plugins/connection" as:"pathspec"`
	FilterPluginPath       []string `name:"DEFAULT_FILTER_PLUGIN_PATH" ini:"filter_plugins" env:"ANSIBLE_FILTER_PLUGINS" default:"{{HOME}}/plugins/filter:/usr/share/ansible/plugins/filter" as:"pathspec"`
	InventoryPluginPath    []string `name:"DEFAULT_INVENTORY_PLUGIN_PATH" ini:"inventory_plugins" env:"ANSIBLE_INVENTORY_PLUGINS" default:"{{HOME}}/plugins/inventory:/usr/share/ansible/plugins/inventory" as:"pathspec"`
	LookupPluginPath       []string `name:"DEFAULT_LOOKUP_PLUGIN_PATH" ini:"lookup_plugins" env:"ANSIBLE_LOOKUP_PLUGINS" default:"{{HOME}}/plugins/lookup:/usr/share/ansible/plugins/lookup" as:"pathspec"`
	StrategyPluginPath     []string `name:"DEFAULT_STRATEGY_PLUGIN_PATH" ini:"strategy_plugins" env:"ANSIBLE_STRATEGY_PLUGINS" default:"{{HOME}}/plugins/strategy:/usr/share/ansible/plugins/strategy" as:"pathspec"`
	TestPluginPath         []string `name:"DEFAULT_TEST_PLUGIN_PATH" ini:"test_plugins" env:"ANSIBLE_TEST_PLUGINS" default:"{{HOME}}/plugins/test:/usr/share/ansible/plugins/test" as:"pathspec"`
	VarsPluginPath         []string `name:"DEFAULT_VARS_PLUGIN_PATH" ini:"vars_plugins" env:"ANSIBLE_VARS_PLUGINS" default:"{{HOME}}/plugins/vars:/usr/share/ansible/plugins/vars" as:"pathspec"`
	BecomePluginPath       []string `name:"BECOME_PLUGIN_PATH" ini:"become_plugins" env:"ANSIBLE_BECOME_PLUGINS" default:"{{HOME}}/plugins/become:/usr/share/ansible/plugins/become" as:"pathspec"`
	DocFragmentPluginPath  []string `name:"DOC_FRAGMENT_PLUGIN_PATH" ini:"doc_fragment_plugins" env:"ANSIBLE_DOC_FRAGMENT_PLUGINS" default:"{{HOME}}/plugins/doc_fragments:/usr/share/ansible/plugins/doc_fragments" as:"pathspec"`
	LocalTmp               string   `name:"DEFAULT_LOCAL_TMP" ini:"local_tmp" env:"ANSIBLE_LOCAL_TEMP" default:"{{HOME}}/tmp" as:"path"`
	PlaybookDir            string   `name:"PLAYBOOK_DIR" ini:"playbook_dir" env:"ANSIBLE_PLAYBOOK_DIR" as:"path"`
}

// Execution says how plays run.
type Execution struct {
	Forks                      int      `name:"DEFAULT_FORKS" ini:"forks" env:"ANSIBLE_FORKS" default:"5"`
	Strategy                   string   `name:"DEFAULT_STRATEGY" ini:"strategy" env:"ANSIBLE_STRATEGY" default:"linear"`
	Gathering                  string   `name:"DEFAULT_GATHERING" ini:"gathering" env:"ANSIBLE_GATHERING" default:"implicit" oneof:"implicit,explicit,smart"`
	GatherSubset               []string `name:"DEFAULT_GATHER_SUBSET" ini:"gather_subset" env:"ANSIBLE_GATHER_SUBSET"`
	GatherTimeout              int      `name:"DEFAULT_GATHER_TIMEOUT" ini:"gather_timeout" env:"ANSIBLE_GATHER_TIMEOUT"`
	FactPath                   string   `name:"DEFAULT_FACT_PATH" ini:"fact_path" env:"ANSIBLE_FACT_PATH"`
	FactsModules               []string `name:"FACTS_MODULES" ini:"facts_modules" env:"ANSIBLE_FACTS_MODULES" default:"smart"`
	AnyErrorsFatal             bool     `name:"ANY_ERRORS_FATAL" ini:"any_errors_fatal" env:"ANSIBLE_ANY_ERRORS_FATAL" default:"false"`
	ForceHandlers              bool     `name:"DEFAULT_FORCE_HANDLERS" ini:"force_handlers" env:"ANSIBLE_FORCE_HANDLERS" default:"false"`
	ErrorOnMissingHandler      bool     `name:"ERROR_ON_MISSING_HANDLER" ini:"error_on_missing_handler" env:"ANSIBLE_ERROR_ON_MISSING_HANDLER" default:"true"`
	InvalidTaskAttributeFailed bool     `name:"INVALID_TASK_ATTRIBUTE_FAILED" ini:"invalid_task_attribute_failed" env:"ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED" default:"true"`
	TagsRun                    []string `name:"TAGS_RUN" ini:"tags.run" env:"ANSIBLE_RUN_TAGS" default:""`
	TagsSkip                   []string `name:"TAGS_SKIP" ini:"tags.skip" env:"ANSIBLE_SKIP_TAGS" default:""`
	NoLog                      bool     `name:"DEFAULT_NO_LOG" ini:"no_log" env:"ANSIBLE_NO_LOG" default:"false"`
	// TaskTimeout and PollInterval are in seconds.
	TaskTimeout        int    `name:"TASK_TIMEOUT" ini:"task_timeout" env:"ANSIBLE_TASK_TIMEOUT" default:"0"`
	PollInterval       int    `name:"DEFAULT_POLL_INTERVAL" ini:"poll_interval" env:"ANSIBLE_POLL_INTERVAL" default:"15"`
	DiffAlways         bool   `name:"DIFF_ALWAYS" ini:"diff.always" env:"ANSIBLE_DIFF_ALWAYS" default:"false"`
	MaxDiffSize        int    `name:"MAX_FILE_SIZE_FOR_DIFF" ini:"max_diff_size" env:"ANSIBLE_MAX_DIFF_SIZE" default:"104448"`
	RetryFilesEnabled  bool   `name:"RETRY_FILES_ENABLED" ini:"retry_files_enabled" env:"ANSIBLE_RETRY_FILES_ENABLED" default:"false"`
	RetryFilesSavePath string `name:"RETRY_FILES_SAVE_PATH" ini:"retry_files_save_path" env:"ANSIBLE_RETRY_FILES_SAVE_PATH" as:"path"`
	// ModuleName and ModuleArgs are the defaults of an ad hoc command.
	ModuleName                string   `name:"DEFAULT_MODULE_NAME" ini:"module_name" default:"command"`
	ModuleArgs                string   `name:"DEFAULT_MODULE_ARGS" ini:"module_args" env:"ANSIBLE_MODULE_ARGS"`
	InterpreterPython         string   `name:"INTERPRETER_PYTHON" ini:"interpreter_python" env:"ANSIBLE_PYTHON_INTERPRETER" default:"auto"`
	InterpreterPythonFallback []string `name:"INTERPRETER_PYTHON_FALLBACK" default:"python3.14,python3.13,python3.12,python3.11,python3.10,python3.9,/usr/bin/python3,python3"`
	// PythonModules names modules that run from Python although hoist has a native one.
	PythonModules []string `name:"HOIST_PYTHON_MODULES" ini:"hoist.python_modules" env:"HOIST_PYTHON_MODULES" default:""`
	// ControllerPython is the Python that has ansible-core. Without it, that is found from Ansible's commands on PATH.
	ControllerPython string `name:"HOIST_PYTHON" ini:"hoist.python" env:"HOIST_PYTHON"`
	// PluginTimeout is how many seconds a Python plugin may be silent; zero means for ever.
	PluginTimeout int `name:"HOIST_PLUGIN_TIMEOUT" ini:"hoist.plugin_timeout" env:"HOIST_PLUGIN_TIMEOUT" default:"300"`
	// ReadAhead asks hosts about coming tasks together with the present one.
	ReadAhead bool `name:"HOIST_READ_AHEAD" ini:"hoist.read_ahead" env:"HOIST_READ_AHEAD" default:"true"`
	// PreviewMemory bounds, in bytes, what a preview remembers of one machine.
	PreviewMemory int64 `name:"HOIST_PREVIEW_MEMORY" ini:"hoist.preview_memory" env:"HOIST_PREVIEW_MEMORY" default:"256MiB" as:"size"`
	// KeyFile holds the key of the digests that hoist stores. Without it, that is in the state folder.
	KeyFile string `name:"HOIST_KEY_FILE" ini:"hoist.key_file" env:"HOIST_KEY_FILE" as:"path"`
}

// Variables says how variables, facts and templates behave.
type Variables struct {
	HashBehaviour           string   `name:"DEFAULT_HASH_BEHAVIOUR" ini:"hash_behaviour" env:"ANSIBLE_HASH_BEHAVIOUR" default:"replace" oneof:"replace,merge"`
	InjectFactsAsVars       bool     `name:"INJECT_FACTS_AS_VARS" ini:"inject_facts_as_vars" env:"ANSIBLE_INJECT_FACT_VARS" default:"true"`
	PrivateRoleVars         bool     `name:"DEFAULT_PRIVATE_ROLE_VARS" ini:"private_role_vars" env:"ANSIBLE_PRIVATE_ROLE_VARS" default:"false"`
	PlaybookVarsRoot        string   `name:"PLAYBOOK_VARS_ROOT" ini:"playbook_vars_root" env:"ANSIBLE_PLAYBOOK_VARS_ROOT" default:"top" oneof:"top,bottom,all"`
	VariablePrecedence      []string `name:"VARIABLE_PRECEDENCE" ini:"precedence" env:"ANSIBLE_PRECEDENCE" default:"all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play"`
	VarsPluginsEnabled      []string `name:"VARIABLE_PLUGINS_ENABLED" ini:"vars_plugins_enabled" env:"ANSIBLE_VARS_ENABLED" default:"host_group_vars"`
	RunVarsPlugins          string   `name:"RUN_VARS_PLUGINS" ini:"run_vars_plugins" env:"ANSIBLE_RUN_VARS_PLUGINS" default:"demand" oneof:"demand,start"`
	YAMLExtensions          []string `name:"YAML_FILENAME_EXTENSIONS" ini:"yaml_valid_extensions" env:"ANSIBLE_YAML_FILENAME_EXT" default:".yml,.yaml,.json"`
	DuplicateDictKey        string   `name:"DUPLICATE_YAML_DICT_KEY" ini:"duplicate_dict_key" env:"ANSIBLE_DUPLICATE_YAML_DICT_KEY" default:"warn" oneof:"warn,error,ignore"`
	AnsibleManaged          string   `name:"DEFAULT_MANAGED_STR" ini:"ansible_managed" default:"Ansible managed"`
	AllowBrokenConditionals bool     `name:"ALLOW_BROKEN_CONDITIONALS" ini:"allow_broken_conditionals" env:"ANSIBLE_ALLOW_BROKEN_CONDITIONALS" default:"false"`
	AllowEmbeddedTemplates  bool     `name:"ALLOW_EMBEDDED_TEMPLATES" ini:"allow_embedded_templates" env:"ANSIBLE_ALLOW_EMBEDDED_TEMPLATES" default:"true"`
	Jinja2Native            bool     `name:"DEFAULT_JINJA2_NATIVE" ini:"jinja2_native" env:"ANSIBLE_JINJA2_NATIVE" default:"true"`
	Jinja2Extensions        []string `name:"DEFAULT_JINJA2_EXTENSIONS" ini:"jinja2_extensions" env:"ANSIBLE_JINJA2_EXTENSIONS" default:""`
	// Templating is "classic" for the results of templates before ansible-core 2.19.
	Templating      string `name:"HOIST_TEMPLATING" ini:"hoist.templating" env:"HOIST_TEMPLATING" default:"modern" oneof:"modern,classic"`
	CachePlugin     string `name:"CACHE_PLUGIN" ini:"fact_caching" env:"ANSIBLE_CACHE_PLUGIN" default:"memory"`
	CacheConnection string `name:"CACHE_PLUGIN_CONNECTION" ini:"fact_caching_connection" env:"ANSIBLE_CACHE_PLUGIN_CONNECTION" as:"path"`
	CachePrefix     string `name:"CACHE_PLUGIN_PREFIX" ini:"fact_caching_prefix" env:"ANSIBLE_CACHE_PLUGIN_PREFIX"`
	// CacheTimeout is in seconds; zero means never.
	CacheTimeout int `name:"CACHE_PLUGIN_TIMEOUT" ini:"fact_caching_timeout" env:"ANSIBLE_CACHE_PLUGIN_TIMEOUT" default:"86400"`
}

// Connection says how hosts are reached. Empty text and a zero port mean that nothing was set.
type Connection struct {
	Transport  string `name:"DEFAULT_TRANSPORT" ini:"transport" env:"ANSIBLE_TRANSPORT" default:"ssh"`
	RemoteUser string `name:"DEFAULT_REMOTE_USER" ini:"remote_user" env:"ANSIBLE_REMOTE_USER"`
	RemotePort int    `name:"DEFAULT_REMOTE_PORT" ini:"remote_port" env:"ANSIBLE_REMOTE_PORT"`
	// Timeout is in seconds.
	Timeout                int      `name:"DEFAULT_TIMEOUT" ini:"timeout,ssh_connection.timeout" env:"ANSIBLE_TIMEOUT,ANSIBLE_SSH_TIMEOUT" default:"10"`
	AskPass                bool     `name:"DEFAULT_ASK_PASS" ini:"ask_pass" env:"ANSIBLE_ASK_PASS" default:"false"`
	ConnectionPasswordFile string   `name:"CONNECTION_PASSWORD_FILE" ini:"connection_password_file" env:"ANSIBLE_CONNECTION_PASSWORD_FILE" as:"path"`
	PrivateKeyFile         string   `name:"DEFAULT_PRIVATE_KEY_FILE" ini:"private_key_file" env:"ANSIBLE_PRIVATE_KEY_FILE" as:"path"`
	PrivateKey             string   `name:"SSH_PRIVATE_KEY" env:"ANSIBLE_PRIVATE_KEY" as:"secret"`
	PrivateKeyPassphrase   string   `name:"SSH_PRIVATE_KEY_PASSPHRASE" env:"ANSIBLE_PRIVATE_KEY_PASSPHRASE" as:"secret"`
	HostKeyChecking        bool     `name:"HOST_KEY_CHECKING" ini:"host_key_checking,ssh_connection.host_key_checking" env:"ANSIBLE_HOST_KEY_CHECKING,ANSIBLE_SSH_HOST_KEY_CHECKING" default:"true"`
	SSHArgs                string   `name:"SSH_ARGS" ini:"ssh_connection.ssh_args" env:"ANSIBLE_SSH_ARGS" default:"-C -o ControlMaster=auto -o ControlPersist=60s"`
	SSHCommonArgs          string   `name:"SSH_COMMON_ARGS" ini:"ssh_connection.ssh_common_args" env:"ANSIBLE_SSH_COMMON_ARGS"`
	SSHExtraArgs           string   `name:"SSH_EXTRA_ARGS" ini:"ssh_connection.ssh_extra_args" env:"ANSIBLE_SSH_EXTRA_ARGS"`
	SSHExecutable          string   `name:"SSH_EXECUTABLE" ini:"ssh_connection.ssh_executable" env:"ANSIBLE_SSH_EXECUTABLE" default:"ssh"`
	SSHRetries             int      `name:"SSH_RETRIES" ini:"connection.retries,ssh_connection.retries" env:"ANSIBLE_SSH_RETRIES" default:"0"`
	SSHTransferMethod      string   `name:"SSH_TRANSFER_METHOD" ini:"ssh_connection.transfer_method" env:"ANSIBLE_SSH_TRANSFER_METHOD" default:"smart" oneof:"smart,sftp,scp,piped"`
	SSHUseTTY              bool     `name:"SSH_USETTY" ini:"ssh_connection.usetty" env:"ANSIBLE_SSH_USETTY" default:"true"`
	PKCS11Provider         string   `name:"SSH_PKCS11_PROVIDER" ini:"ssh_connection.pkcs11_provider" env:"ANSIBLE_PKCS11_PROVIDER"`
	Pipelining             bool     `name:"ANSIBLE_PIPELINING" ini:"pipelining,connection.pipelining,ssh_connection.pipelining" env:"ANSIBLE_PIPELINING,ANSIBLE_SSH_PIPELINING" default:"false"`
	Executable             string   `name:"DEFAULT_EXECUTABLE" ini:"executable" env:"ANSIBLE_EXECUTABLE" default:"/bin/sh"`
	RemoteTmp              string   `name:"REMOTE_TMP" ini:"remote_tmp" env:"ANSIBLE_REMOTE_TEMP,ANSIBLE_REMOTE_TMP" default:"~/.ansible/tmp"`
	SystemTmpdirs          []string `name:"SYSTEM_TMPDIRS" ini:"system_tmpdirs" env:"ANSIBLE_SYSTEM_TMPDIRS" default:"/var/tmp,/tmp"`
	AsyncDir               string   `name:"ASYNC_DIR" ini:"async_dir" env:"ANSIBLE_ASYNC_DIR" default:"~/.ansible_async"`
	AdminUsers             []string `name:"ADMIN_USERS" ini:"admin_users" env:"ANSIBLE_ADMIN_USERS" default:"root,toor"`
}

// Escalation says how become works. A method's own setting, where it is not empty, beats the general one.
type Escalation struct {
	Become               bool     `name:"DEFAULT_BECOME" ini:"privilege_escalation.become" env:"ANSIBLE_BECOME" default:"false"`
	BecomeMethod         string   `name:"DEFAULT_BECOME_METHOD" ini:"privilege_escalation.become_method" env:"ANSIBLE_BECOME_METHOD" default:"sudo"`
	BecomeUser           string   `name:"DEFAULT_BECOME_USER" ini:"privilege_escalation.become_user" env:"ANSIBLE_BECOME_USER" default:"root"`
	BecomeExe            string   `name:"DEFAULT_BECOME_EXE" ini:"privilege_escalation.become_exe" env:"ANSIBLE_BECOME_EXE"`
	BecomeFlags          string   `name:"DEFAULT_BECOME_FLAGS" ini:"privilege_escalation.become_flags" env:"ANSIBLE_BECOME_FLAGS"`
	BecomePass           string   `name:"BECOME_PASS" env:"ANSIBLE_BECOME_PASS" as:"secret"`
	BecomeAskPass        bool     `name:"DEFAULT_BECOME_ASK_PASS" ini:"privilege_escalation.become_ask_pass" env:"ANSIBLE_BECOME_ASK_PASS" default:"false"`
	BecomePasswordFile   string   `name:"BECOME_PASSWORD_FILE" ini:"become_password_file" env:"ANSIBLE_BECOME_PASSWORD_FILE" as:"path"`
	BecomeAllowSameUser  bool     `name:"BECOME_ALLOW_SAME_USER" ini:"privilege_escalation.become_allow_same_user" env:"ANSIBLE_BECOME_ALLOW_SAME_USER" default:"false"`
	AgnosticBecomePrompt bool     `name:"AGNOSTIC_BECOME_PROMPT" ini:"privilege_escalation.agnostic_become_prompt" env:"ANSIBLE_AGNOSTIC_BECOME_PROMPT" default:"true"`
	SudoUser             string   `name:"SUDO_USER" ini:"sudo_become_plugin.user" env:"ANSIBLE_SUDO_USER"`
	SudoExe              string   `name:"SUDO_EXE" ini:"sudo_become_plugin.executable" env:"ANSIBLE_SUDO_EXE"`
	SudoFlags            string   `name:"SUDO_FLAGS" ini:"sudo_become_plugin.flags" env:"ANSIBLE_SUDO_FLAGS"`
	SudoPass             string   `name:"SUDO_PASS" ini:"sudo_become_plugin.password" env:"ANSIBLE_SUDO_PASS" as:"secret"`
	SudoChdir            string   `name:"SUDO_CHDIR" ini:"sudo_become_plugin.chdir" env:"ANSIBLE_SUDO_CHDIR"`
	SuUser               string   `name:"SU_USER" ini:"su_become_plugin.user" env:"ANSIBLE_SU_USER"`
	SuExe                string   `name:"SU_EXE" ini:"su_become_plugin.executable" env:"ANSIBLE_SU_EXE"`
	SuFlags              string   `name:"SU_FLAGS" ini:"su_become_plugin.flags" env:"ANSIBLE_SU_FLAGS"`
	SuPass               string   `name:"SU_PASS" ini:"su_become_plugin.password" env:"ANSIBLE_SU_PASS" as:"secret"`
	SuPrompts            []string `name:"SU_PROMPT_L10N" ini:"su_become_plugin.localized_prompts" env:"ANSIBLE_SU_PROMPT_L10N" default:""`
}

// Output says what is reported, and how.
type Output struct {
	Verbosity        int      `name:"DEFAULT_VERBOSITY" ini:"verbosity" env:"ANSIBLE_VERBOSITY" default:"0"`
	VerboseToStderr  bool     `name:"VERBOSE_TO_STDERR" ini:"verbose_to_stderr" env:"ANSIBLE_VERBOSE_TO_STDERR" default:"false"`
	StdoutCallback   string   `name:"DEFAULT_STDOUT_CALLBACK" ini:"stdout_callback" env:"ANSIBLE_STDOUT_CALLBACK" default:"default"`
	CallbacksEnabled []string `name:"CALLBACKS_ENABLED" ini:"callback_whitelist,callbacks_enabled" env:"ANSIBLE_CALLBACK_WHITELIST,ANSIBLE_CALLBACKS_ENABLED" default:""`
	// LoadCallbackPlugins makes ad hoc commands use the two settings above.
	LoadCallbackPlugins   bool   `name:"DEFAULT_LOAD_CALLBACK_PLUGINS" ini:"bin_ansible_callbacks" env:"ANSIBLE_LOAD_CALLBACK_PLUGINS" default:"false"`
	ResultFormat          string `name:"CALLBACK_RESULT_FORMAT" ini:"callback_result_format" env:"ANSIBLE_CALLBACK_RESULT_FORMAT" default:"json" oneof:"json,yaml"`
	ResultIndentation     int    `name:"CALLBACK_RESULT_INDENTATION" ini:"callback_result_indentation" env:"ANSIBLE_CALLBACK_RESULT_INDENTATION" default:"4"`
	PrettyResults         *bool  `name:"CALLBACK_FORMAT_PRETTY" ini:"callback_format_pretty" env:"ANSIBLE_CALLBACK_FORMAT_PRETTY"`
	DisplaySkippedHosts   bool   `name:"DISPLAY_SKIPPED_HOSTS" ini:"display_skipped_hosts" env:"ANSIBLE_DISPLAY_SKIPPED_HOSTS" default:"true"`
	DisplayOKHosts        bool   `name:"DISPLAY_OK_HOSTS" ini:"display_ok_hosts" env:"ANSIBLE_DISPLAY_OK_HOSTS" default:"true"`
	DisplayFailedStderr   bool   `name:"DISPLAY_FAILED_STDERR" ini:"display_failed_stderr" env:"ANSIBLE_DISPLAY_FAILED_STDERR" default:"false"`
	DisplayArgsToStdout   bool   `name:"DISPLAY_ARGS_TO_STDOUT" ini:"display_args_to_stdout" env:"ANSIBLE_DISPLAY_ARGS_TO_STDOUT" default:"false"`
	ShowCustomStats       bool   `name:"SHOW_CUSTOM_STATS" ini:"show_custom_stats" env:"ANSIBLE_SHOW_CUSTOM_STATS" default:"false"`
	ShowPerHostStart      bool   `name:"SHOW_PER_HOST_START" ini:"show_per_host_start" env:"ANSIBLE_SHOW_PER_HOST_START" default:"false"`
	ShowTaskPathOnFailure bool   `name:"SHOW_TASK_PATH_ON_FAILURE" ini:"show_task_path_on_failure" env:"ANSIBLE_SHOW_TASK_PATH_ON_FAILURE" default:"false"`
	CheckModeMarkers      bool   `name:"CHECK_MODE_MARKERS" ini:"check_mode_markers" env:"ANSIBLE_CHECK_MODE_MARKERS" default:"false"`
	DiffContext           int    `name:"DIFF_CONTEXT" ini:"diff.context" env:"ANSIBLE_DIFF_CONTEXT" default:"3"`
	DeprecationWarnings   bool   `name:"DEPRECATION_WARNINGS" ini:"deprecation_warnings" env:"ANSIBLE_DEPRECATION_WARNINGS" default:"true"`
	SystemWarnings        bool   `name:"SYSTEM_WARNINGS" ini:"system_warnings" env:"ANSIBLE_SYSTEM_WARNINGS" default:"true"`
	ActionWarnings        bool   `name:"ACTION_WARNINGS" ini:"action_warnings" env:"ANSIBLE_ACTION_WARNINGS" default:"true"`
	LogPath               string `name:"DEFAULT_LOG_PATH" ini:"log_path" env:"ANSIBLE_LOG_PATH" as:"path"`
	LogVerbosity          int    `name:"LOG_VERBOSITY" ini:"log_verbosity" env:"ANSIBLE_LOG_VERBOSITY"`
	TreeDir               string `name:"CALLBACK_TREE_DIR" ini:"callback_tree.directory" env:"ANSIBLE_CALLBACK_TREE_DIR" default:"~/.ansible/tree" as:"path"`
	LiveView              bool   `name:"HOIST_LIVE_VIEW" ini:"hoist.live_view" env:"HOIST_LIVE_VIEW" default:"true"`
	RunsDir               string `name:"HOIST_RUNS_DIR" ini:"hoist.runs_dir" env:"HOIST_RUNS_DIR" as:"path"`
	KeepRuns              int    `name:"HOIST_KEEP_RUNS" ini:"hoist.keep_runs" env:"HOIST_KEEP_RUNS" default:"100"`
	KeepDays              int    `name:"HOIST_KEEP_DAYS" ini:"hoist.keep_days" env:"HOIST_KEEP_DAYS" default:"30"`
	ForceColor            bool   `name:"ANSIBLE_FORCE_COLOR" ini:"force_color" env:"ANSIBLE_FORCE_COLOR" default:"false"`
	NoColor               bool   `name:"ANSIBLE_NOCOLOR" ini:"nocolor" env:"ANSIBLE_NOCOLOR,NO_COLOR" default:"false"`
	ColorChanged          string `name:"COLOR_CHANGED" ini:"colors.changed" env:"ANSIBLE_COLOR_CHANGED" default:"yellow"`
	ColorDebug            string `name:"COLOR_DEBUG" ini:"colors.debug" env:"ANSIBLE_COLOR_DEBUG" default:"dark gray"`
	ColorDeprecate        string `name:"COLOR_DEPRECATE" ini:"colors.deprecate" env:"ANSIBLE_COLOR_DEPRECATE" default:"purple"`
	ColorDiffAdd          string `name:"COLOR_DIFF_ADD" ini:"colors.diff_add" env:"ANSIBLE_COLOR_DIFF_ADD" default:"green"`
	ColorDiffLines        string `name:"COLOR_DIFF_LINES" ini:"colors.diff_lines" env:"ANSIBLE_COLOR_DIFF_LINES" default:"cyan"`
	ColorDiffRemove       string `name:"COLOR_DIFF_REMOVE" ini:"colors.diff_remove" env:"ANSIBLE_COLOR_DIFF_REMOVE" default:"red"`
	ColorError            string `name:"COLOR_ERROR" ini:"colors.error" env:"ANSIBLE_COLOR_ERROR" default:"red"`
	ColorHighlight        string `name:"COLOR_HIGHLIGHT" ini:"colors.highlight" env:"ANSIBLE_COLOR_HIGHLIGHT" default:"white"`
	ColorIncluded         string `name:"COLOR_INCLUDED" ini:"colors.included" env:"ANSIBLE_COLOR_INCLUDED" default:"cyan"`
	ColorOK               string `name:"COLOR_OK" ini:"colors.ok" env:"ANSIBLE_COLOR_OK" default:"green"`
	ColorSkip             string `name:"COLOR_SKIP" ini:"colors.skip" env:"ANSIBLE_COLOR_SKIP" default:"cyan"`
	ColorUnreachable      string `name:"COLOR_UNREACHABLE" ini:"colors.unreachable" env:"ANSIBLE_COLOR_UNREACHABLE" default:"bright red"`
	ColorVerbose          string `name:"COLOR_VERBOSE" ini:"colors.verbose" env:"ANSIBLE_COLOR_VERBOSE" default:"blue"`
	ColorWarn             string `name:"COLOR_WARN" ini:"colors.warn" env:"ANSIBLE_COLOR_WARN" default:"bright purple"`
}

// Sources says how inventories are read.
type Sources struct {
	InventoryEnabled             []string `name:"INVENTORY_ENABLED" ini:"inventory.enable_plugins" env:"ANSIBLE_INVENTORY_ENABLED" default:"host_list,script,auto,yaml,ini,toml"`
	InventoryUseExtraVars        bool     `name:"INVENTORY_USE_EXTRA_VARS" ini:"inventory_plugins.use_extra_vars" env:"ANSIBLE_INVENTORY_USE_EXTRA_VARS" default:"false"`
	InventoryExport              bool     `name:"INVENTORY_EXPORT" ini:"inventory.export" env:"ANSIBLE_INVENTORY_EXPORT" default:"false"`
	InventoryIgnoreExts          []string `name:"INVENTORY_IGNORE_EXTS" ini:"inventory_ignore_extensions,inventory.ignore_extensions" env:"ANSIBLE_INVENTORY_IGNORE" default:".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.orig,.cfg,.retry"`
	InventoryIgnorePatterns      []string `name:"INVENTORY_IGNORE_PATTERNS" ini:"inventory_ignore_patterns,inventory.ignore_patterns" env:"ANSIBLE_INVENTORY_IGNORE_REGEX" default:""`
	InventoryYAMLExtensions      []string `name:"INVENTORY_PLUGIN_EXTS" ini:"yaml_valid_extensions,inventory_plugin_yaml.yaml_valid_extensions" env:"ANSIBLE_YAML_FILENAME_EXT,ANSIBLE_INVENTORY_PLUGIN_EXTS" default:".yaml,.yml,.json"`
	InventoryScriptStderr        bool     `name:"INVENTORY_PLUGIN_SCRIPT_STDERR" ini:"inventory_plugin_script.always_show_stderr" env:"ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR" default:"true"`
	InventoryUnparsedIsFailed    bool     `name:"INVENTORY_UNPARSED_IS_FAILED" ini:"inventory.unparsed_is_failed" env:"ANSIBLE_INVENTORY_UNPARSED_FAILED" default:"false"`
	InventoryAnyUnparsedIsFailed bool     `name:"INVENTORY_ANY_UNPARSED_IS_FAILED" ini:"inventory.any_unparsed_is_failed" env:"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED" default:"false"`
	InventoryUnparsedWarning     bool     `name:"INVENTORY_UNPARSED_WARNING" ini:"inventory.inventory_unparsed_warning" env:"ANSIBLE_INVENTORY_UNPARSED_WARNING" default:"true"`
	LocalhostWarning             bool     `name:"LOCALHOST_WARNING" ini:"localhost_warning" env:"ANSIBLE_LOCALHOST_WARNING" default:"true"`
	HostPatternMismatch          string   `name:"HOST_PATTERN_MISMATCH" ini:"inventory.host_pattern_mismatch" env:"ANSIBLE_HOST_PATTERN_MISMATCH" default:"warning" oneof:"warning,error,ignore"`
	TransformInvalidGroupChars   string   `name:"TRANSFORM_INVALID_GROUP_CHARS" ini:"force_valid_group_names" env:"ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS" default:"never" oneof:"never,always,ignore,silently"`
}

// Vault says where vault passwords come from.
type Vault struct {
	AskVaultPass         bool     `name:"DEFAULT_ASK_VAULT_PASS" ini:"ask_vault_pass" env:"ANSIBLE_ASK_VAULT_PASS" default:"false"`
	VaultPasswordFile    string   `name:"DEFAULT_VAULT_PASSWORD_FILE" ini:"vault_password_file" env:"ANSIBLE_VAULT_PASSWORD_FILE" as:"path"`
	VaultIdentity        string   `name:"DEFAULT_VAULT_IDENTITY" ini:"vault_identity" env:"ANSIBLE_VAULT_IDENTITY" default:"default"`
	VaultIdentityList    []string `name:"DEFAULT_VAULT_IDENTITY_LIST" ini:"vault_identity_list" env:"ANSIBLE_VAULT_IDENTITY_LIST" default:""`
	VaultIDMatch         bool     `name:"DEFAULT_VAULT_ID_MATCH" ini:"vault_id_match" env:"ANSIBLE_VAULT_ID_MATCH" default:"false"`
	VaultEncryptIdentity string   `name:"DEFAULT_VAULT_ENCRYPT_IDENTITY" ini:"vault_encrypt_identity" env:"ANSIBLE_VAULT_ENCRYPT_IDENTITY"`
	VaultEncryptSalt     string   `name:"VAULT_ENCRYPT_SALT" ini:"vault_encrypt_salt" env:"ANSIBLE_VAULT_ENCRYPT_SALT"`
	Editor               string   `name:"EDITOR" ini:"editor" env:"EDITOR,ANSIBLE_EDITOR" default:"vi"`
	Pager                string   `name:"PAGER" ini:"pager" env:"PAGER,ANSIBLE_PAGER" default:"less"`
}

// Galaxy says where roles and collections are fetched from.
type Galaxy struct {
	GalaxyServer                 string   `name:"GALAXY_SERVER" ini:"galaxy.server" env:"ANSIBLE_GALAXY_SERVER" default:"https://galaxy.ansible.com"`
	GalaxyServerList             []string `name:"GALAXY_SERVER_LIST" ini:"galaxy.server_list" env:"ANSIBLE_GALAXY_SERVER_LIST"`
	GalaxyIgnoreCerts            bool     `name:"GALAXY_IGNORE_CERTS" ini:"galaxy.ignore_certs" env:"ANSIBLE_GALAXY_IGNORE"`
	GalaxyServerTimeout          int      `name:"GALAXY_SERVER_TIMEOUT" ini:"galaxy.server_timeout" env:"ANSIBLE_GALAXY_SERVER_TIMEOUT" default:"60"`
	GalaxyTokenPath              string   `name:"GALAXY_TOKEN_PATH" ini:"galaxy.token_path" env:"ANSIBLE_GALAXY_TOKEN_PATH" default:"{{HOME}}/galaxy_token" as:"path"`
	GalaxyCollectionsPathWarning bool     `name:"GALAXY_COLLECTIONS_PATH_WARNING" ini:"galaxy.collections_path_warning" env:"ANSIBLE_GALAXY_COLLECTIONS_PATH_WARNING" default:"true"`
}
