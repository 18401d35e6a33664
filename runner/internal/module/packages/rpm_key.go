package packages

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type rpmKeyParams struct {
	Key           string   `arg:"key,required" doc:"The key's URL, its file on the host, or the id of one that is imported."`
	State         string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether rpm should trust the key."`
	Fingerprint   []string `arg:"fingerprint" doc:"Fingerprints that the key must have before it is imported."`
	ValidateCerts bool     `arg:"validate_certs" default:"true" doc:"Verify the certificate of an https address."`
}

func init() {
	machine.Define(modspec.Spec{Name: "rpm_key", Summary: "Adds and removes the keys that rpm trusts."}, rpmKey)
}

func rpmKey(h *machine.Host, p *rpmKeyParams) (*module.Result, error) {
	data, keys, err := p.load(h)
	if err != nil {
		return nil, err
	}
	imported, missing, err := findRPMKeys(h, keys)
	switch {
	case err != nil:
		return nil, err
	case p.State == "present" && len(missing) > 0:
		return p.add(h, data, keys, len(missing))
	case p.State == "present" || len(imported) == 0:
		return &module.Result{}, nil
	}
	argv := machine.Argv{"rpm", "--erase", "--allmatches"}
	for _, key := range imported {
		if key.bySubkey {
			return nil, fmt.Errorf("%s is a subkey of %s, and rpm removes only whole keys", p.Key, key.label)
		}
		argv = argv.With(key.label)
	}
	if h.Previewing() {
		return &module.Result{Changed: true}, rpmKeyNote.foreseeRemoval(h, cmp.Or(keys[0].fingerprint, keys[0].id))
	}
	err = h.Apply(argv...)
	return &module.Result{Changed: err == nil}, err
}

// importedKey is a key in rpm's database, where it is a package.
type importedKey struct {
	label    string
	bySubkey bool
}

// findRPMKeys looks for the primary keys among those that rpm trusts, and returns the ids of those that it lacks.
// rpm before version 6 names a key by 8 digits, which another key may share, so the keys themselves are compared.
func findRPMKeys(h *machine.Host, keys []pgpKey) (imported []importedKey, missing []string, err error) {
	answers, err := host.QueryRPM(h.Call, "", "%{NAME}-%{VERSION}-%{RELEASE} %{DESCRIPTION}", "gpg-pubkey")
	if err != nil {
		return nil, nil, err
	}
	noted, err := rpmKeyNote.recall(h)
	if err != nil {
		return nil, nil, err
	}
	for _, wanted := range keys {
		if !wanted.primary {
			continue
		}
		id := cmp.Or(wanted.fingerprint, wanted.id)
		if slices.ContainsFunc(noted.added(), func(k pgpKey) bool { return k.is(id) }) {
			imported = append(imported, importedKey{label: id})
			continue
		}
		count := len(imported)
		for _, answer := range answers {
			label, armor, _ := strings.Cut(answer, " ")
			hasShortID := strings.Contains(label, strings.ToLower(id[len(id)-8:])+"-")
			// A bare id may also be that of a subkey.
			if !hasShortID && wanted.fingerprint != "" {
				continue
			}
			held, err := inspectKeys(h, armor)
			if err != nil && hasShortID {
				return nil, nil, err
			}
			held = noted.withoutRemoved(held)
			if i := slices.IndexFunc(held, func(k pgpKey) bool { return k.is(id) }); i >= 0 {
				imported = append(imported, importedKey{label, !held[i].primary})
			}
		}
		if len(imported) == count {
			missing = append(missing, id)
		}
	}
	return imported, missing, nil
}

func (p *rpmKeyParams) load(h *machine.Host) (data string, keys []pgpKey, err error) {
	id, isID := normalKeyID(p.Key)
	switch {
	case strings.Contains(p.Key, "://"):
		data, err = h.Fetch(p.Key, p.ValidateCerts)
	case isID:
		return "", []pgpKey{{id: id, primary: true}}, nil
	case h.FS.Exists(p.Key):
		data, err = h.Read(p.Key)
	default:
		err = fmt.Errorf("Not a valid key %s: it is no URL, file or key id", p.Key)
	}
	if err != nil {
		return "", nil, err
	}
	if isArmored(data) {
		data = strings.ReplaceAll(strings.TrimPrefix(data, textfile.BOM), "\r\n", "\n")
	}
	keys, err = inspectKeys(h, data)
	return data, keys, err
}

func (p *rpmKeyParams) add(h *machine.Host, data string, keys []pgpKey, missingBefore int) (*module.Result, error) {
	if data == "" {
		return nil, errors.New("When importing a key, a valid file must be given: an id is not enough")
	}
	for _, text := range p.Fingerprint {
		fingerprint, _ := normalKeyID(text)
		if fingerprint != "" && !slices.ContainsFunc(keys, func(k pgpKey) bool { return k.fingerprint == fingerprint }) {
			return nil, fmt.Errorf("The specified fingerprint, '%s', does not match any key fingerprints in %s", fingerprint, p.Key)
		}
	}
	if !isArmored(data) {
		return nil, fmt.Errorf("Not a public key that rpm can import: %s is not ASCII-armored", p.Key)
	}
	if h.Check {
		return &module.Result{Changed: true}, nil
	}
	if h.Previewing() {
		return &module.Result{Changed: true}, rpmKeyNote.foreseeImport(h, keys)
	}
	failure := importRPMKeys(h, data)
	_, missing, err := findRPMKeys(h, keys)
	result := &module.Result{Changed: err == nil && len(missing) < missingBefore}
	if failure == nil && len(missing) > 0 {
		failure = fmt.Errorf("rpm did not import the key %s", strings.Join(missing, ", "))
	}
	return result, cmp.Or(failure, err)
}

// importRPMKeys imports what was checked, even if its source has changed since.
func importRPMKeys(h *machine.Host, data string) error {
	file, err := h.FS.CreateTemp("", "hoist-key-")
	if err != nil {
		return err
	}
	defer func() { _ = h.FS.Remove(file.Name()) }()
	_, err = io.WriteString(file, data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return h.Apply("rpm", "--import", file.Name())
}
