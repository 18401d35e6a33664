package hiera

import (
	_ "embed"
	"encoding/json"
	"unicode/utf8"

	"hoist/runner/internal/puppet/eyaml"
)

// The guard and the watch are Puppet functions in a module of their own.
const (
	guardModulePath = "hiera-modules"
	guardModule     = guardModulePath + "/hoist_hiera"
	guardFunction   = "hoist_hiera::guard"
	watchFunction   = "hoist_hiera::watch"
)

//go:embed guard.rb
var guardCode []byte

//go:embed watch.rb
var watchCode []byte

// A table tells the guard what the bridge has decided for one host. Files are named from the release folder.
type table struct {
	Version int    `json:"version"`
	Pattern string `json:"pattern"`
	// Texts and Binaries are the plain texts. JSON holds the latter as base64.
	Texts    map[eyaml.Value]string `json:"texts"`
	Binaries map[eyaml.Value][]byte `json:"binaries"`
	// ReadByEyaml are files of a plain level whose encrypted values a level of eyaml's serves.
	ReadByEyaml map[string]bool `json:"read_by_eyaml"`
	// KeptBack are files whose content stayed on the bridge.
	KeptBack map[string]bool `json:"kept_back"`
	Watches  []watch         `json:"watches"`
}

func newTable() *table {
	return &table{
		Version: 1, Pattern: eyaml.Pattern,
		Texts: map[eyaml.Value]string{}, Binaries: map[eyaml.Value][]byte{},
		ReadByEyaml: map[string]bool{}, KeptBack: map[string]bool{},
	}
}

func (t *table) add(v eyaml.Value, plain string) {
	if utf8.ValidString(plain) {
		t.Texts[v] = plain
	} else {
		t.Binaries[v] = []byte(plain)
	}
}

// addTo adds the guard's module to a host's files.
func (t *table) addTo(files map[string][]byte) error {
	content, err := json.MarshalIndent(t, "", "  ")
	files[guardModule+"/table.json"] = append(content, '\n')
	files[guardModule+"/lib/puppet/functions/hoist_hiera/guard.rb"] = guardCode
	files[guardModule+"/lib/puppet/functions/hoist_hiera/watch.rb"] = watchCode
	return err
}
