package htmlreport_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/htmlreport"
	"hoist/runner/internal/output/mask"
	"hoist/runner/internal/output/previewreport"
)

func TestAPreviewsPageIsEscapedAndPrivate(t *testing.T) {
	const markup = `"><script>alert(1)</script>`
	task := &event.Task{Name: markup, Handler: true}
	collector := previewreport.NewCollector(3)
	collector.Emit(&event.PlayStart{Name: markup, Number: 1})
	collector.Emit(mask.NoLog(&event.Result{
		Host: markup, Task: task, Changed: true, Data: value.NewMap("msg", markup),
		Diffs:     []*value.Map{value.NewMap("before", "", "after", markup+"\n\n")},
		Resources: []event.Resource{{Name: markup, Status: event.ResourcePending, Diff: markup, Cause: markup}},
		Foresight: &event.Foresight{
			Certainty: event.Unknown, Ran: true, Cause: &event.Cause{Task: task, Host: markup, Reason: markup},
			Changes: []event.Change{{Action: event.Add, Kind: "file", Name: markup}},
		},
	}))
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	require.NoError(t, htmlreport.SavePreview(path, collector.Report(markup)))

	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<script")
	assert.Contains(t, string(page), "add file &#34;&gt;&lt;script&gt;")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestADestinationIsARegularFile(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	_, err = htmlreport.Destination(dir)
	require.ErrorContains(t, err, "not a regular file")
	_, err = htmlreport.Destination(filepath.Join(dir, "absent", "page.html"))
	require.ErrorIs(t, err, os.ErrNotExist)

	page, link := filepath.Join(dir, "page.html"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(page, nil, 0o600))
	require.NoError(t, os.Symlink(page, link))
	found, err := htmlreport.Destination(link)
	require.NoError(t, err)
	assert.Equal(t, page, found)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 2)
}
