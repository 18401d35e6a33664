//go:build agents

package boot

import (
	"embed"
	"io/fs"
)

// The build tag keeps a plain `go build` from embedding the stale agents of an earlier `make`.
//
//go:embed agents/*.gz agents/id
var agents embed.FS

func init() { embedded, _ = fs.Sub(agents, "agents") }
