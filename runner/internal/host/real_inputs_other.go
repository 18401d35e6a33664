//go:build !linux

package host

import (
	"errors"
	"io"
	"os"
)

func fileInMemory(io.Reader) (*os.File, error) { return nil, errors.ErrUnsupported }
