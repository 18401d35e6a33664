package runner

import (
	"context"
	"errors"
	"slices"

	"hoist/runner/internal/run/reviewed"
)

// beginReview reads the key and the saved preview, before any password is asked for.
func (c *call) beginReview() error {
	o := &c.options
	switch {
	case o.SaveFile == "" && o.ExpectFile == "":
		return nil
	case len(o.Playbooks) == 0:
		return errors.New("runner: Options.SaveFile and ExpectFile take Playbooks, and no Role or AdHoc")
	case c.preview == nil && o.SaveFile != "":
		return errors.New("runner: Options.SaveFile is for Preview, and not for Run")
	case c.preview != nil && o.ExpectFile != "":
		return errors.New("runner: Options.ExpectFile is for Run, and not for Preview")
	}
	keyPath, err := reviewed.KeyPath(c.inv.Config)
	if err != nil {
		return err
	}
	if o.ExpectFile != "" {
		c.expected, err = reviewed.Load(o.ExpectFile, keyPath, o.Playbooks)
		return err
	}
	cfg := c.inv.Config
	files := []string{o.PrivateKeyFile, o.PasswordFile, o.BecomePasswordFile, cfg.File, cfg.VaultPasswordFile, keyPath}
	inputs := slices.Concat(o.Playbooks, o.Inventory, o.VaultPasswordFiles, cfg.HostList, files)
	if err := reviewed.CheckDestination(o.SaveFile, inputs); err != nil {
		return err
	}
	key, err := reviewed.ReadOrMakeKey(keyPath)
	if err == nil {
		c.saving = reviewed.NewRecorder(key)
	}
	return err
}

// save writes a preview that has come to its end, even if hosts have failed in it.
func (c *call) save(ctx context.Context) error {
	if c.saving == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.saving.Save(c.options.SaveFile, c.options.Playbooks, &c.inv.Secrets)
}
