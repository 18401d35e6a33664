package packages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type aptKeyParams struct {
	ID            string `arg:"id" doc:"The key's id or fingerprint. With it, a key that is there is not downloaded again."`
	State         string `arg:"state" default:"present" choices:"absent,present" doc:"Whether apt should trust the key."`
	URL           string `arg:"url" doc:"Where to download the key."`
	File          string `arg:"file,path" doc:"A file on the host that holds the key."`
	Data          string `arg:"data" doc:"The armored key itself."`
	Keyserver     string `arg:"keyserver" doc:"A key server to ask for id."`
	Keyring       string `arg:"keyring,path" doc:"The keyring's file. By default apt's own."`
	ValidateCerts bool   `arg:"validate_certs" default:"true" doc:"Verify the certificate of an https address."`
}

type aptKeyResult struct {
	module.Result
	ID      string   `out:"id"`
	KeyID   string   `out:"key_id"`
	LongID  string   `out:"fp"`
	ShortID string   `out:"short_id"`
	Before  []string `out:"before"`
	After   []string `out:"after,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "apt_key", Summary: "Adds and removes the keys that apt trusts, with apt-key.", Notes: "`keyserver` was not tried against a real one.",
		Rules: modspec.Rules{
			Exclusive: [][]string{{"data", "file", "keyserver", "url"}}, If: []modspec.RequiredIf{{Param: "keyserver", Needs: []string{"id"}}},
		},
	}, machine.InTurn("apt's keys", aptKey))
}

func aptKey(h *machine.Host, p *aptKeyParams) (*aptKeyResult, error) {
	if !h.Has("apt-key") {
		return nil, errors.New("this host has no apt-key, which Debian has retired: use deb822_repository with signed_by")
	}
	ids, err := p.identify(h)
	if err != nil {
		return nil, err
	}
	id := ids[0]
	result := &aptKeyResult{ID: cmp.Or(p.ID, id), KeyID: id, LongID: id[max(0, len(id)-16):], ShortID: id[len(id)-8:]}
	var settled bool
	result.Before, settled, err = p.listKeyring(h, ids)
	if settled || err != nil {
		return result, err
	}
	if !h.Check {
		if err := p.change(h, id); err != nil {
			return result, err
		}
		result.After, settled, err = p.listKeyring(h, ids)
		if !settled {
			return result, cmp.Or(err, fmt.Errorf("apt-key ran, but the key %s is still not %s: check that the id is right and the key has not expired", id, p.State))
		}
	}
	result.Changed = true
	return result, nil
}

// load puts the key in Data, from wherever the task has it.
func (p *aptKeyParams) load(h *machine.Host) (err error) {
	switch {
	case p.Data != "":
	case p.URL != "":
		p.Data, err = h.Fetch(p.URL, p.ValidateCerts)
	case p.File != "":
		var content []byte
		content, err = h.FS.ReadFile(p.File)
		p.Data = string(content)
	default:
		err = errors.New("there is no key to work with: give url, file, data, or id with keyserver")
	}
	p.Data = strings.TrimPrefix(p.Data, textfile.BOM)
	return err
}

// identify returns the keys that the task is about. Of a file with several, all that are valid must be there, and only the first is removed.
func (p *aptKeyParams) identify(h *machine.Host) (ids []string, err error) {
	if p.ID != "" {
		id, ok := normalKeyID(p.ID)
		if !ok {
			return nil, fmt.Errorf("Invalid key_id %q: it takes 8, 16 or more hexadecimal digits", p.ID)
		}
		return []string{id}, nil
	}
	if err := p.load(h); err != nil {
		return nil, err
	}
	keys, err := inspectKeys(h, p.Data)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if p.State == "present" && key.primary && !key.expired {
			ids = append(ids, key.id)
		}
	}
	if ids == nil {
		ids = []string{keys[0].id}
	}
	return ids, nil
}

func (p *aptKeyParams) command() machine.Argv {
	return machine.Argv{"apt-key"}.Option("--keyring", p.Keyring)
}

// listKeyring lists the keyring, and reports whether it is as the task wants. An expired key may have a renewed copy to add.
func (p *aptKeyParams) listKeyring(h *machine.Host, wanted []string) (ids []string, settled bool, err error) {
	keys, err := p.heldKeys(h)
	keys = slices.DeleteFunc(keys, func(k pgpKey) bool { return k.expired && p.State == "present" })
	for _, key := range keys {
		ids = append(ids, key.id)
	}
	isWrong := func(id string) bool {
		return slices.ContainsFunc(keys, func(k pgpKey) bool { return k.is(id) }) != (p.State == "present")
	}
	return ids, err == nil && !slices.ContainsFunc(wanted, isWrong), err
}

func (p *aptKeyParams) heldKeys(h *machine.Host) ([]pgpKey, error) {
	if h.Previewing() {
		return p.readKeyrings(h)
	}
	if p.Keyring != "" && !h.FS.Exists(p.Keyring) {
		return nil, nil
	}
	out, err := h.Run(p.command().With("adv", "--list-public-keys", "--with-colons", "--fixed-list-mode", "--with-fingerprint", "--with-fingerprint")...)
	return parseKeyList(out.Stdout), err
}

func (p *aptKeyParams) change(h *machine.Host, id string) error {
	if h.Previewing() {
		return p.foresee(h, id)
	}
	if p.State == "absent" {
		return h.Apply(p.command().With("del", id)...)
	}
	if p.Keyserver != "" {
		return p.receive(h, id)
	}
	if err := p.load(h); err != nil {
		return err
	}
	return h.ApplyInput(p.Data, p.command().With("add", "-")...)
}

// receive asks several times, because a key server's name is often a pool with some members down.
func (p *aptKeyParams) receive(h *machine.Host, id string) (err error) {
	proxy := cmp.Or(h.Getenv("HTTPS_PROXY"), h.Getenv("https_proxy"), h.Getenv("HTTP_PROXY"), h.Getenv("http_proxy"))
	argv := p.command().With("adv", "--no-tty", "--keyserver", p.Keyserver).Option("--keyserver-options=http-proxy=", proxy).With("--recv-keys", id)
	for range 5 {
		err = h.Apply(argv...)
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("Error fetching key %s from keyserver %s: %w", id, p.Keyserver, err)
}
