// Package factcache keeps hosts' facts between runs, in the files that Ansible's jsonfile cache reads and writes.
package factcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

const (
	// schemaPrefix and payloadKey mark the format of ansible-core 2.19 and later.
	schemaPrefix = "s1_"
	payloadKey   = "__payload__"
)

// Cache is a folder with a file for each host. A nil Cache keeps nothing. It is safe for concurrent use.
type Cache struct {
	dir, prefix string
	lifetime    time.Duration
	readOnly    bool
}

// Open returns the cache that fact_caching asks for, which is nil for `memory`.
func Open(cfg *config.Config) (*Cache, error) {
	c, err := OpenReadOnly(cfg)
	if c == nil {
		return nil, err
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return nil, fmt.Errorf("the fact cache's folder cannot be made: %w", err)
	}
	c.readOnly = false
	return c, nil
}

// OpenReadOnly is Open for a cache that makes, writes and removes nothing.
func OpenReadOnly(cfg *config.Config) (*Cache, error) {
	switch strings.TrimPrefix(cfg.CachePlugin, "ansible.builtin.") {
	case "memory", "":
		return nil, nil
	case "jsonfile":
	default:
		return nil, diag.Errorf(diag.Pos{}, "hoist cannot honour fact_caching = %s", cfg.CachePlugin).WithHint("Use jsonfile or memory.")
	}
	if cfg.CacheConnection == "" {
		return nil, errors.New("the jsonfile fact cache needs fact_caching_connection to name its folder")
	}
	lifetime := time.Duration(cfg.CacheTimeout) * time.Second
	return &Cache{dir: cfg.CacheConnection, prefix: cfg.CachePrefix, lifetime: lifetime, readOnly: true}, nil
}

// ReadOnly returns the same cache as OpenReadOnly would.
func (c *Cache) ReadOnly() *Cache {
	view := *c
	view.readOnly = true
	return &view
}

// path keeps a host whose name has slashes inside the folder.
func (c *Cache) path(host string) string {
	return filepath.Join(c.dir, c.prefix+schemaPrefix+strings.ReplaceAll(host, "/", "%2F"))
}

// Load returns a host's facts as plain data, or nil if there are none or they have expired.
// A damaged file is an error, and is removed so that the next run gathers the facts again.
func (c *Cache) Load(host string) (*value.Map, error) {
	if c == nil {
		return nil, nil
	}
	path := c.path(host)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.lifetime != 0 && time.Since(info.ModTime()) > c.lifetime {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("the fact cache cannot be read: %w", err)
	}
	text, _ := parseObject(string(data)).At(payloadKey).(string)
	payload := parseObject(text)
	facts, ok := decode(payload).(*value.Map)
	switch {
	case ok && payload != nil:
		return facts, nil
	case c.readOnly:
		return nil, fmt.Errorf("the cache file %s is corrupt: remove it, or use --flush-cache", path)
	}
	return nil, errors.Join(fmt.Errorf("the cache file %s was corrupt and is removed: run the command again", path), os.Remove(path))
}

// Save replaces a host's facts.
func (c *Cache) Save(host string, facts *value.Map) error {
	if c == nil || c.readOnly {
		return nil
	}
	options := value.JSONOptions{ASCII: true}
	text := value.JSON(value.NewMap(payloadKey, value.JSON(encode(facts), options)), options)
	if err := atomicfile.WriteUnsynced(c.path(host), []byte(text), 0o644); err != nil {
		return fmt.Errorf("the fact cache cannot be written: %w", err)
	}
	return nil
}

// Clear forgets a host's facts.
func (c *Cache) Clear(host string) error {
	if c == nil || c.readOnly {
		return nil
	}
	if err := os.Remove(c.path(host)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the fact cache cannot be cleared: %w", err)
	}
	return nil
}

// parseObject returns nil for text that is not a JSON object.
func parseObject(text string) *value.Map {
	parsed, _ := value.ParseJSON(text)
	object, _ := parsed.(*value.Map)
	return object
}
