package bridge

import (
	"encoding/json"
	"path/filepath"
	"time"

	"hoist/runner/internal/host"
)

const (
	stampName    = "run.json"
	stampVersion = 1
)

// stamp says which run brought a release. Within a version, fields are only added.
type stamp struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	// Fetched is when that run began to fetch the code, on this host's clock, so that bridges' clocks play no part.
	Fetched     time.Time `json:"fetched"`
	Environment string    `json:"environment"`
	Commit      string    `json:"commit"`
}

func (r *hostRun) newStamp() (stamp, error) {
	var age time.Duration
	asked := time.Now()
	err := r.fetch(AgeStream, &age)
	// The bridge answered halfway through the round trip.
	answered := asked.Add(time.Since(asked) / 2)
	return stamp{Version: stampVersion, Run: r.Run, Fetched: answered.Add(-age).UTC(), Environment: r.Environment, Commit: r.Commit}, err
}

// readStamp returns what is known of a release. One with no stamp that can be read is older than any run.
func readStamp(fsys host.FS, release string) (last stamp) {
	content, err := fsys.ReadFile(filepath.Join(release, stampName))
	if err == nil && json.Unmarshal(content, &last) == nil {
		return last
	}
	if fsys.IsDir(filepath.Join(release, codeName, "production")) {
		return stamp{Environment: "production"}
	}
	return stamp{}
}

// follows reports whether s is of another run that fetched later. A stamp in the future was made by a clock that has since been set back.
func (s stamp) follows(other stamp) bool {
	return s.Run != other.Run && s.Fetched.After(other.Fetched) && !s.Fetched.After(time.Now())
}

func (s stamp) write(fsys host.FS, release string) error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return fsys.WriteFile(filepath.Join(release, stampName), append(content, '\n'), 0o600)
}
