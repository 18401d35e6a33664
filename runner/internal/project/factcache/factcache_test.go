package factcache

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func open(t *testing.T) *Cache {
	t.Helper()
	cfg := config.Default()
	cfg.CachePlugin, cfg.CacheConnection, cfg.CacheTimeout = "jsonfile", t.TempDir()+"/facts", 60
	cache, err := Open(cfg)
	require.NoError(t, err)
	return cache
}

func TestFactsLastUntilTheyExpireOrAreCleared(t *testing.T) {
	cache := open(t)
	facts := value.NewMap("name", "é", "list", value.NewList(1, 2.5, nil), "day", value.Date{Time: time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)})
	require.NoError(t, cache.Save("../web", facts))
	loaded, err := cache.Load("../web")
	require.NoError(t, err)
	assert.True(t, value.Equal(facts, loaded))

	require.NoError(t, os.Chtimes(cache.path("../web"), time.Time{}, time.Now().Add(-time.Hour)))
	loaded, err = cache.Load("../web")
	require.NoError(t, err)
	assert.Nil(t, loaded)

	require.NoError(t, cache.Clear("../web"))
	assert.NoFileExists(t, cache.path("../web"))
}

func TestAnsiblesTagsAreDropped(t *testing.T) {
	cache := open(t)
	const text = `{"__payload__": "{\"a\": {\"value\": \"{{ x }}\", \"tags\": [{\"__ansible_type\": \"TrustedAsTemplate\"}], \"__ansible_type\": \"_AnsibleTaggedStr\"}}"}`
	require.NoError(t, os.WriteFile(cache.dir+"/s1_web", []byte(text), 0o600))
	facts, err := cache.Load("web")
	require.NoError(t, err)
	assert.Equal(t, "{{ x }}", facts.At("a"))
}

func TestADamagedFileFailsOnce(t *testing.T) {
	cache := open(t)
	require.NoError(t, os.WriteFile(cache.path("web"), []byte("{"), 0o600))
	_, err := cache.Load("web")
	require.ErrorContains(t, err, "corrupt")
	_, err = cache.Load("web")
	require.NoError(t, err)
}

func TestOtherPlugins(t *testing.T) {
	cfg := config.Default()
	cache, err := Open(cfg)
	require.NoError(t, err)
	require.NoError(t, cache.Save("web", value.NewMap()))
	cfg.CachePlugin = "redis"
	_, err = Open(cfg)
	require.ErrorContains(t, err, "redis")
}

func TestAReadOnlyCacheMakesAndRemovesNothing(t *testing.T) {
	cfg := config.Default()
	cfg.CachePlugin, cfg.CacheConnection = "jsonfile", t.TempDir()+"/facts"
	cache, err := OpenReadOnly(cfg)
	require.NoError(t, err)
	require.NoError(t, cache.Save("web", value.NewMap()))
	assert.NoDirExists(t, cfg.CacheConnection)

	cache = open(t).ReadOnly()
	require.NoError(t, os.WriteFile(cache.path("web"), []byte("{"), 0o644))
	_, err = cache.Load("web")
	require.ErrorContains(t, err, "is corrupt")
	require.NoError(t, cache.Clear("web"))
	assert.FileExists(t, cache.path("web"))
}
