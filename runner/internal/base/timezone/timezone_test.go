package timezone

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var midsummer = time.Date(2024, 7, 1, 12, 0, 0, 0, time.UTC)

func TestTZIsReadAsTheCLibraryReadsIt(t *testing.T) {
	for setting, want := range map[string]string{
		"": "12:00 UTC", "Asia/Tokyo": "21:00 JST", ":Asia/Tokyo": "21:00 JST", "JST-9": "21:00 JST", "UTC+3": "09:00 UTC",
		"CET-1CEST,M3.5.0,M10.5.0/3": "14:00 CEST", "<+0530>-5:30": "17:30 +0530", "/missing": "12:00 UTC", "?": "12:00 UTC",
	} {
		t.Setenv("TZ", setting)
		assert.Equal(t, want, midsummer.In(Local()).Format("15:04 MST"), setting)
	}
}

func TestALinkThatMovesIsFollowed(t *testing.T) {
	link := filepath.Join(t.TempDir(), "localtime")
	for zone, want := range map[string]string{"Asia/Tokyo": "JST", "Europe/Paris": "CEST", "Missing": "UTC"} {
		require.NoError(t, os.Symlink("/usr/share/zoneinfo/"+zone, link))
		t.Setenv("TZ", link)
		assert.Equal(t, want, midsummer.In(Local()).Format("MST"))
		require.NoError(t, os.Remove(link))
	}
}
