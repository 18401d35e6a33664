package reviewed

import (
	"bytes"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/lock"
	pypath "hoist/runner/internal/base/py/path"
)

const (
	formatName    = "hoist preview"
	formatVersion = 1
)

// envelope is the whole file. A later version keeps its first two fields.
type envelope struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Key tells one key from another, and MAC authenticates the preview.
	Key     digest          `json:"key"`
	MAC     string          `json:"mac"`
	Preview json.RawMessage `json:"preview"`
}

func (k *Key) id() digest { return k.digest("key", "") }

// authenticate ignores the spaces between JSON's tokens, so that a file may be laid out anew.
func (k *Key) authenticate(preview json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, preview) // one that is missing matches no MAC
	mac := k.newHash(fmt.Sprint(formatName, " ", formatVersion))
	mac.Write(compact.Bytes())
	return hex.EncodeToString(mac.Sum(nil))
}

const saveAgain = "Make a new one with hoist preview --save, and review that."

func fault(path, format string, args ...any) *diag.Error {
	return diag.Errorf(diag.Pos{}, "The saved preview %s %w", path, fmt.Errorf(format, args...))
}

// Load reads a saved preview, and refuses one that is damaged, from a later format, under another key or for other playbooks.
func Load(path, keyPath string, playbooks []string) (*Expectation, error) {
	file, err := readEnvelope(path)
	if err != nil {
		return nil, err
	}
	keyHint := "Set HOIST_KEY_FILE, or key_file under [hoist], to the key that it was saved with."
	key, err := ReadKey(keyPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault(path, "was made under another key: there is none in %s", keyPath).WithHint(keyHint)
	} else if err != nil {
		return nil, err
	}
	authentic := hmac.Equal([]byte(file.MAC), []byte(key.authenticate(file.Preview)))
	if !authentic && file.Key != key.id() {
		return nil, fault(path, "was made under another key than that in %s", key.path).WithHint(keyHint)
	}
	saved := &Preview{}
	if !authentic || file.Key != key.id() || json.Unmarshal(file.Preview, saved) != nil {
		return nil, fault(path, "is damaged: it has been changed since it was saved").WithHint(saveAgain)
	}
	if given := playbookNames(playbooks); !slices.EqualFunc(saved.Playbooks, given, samePlaybook) {
		return nil, fault(path, "is for another playbook: %s, and not %s", strings.Join(saved.Playbooks, " "), strings.Join(given, " "))
	}
	return newExpectation(key, saved), nil
}

func readEnvelope(path string) (*envelope, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault(path, "cannot be read: %w", errors.Unwrap(err))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fault(path, "is empty").WithHint(saveAgain)
	}
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return nil, fault(path, "is damaged: it is cut short, or is not what hoist preview --save writes").WithHint(saveAgain)
	case head.Version > formatVersion:
		return nil, fault(path, "is from a later format: it has version %d, and this hoist reads %d", head.Version, formatVersion).
			WithHint("Use the hoist that saved it, or save it again with this one.")
	case head.Format != formatName || head.Version != formatVersion:
		return nil, fault(path, "is damaged, or is not what hoist preview --save writes").WithHint(saveAgain)
	}
	file := &envelope{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(file); err != nil || file.Key == "" {
		return nil, fault(path, "is damaged: it has been changed since it was saved").WithHint(saveAgain)
	}
	return file, nil
}

// playbookNames gives each playbook's path within its project. A name that is no file is a collection's playbook.
func playbookNames(playbooks []string) []string {
	var names []string
	for _, name := range playbooks {
		if pypath.Exists(name) {
			path := pypath.Real(pypath.Abs(name))
			name, _ = filepath.Rel(lock.ProjectDir(path), path)
		}
		names = append(names, name)
	}
	return names
}

// samePlaybook allows for a copy of a project that is no git work tree, where a playbook has only its file's name.
func samePlaybook(a, b string) bool {
	return a == b || a == filepath.Base(b) || b == filepath.Base(a)
}
