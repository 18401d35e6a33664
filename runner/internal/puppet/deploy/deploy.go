package deploy

import (
	"context"
	"errors"
	"os"
	"time"
)

// Deploy returns a snapshot for each source, in order.
func Deploy(context.Context, Options, []Source) ([]Snapshot, error) {
	return nil, errors.ErrUnsupported
}

// Touch marks a snapshot as in use, which keeps it from being pruned for the grace period.
func Touch(snapshotDir string) error {
	now := time.Now()
	return os.Chtimes(snapshotDir, now, now)
}
