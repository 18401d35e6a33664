package packages

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
)

type rpmKeyParams struct {
	Key           string   `arg:"key,required" doc:"The key's URL, its file on the host, or the id of one that is imported."`
	State         string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether rpm should trust the key."`
	Fingerprint   []string `arg:"fingerprint" doc:"Fingerprints that the key must have before it is imported."`
	ValidateCerts bool     `arg:"validate_certs" default:"true" doc:"Verify the certificate of an https address."`
}

func init() {
	machine.Define(modspec.Spec{Name: "rpm_key", Summary: "Adds and removes the keys that rpm trusts.", Notes: untried}, rpmKey)
}

func rpmKey(h *machine.Host, p *rpmKeyParams) (*module.Result, error) {
	data, keys, err := p.load(h)
	if err != nil {
		return nil, err
	}
	// Status 1 means that there is no key at all.
	out, err := h.Ask("rpm", "-q", "gpg-pubkey", "--qf", `%{VERSION}\n`)
	if err != nil {
		return nil, err
	}
	var imported []string
	missing := false
	for _, key := range slices.DeleteFunc(slices.Clone(keys), func(k pgpKey) bool { return !k.primary }) {
		// rpm calls a key by its short id, or since version 6 by its fingerprint.
		versions := slices.DeleteFunc(strings.Fields(out.Stdout), func(v string) bool { return !strings.HasSuffix(v, strings.ToLower(key.id[len(key.id)-8:])) })
		imported, missing = append(imported, versions...), missing || len(versions) == 0
	}
	switch {
	case p.State == "present" && missing:
		err = p.add(h, data, keys)
	case p.State == "absent" && imported != nil:
		argv := machine.Argv{"rpm", "--erase", "--allmatches"}
		for _, version := range imported {
			argv = argv.With("gpg-pubkey-" + version)
		}
		err = h.Apply(argv...)
	default:
		return &module.Result{}, nil
	}
	return &module.Result{Changed: err == nil}, err
}

func (p *rpmKeyParams) load(h *machine.Host) (data string, keys []pgpKey, err error) {
	id, isID := normalKeyID(p.Key)
	switch {
	case strings.Contains(p.Key, "://"):
		data, err = h.Fetch(p.Key, p.ValidateCerts)
	case isID:
		return "", []pgpKey{{id: id, primary: true}}, nil
	case h.Exists(p.Key):
		data, err = h.Read(p.Key)
	default:
		err = fmt.Errorf("Not a valid key %s: it is no URL, file or key id", p.Key)
	}
	if err == nil {
		keys, err = inspectKeys(h, data)
	}
	return data, keys, err
}

func (p *rpmKeyParams) add(h *machine.Host, data string, keys []pgpKey) error {
	if data == "" {
		return errors.New("an id is not enough to import a key: give its file or URL")
	}
	for _, text := range p.Fingerprint {
		fingerprint, _ := normalKeyID(text)
		if !slices.ContainsFunc(keys, func(k pgpKey) bool { return k.fingerprint == fingerprint }) {
			return fmt.Errorf("the fingerprint %s does not match any key in %s", fingerprint, p.Key)
		}
	}
	// What was checked is what is imported, even if the source has changed since.
	file, err := os.CreateTemp("", "hoist-key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return h.Apply("rpm", "--import", file.Name())
}
