package record

// changedBy returns the machine that a result or an item counts as a change of, or "".
// A command that failed says that it changed something whatever it did, so as in the recap a failure counts only if its task was ignored.
func changedBy(line *Line) string {
	counts := line.Status == StatusOK || line.Ignored && line.Type == TypeResult
	// Only a loop's items name their delegates.
	if !line.Changed || !counts || line.Once && line.Looped {
		return ""
	}
	return machineOf(line)
}

// machineOf is the host, on whose behalf a delegate works. The host of a run_once task merely came first, so there it is the delegate.
func machineOf(line *Line) string {
	if line.Once && line.Delegate != "" {
		return line.Delegate
	}
	return line.Host
}
