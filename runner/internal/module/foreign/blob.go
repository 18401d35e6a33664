package foreign

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"sync"

	"hoist/runner/internal/host"
)

// Blob is content that travels once. Without Data, an agent that lacks it opens the controller's file named Hash.
type Blob struct {
	Hash string
	Data []byte
}

// NewBlob names data by its hash.
func NewBlob(data []byte) Blob {
	sum := sha256.Sum256(data)
	return Blob{Hash: hex.EncodeToString(sum[:]), Data: data}
}

// received holds each blob's data by its hash, for as long as the agent lives.
var received sync.Map

func (b Blob) load(c *host.Call) ([]byte, error) {
	if b.Data != nil {
		return b.Data, nil
	}
	if known, ok := received.Load(b.Hash); ok {
		data, _ := known.([]byte)
		return data, nil
	}
	file, err := c.Peer.Complete().Open(b.Hash)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	if NewBlob(data).Hash != b.Hash {
		return nil, errors.New("its code was damaged on the way")
	}
	received.Store(b.Hash, data)
	return data, nil
}
