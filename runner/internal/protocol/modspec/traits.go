package modspec

// Traits are what the rest of hoist needs to know of a module without running it.
type Traits uint

const (
	// FreeForm modules take text that is not key=value, as RawParams.
	FreeForm Traits = 1 << iota
	// OpenArgs modules take any parameter name, as set_fact does.
	OpenArgs
	// ReadsOnly modules change nothing, anywhere.
	ReadsOnly
	// Waits marks modules whose job is to wait.
	Waits
	// Installs marks modules that clone or install on the machine that runs them.
	Installs
	// RunsCommand marks modules whose argument is a command line.
	RunsCommand
	// ChangesController marks modules that write on the controller, wherever they run.
	ChangesController
	// Guard marks modules that can stop a play on purpose.
	Guard
	// NoConnection modules run on the controller alone.
	NoConnection
	// OncePerBatch modules run for the first host alone under linear, as add_host and pause do.
	OncePerBatch
	// SetsFacts marks modules that may set variables whose names their arguments do not show.
	SetsFacts
	// NoCheckMode modules are skipped in check mode.
	NoCheckMode
	// NoAsync modules need the controller while they run, so they cannot be background jobs.
	NoAsync
	// ListsResources modules manage many things in one task, and return them as the fields of puppet.Report.
	ListsResources
	// ServesPlay modules read every host's arguments in their one run, so it does not matter which host that is for.
	ServesPlay
	// FilesOnly modules touch nothing but the files and variables of the machine that runs them, unless they are given
	// a Command or a URL. They change no file but those that are Written.
	FilesOnly
	// Unpacks marks modules that make files whose names their arguments do not show.
	Unpacks
	// NoShell modules split their Command into words themselves, so it runs one program.
	NoShell
	// SetsArguments modules make a variable of each argument.
	SetsArguments
	// ChecksArguments modules test variables against a description. That is their expression parameter, and its prose is never rendered.
	ChecksArguments
	// ChangesInventory modules add hosts or groups, and with those any variable.
	ChangesInventory
	// GathersFacts modules return all of a host's facts, which are too many to print.
	GathersFacts
	// ShowsMessage marks modules whose result is a message that the playbook wrote.
	ShowsMessage
	// Probed modules may be run ahead of their turn, on a host that refuses all but reading. If one comes to an end there,
	// its result must be that of a real run at that moment.
	Probed
	// ReportsTimes modules give, or go by, the time of last access of the files that they look at.
	ReportsTimes
	// OnlyVariables modules do nothing but set, test or print their host's variables.
	OnlyVariables
)
