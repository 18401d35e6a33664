package packages

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// withoutWrites is the configuration under which apt keeps no cache, writes no log and runs no hook.
const withoutWrites = `Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
Dir::Log::Planner "";
Dir::Log::Solver "";
#clear AptCli::Hooks;
#clear APT::Install::Pre-Invoke;
#clear APT::Install::Post-Invoke-Success;
`

// apt takes dpkg's status only from a file that has a name. withStatusFromInput gives it one, in memory, in a mount
// namespace that nothing else sees and that ends with the program.
const (
	privateFolder       = "/var/lib/dpkg/updates"
	withStatusFromInput = "mount -n -t tmpfs status " + privateFolder + " && cat >" + privateFolder + `/status && exec "$@"`
	// aptFailure is the status of apt's own errors.
	aptFailure = 100
)

// aptQuestion is a run of apt-cache, or a simulation by apt-get.
type aptQuestion struct {
	argv machine.Argv
	// pins, in a preview, stand in for all of the host's.
	pins string
	// missedStatus is true once apt has answered a preview from the real packages, where the shadow's differ.
	missedStatus bool
}

func askApt(h *machine.Host, argv ...string) (host.Output, error) {
	return (&aptQuestion{argv: argv}).ask(h)
}

func (q *aptQuestion) ask(h *machine.Host) (host.Output, error) {
	if !h.Previewing() {
		return h.Run(q.argv...)
	}
	out, err := q.askInPreview(h)
	switch {
	case err == nil || !h.Has(q.argv[0]):
		return out, err
	case out.RC != aptFailure || !h.FS.IsDir("/proc/self/fd"):
		return out, errors.Join(h.Unforeseeable("needs apt, which cannot be asked here without a write"), err)
	}
	h.Varies("msg")
	return out, &host.CommandError{Line: shell.Join(q.argv), Output: out}
}

func (q *aptQuestion) askInPreview(h *machine.Host) (host.Output, error) {
	status, err := h.PackageForecast().DpkgStatus()
	if err != nil {
		return host.Output{}, err
	}
	marks, err := recallMarks(h)
	if err != nil {
		return host.Output{}, err
	}
	if status == "" {
		return q.askWithRealStatus(h, marks)
	}
	command := q.command(marks, nil, "-o", "Dir::State::status="+privateFolder+"/status")
	command.Argv = machine.Argv{"unshare", "--mount", "--propagation", "private", "sh", "-c", withStatusFromInput, "sh"}.With(command.Argv...)
	command.Stdin = strings.NewReader(status)
	out, err := h.Must(command)
	if err == nil || out.RC == aptFailure {
		return out, err
	}
	// Only root may mount, and not in every container.
	q.missedStatus = true
	h.Assume("asks apt, which does not see what earlier tasks do to packages")
	return q.askWithRealStatus(h, marks)
}

// askWithRealStatus spares apt the reading of every list, with a copy of its cache. apt fails if that is out of date.
func (q *aptQuestion) askWithRealStatus(h *machine.Host, marks *string) (host.Output, error) {
	cache, err := h.FS.Open("/var/cache/apt/pkgcache.bin")
	if err == nil {
		defer func() { _ = cache.Close() }()
		out, err := h.Must(q.command(marks, cache))
		if err == nil {
			return out, nil
		}
	}
	return h.Must(q.command(marks, nil))
}

// command hands apt files in memory for those that it must not write, or that differ in the shadow.
func (q *aptQuestion) command(marks *string, cache io.Reader, options ...string) host.Command {
	var inputs []io.Reader
	argv := machine.Argv{q.argv[0]}
	hand := func(flag, prefix string, content io.Reader) {
		const firstDescriptor = 3
		argv = argv.With(flag, fmt.Sprint(prefix, "/proc/self/fd/", firstDescriptor+len(inputs)))
		inputs = append(inputs, content)
	}
	hand("-c", "", strings.NewReader(withoutWrites))
	if cache != nil {
		hand("-o", "Dir::Cache::pkgcache=", cache)
	}
	if marks != nil {
		hand("-o", "Dir::State::extended_states=", strings.NewReader(*marks))
	}
	if q.pins != "" {
		hand("-o", "Dir::Etc::Preferences=", strings.NewReader(q.pins))
		argv = argv.With("-o", "Dir::Etc::PreferencesParts=/dev/null")
	}
	// apt reads a signed list through a temporary file, whose name it removes at once.
	return host.Command{Argv: slices.Concat(argv, options, q.argv[1:]), Env: []string{"TMPDIR=/dev/shm"}, Inputs: inputs}.Asking("/etc/apt", listsFolder)
}

// askControls returns the paragraph that dpkg would keep for each version, less what no resolver reads.
func (a *aptRun) askControls(targets []host.PackageTarget) (map[string]string, error) {
	if targets == nil {
		return nil, nil
	}
	out, err := askApt(a.Host, aptCacheCommand().With("show").With(aptArguments(targets)...)...)
	controls := map[string]string{}
	for paragraph := range strings.SplitSeq(out.Stdout, "\n\n") {
		key := a.status.keyOf(parseDpkgEntry(paragraph))
		controls[key] = cmp.Or(controls[key], resolverFields(paragraph))
	}
	return controls, err
}

func resolverFields(paragraph string) string {
	kept := []string{
		"Package", "Architecture", "Version", "Section", "Priority", "Essential", "Protected", "Multi-Arch", "Installed-Size",
		"Pre-Depends", "Depends", "Recommends", "Suggests", "Enhances", "Conflicts", "Breaks", "Replaces", "Provides",
	}
	var text strings.Builder
	for name, content := range host.ControlFields(unfolded(paragraph)) {
		if slices.Contains(kept, name) {
			text.WriteString(name + ": " + content + "\n")
		}
	}
	return text.String()
}

// unfolded puts each field of a paragraph on one line.
func unfolded(paragraph string) string {
	return strings.NewReplacer("\n ", " ", "\n\t", " ").Replace(paragraph)
}
