package boot

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/protocol/wire"
)

// embedded holds OS-ARCH.gz for each platform, and their hash as id. Only `make` fills it.
var embedded fs.FS

// The forms in which an agent travels.
const (
	formPlain = "plain"
	formGzip  = "gzip"
)

// image is an agent's executable as it is sent. Size is its length once unpacked.
type image struct {
	content      io.ReaderAt
	form         string
	length, size int64
}

func (i image) reader() *io.SectionReader { return io.NewSectionReader(i.content, 0, i.length) }

// images keeps each image for all hosts.
var images = struct {
	sync.Mutex
	loaded map[string]image
}{loaded: map[string]image{}}

// imageFor returns the agent for a platform as uname names it, compressed if form allows.
func imageFor(system, machine, form string) (image, error) {
	platform := strings.ToLower(system) + "-" + goArch(machine)
	images.Lock()
	defer images.Unlock()
	found, ok := images.loaded[platform+form]
	if ok {
		return found, nil
	}
	found, err := loadImage(platform, form)
	if err == nil {
		images.loaded[platform+form] = found
	}
	return found, err
}

func goArch(machine string) string {
	switch machine {
	case "x86_64":
		return "amd64"
	case "aarch64":
		return "arm64"
	case "i386", "i686":
		return "386"
	case "armv6l", "armv7l":
		return "arm"
	}
	return machine
}

func loadImage(platform, form string) (image, error) {
	if embedded != nil {
		if packed, err := fs.ReadFile(embedded, platform+".gz"); err == nil {
			return embeddedImage(packed, form)
		}
	}
	if platform == runtime.GOOS+"-"+runtime.GOARCH && wire.SelfIsAgent.Load() {
		return ownImage()
	}
	return image{}, &diag.Error{
		Msg:  "this build of hoist has no agent for " + strings.Replace(platform, "-", "/", 1),
		Hint: "`make build` embeds agents for linux/amd64 and linux/arm64. The raw module needs no agent.",
	}
}

func embeddedImage(packed []byte, form string) (image, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return image{}, fmt.Errorf("the embedded agent is damaged: %w", err)
	}
	size := int64(binary.LittleEndian.Uint32(packed[len(packed)-4:])) // gzip ends with it
	if form == formGzip {
		return image{content: bytes.NewReader(packed), form: formGzip, length: int64(len(packed)), size: size}, nil
	}
	plain := make([]byte, size)
	if _, err := io.ReadFull(unpacker, plain); err != nil {
		return image{}, fmt.Errorf("the embedded agent is damaged: %w", err)
	}
	return image{content: bytes.NewReader(plain), form: formPlain, length: size, size: size}, nil
}

// ownImage stays open, so that an upgrade during the run cannot change what is sent.
var ownImage = sync.OnceValues(func() (image, error) {
	file, err := os.Open(ownExecutable())
	if err != nil {
		return image{}, fmt.Errorf("hoist cannot read its own executable to send it: %w", err)
	}
	size, err := file.Seek(0, io.SeekEnd)
	return image{content: file, form: formPlain, length: size, size: size}, err
})

// ownExecutable is "" unless this program can act as the agent.
func ownExecutable() string {
	path, err := os.Executable()
	if err != nil || !wire.SelfIsAgent.Load() {
		return ""
	}
	return path
}

// buildID names this build's agents in a host's cache.
var buildID = sync.OnceValue(func() string {
	hash := sha256.New()
	if embedded != nil {
		id, _ := fs.ReadFile(embedded, "id") // embed.go does not compile without it
		hash.Write(id)
	} else if own, err := ownImage(); err == nil {
		// The linker puts a hash of the whole executable near its start.
		_, _ = fmt.Fprint(hash, own.size)
		_, _ = io.CopyN(hash, own.reader(), 64<<10)
	}
	return hex.EncodeToString(hash.Sum(nil)[:10])
})
