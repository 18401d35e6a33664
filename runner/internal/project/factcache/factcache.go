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
}

// Open returns the cache that fact_caching asks for, which is nil for `memory`.
func Open(cfg *config.Config) (*Cache, error) {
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
	if err := os.MkdirAll(cfg.CacheConnection, 0o777); err != nil {
		return nil, fmt.Errorf("the fact cache's folder cannot be made: %w", err)
	}
	return &Cache{dir: cfg.CacheConnection, prefix: cfg.CachePrefix, lifetime: time.Duration(cfg.CacheTimeout) * time.Second}, nil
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
	if !ok || payload == nil {
		return nil, errors.Join(fmt.Errorf("the cache file %s was corrupt and is removed: run the command again", path), os.Remove(path))
	}
	return facts, nil
}

// Save replaces a host's facts.
func (c *Cache) Save(host string, facts *value.Map) error {
	if c == nil {
		return nil
	}
	options := value.JSONOptions{ASCII: true}
	text := value.JSON(value.NewMap(payloadKey, value.JSON(encode(facts), options)), options)
	if err := atomicfile.Write(c.path(host), []byte(text), 0o644); err != nil {
		return fmt.Errorf("the fact cache cannot be written: %w", err)
	}
	return nil
}

// Clear forgets a host's facts.
func (c *Cache) Clear(host string) error {
	if c == nil {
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
