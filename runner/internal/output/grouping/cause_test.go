package grouping

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func said(host Host, text string) Statement {
	return Statement{Host: host, Time: time.Date(2026, 3, 2, 23, 0, 0, 0, time.UTC), Fields: []Field{{Text: text}}}
}

func TestOnlyWhatIsIncidentalIsMerged(t *testing.T) {
	db, d := Host{"db.example.org", "192.0.2.1"}, Host{"d", "192.0.2.77"}
	const apart = ""
	for _, c := range [][3]string{
		{"db: no route to 192.0.2.1:22", "d: no route to 192.0.2.77:22", "<host>: no route to <address>:22"},
		{"bad db.example.org", "bad d", "bad <host>"},
		{"locked by pid 4121 since 10:15:00", "locked by pid 18002 since 10:15:07", "locked by pid <pid> since <time>"},
		{"process 7 at 2026-03-02T10:15:00.1Z", "process 7 at 2026-03-02T10:15:01.25Z", "process 7 at 2026-03-02T<time>Z"},
		{"Mar 2 10:15:00 db sshd[12]: no", "Mar 2 10:15:03 d sshd[987]: no", "Mar 2 <time> <host> sshd[<pid>]: no"},
		{"refused after 3 ms", "refused after 12 ms", "refused after <duration>"},
		{"/tmp/.hoist-script-1234567/x: no", "/tmp/.hoist-script-7654321/x: no", "/tmp/.hoist-script-<random>/x: no"},
		{"read tcp 192.0.2.9:41000->192.0.2.1:22", "read tcp 192.0.2.9:41002->192.0.2.77:22", "read tcp 192.0.2.9:<port>-><address>:22"},
		{"bad /etc/.hoist-2k1ryyxyu28f5", "bad /etc/.hoist-12345bwiig8ra", "bad /etc/.hoist-<random>"},
		{"no /a/x20260302-181-zhbw1c.lock", "no /a/x20260302-95-1k2j3h.lock", "no /a/x<random>.lock"},
		{"'/bin/false /etc/x20260302-75-wd8rhb' returned 1", "'/bin/false /etc/x20260303-80-191pngo' returned 1", "'/bin/false /etc/x<random>' returned 1"},
		{"no /tmp/puppet-file20260302-75-abcdef", "no /tmp/puppet-file20260302-4194000-9k2j3", "no /tmp/puppet-file<random>"},
		{"It is held by process 412 (apt)", "It is held by process 977 (apt)", "It is held by process <pid> (apt)"},
		{"no /backup/20240101-1200-full", "no /backup/20251130-0300-incr", apart},
		{"no /backup/20260302-41-abc123", "no /backup/20260302-42-def456", apart},
		{"no /backup/db20260302-1200-daily", "no /backup/db20260302-1300-weekly", apart},
		{"no /srv/app20260227-41-abc123", "no /srv/app20260227-42-def456", apart},
		{"no /srv/app20260302-41-abc1234", "no /srv/app20260302-42-def4567", apart},
		{"no /snap/2026-03-02T03:00:00Z", "no /snap/2026-03-02T12:00:00Z", apart},
		{"no tank@auto-03:00:00", "no tank@auto-12:00:00", apart},
		{"failed to process 3 rows", "failed to process 9000 rows", apart},
		{"Timed out after 5.0 seconds", "Timed out after 60.0 seconds", apart},
		{"Timed out after 500 ms", "Timed out after 30000 ms", apart},
		{"0.0.0.0:8080->80/tcp is taken", "0.0.0.0:9090->80/tcp is taken", apart},
		{"no /srv/hoist-backup-20240101", "no /srv/hoist-backup-20251130", apart},
		{"no /tmp/tmp_backups", "no /tmp/tmp_uploads", apart},
		{"db is down", "db is down", "db is down"},
		{"ERROR 1045", "ERROR 2002", apart},
		{"status 404", "status 503", apart},
		{"needs 1.2.3", "needs 1.2.4", apart},
		{"no route to 192.0.2.10", "no route to 192.0.2.11", apart},
		{"no /srv/20260302-101500-abc1234", "no /srv/20260302-111500-def5678", apart},
		{"port 5432", "port 6379", apart},
		{"no commit deadbeef01", "no commit cafebabe02", apart},
		{"items[3]: bad", "items[4]: bad", apart},
		{"no link 00:11:22:33:44:55", "no link 00:11:23:33:44:55", apart},
		{"Timed out after 30 seconds", "Timed out after 60 seconds", apart},
		{"bad db", "bad <host>", apart},
	} {
		causes := Causes([]Statement{said(db, c[0]), said(d, c[1])})
		if c[2] == apart {
			assert.Len(t, causes, 2, c[0])
		} else if assert.Len(t, causes, 1, c[0]) {
			assert.Equal(t, c[2], causes[0].Fields[0].Text)
		}
	}
}

func TestAnExcerptHasTheLineThatDiffers(t *testing.T) {
	var noise string
	for i := range 30 {
		noise += fmt.Sprintln("error: retrying step", i)
	}
	long := strings.Repeat("x", 1000)
	var statements []Statement
	for _, word := range []string{"lock", "disk"} {
		statements = append(statements, Statement{Fields: []Field{{Text: "exit status 1"}, {Stderr, long + word + long + "\n" + noise + long + " failed"}}})
	}
	causes := Causes(statements)
	require.Len(t, causes, 2)
	excerpt := causes[1].Excerpt(2)
	assert.Regexp(t, `^exit status 1: x{200} \[607 more bytes\] x+ failed \.\.\. `+long+"disk"+long+"$", excerpt.Headline)
	assert.Len(t, excerpt.Lines, 2)
	assert.Equal(t, 28, excerpt.Omitted)
}

func TestProgressThatDiffersDoesNotHideTheError(t *testing.T) {
	var statements []Statement
	for host := range 2 {
		var progress string
		for i := range 30 {
			progress += fmt.Sprintf("Get:%d %d kB/s\n", i, 100*host+i)
		}
		statements = append(statements, Statement{Fields: []Field{{Text: "exit status 100"}, {Stderr, "E: no lock\nAborting."}, {Stdout, progress}}})
	}
	assert.Equal(t, "exit status 100: E: no lock ... Get:29 29 kB/s", Causes(statements)[0].Excerpt(0).Headline)
}

func TestAHeadlineHasTheModulesErrorOnce(t *testing.T) {
	const (
		noise   = "Warning: Could not retrieve a fact\n"
		skipped = "\nWarning: /Stage[main]/File[/srv/ok]: Skipping because of failed dependencies"
	)
	for _, c := range []struct{ msg, stderr, want string }{
		{
			"status 1:\nError: Bad (file: manifests/site.pp, line: 9)", noise + "Error: Bad (file: /var/lib/code/manifests/site.pp, line: 9) on node a",
			"status 1: Error: Bad (file: manifests/site.pp, line: 9)",
		},
		{
			"return code: 6\nError: Exec[a]: change failed: no key", "Error: no key\nError: Exec[a]: change failed: no key" + skipped,
			"return code: 6; Error: Exec[a]: change failed: no key",
		},
		{"It timed out.\nKilled", noise + "Killed", "It timed out. Killed"},
	} {
		excerpt := Causes([]Statement{{Fields: []Field{{Text: c.msg}, {Stderr, c.stderr}}}})[0].Excerpt(8)
		assert.Equal(t, c.want, excerpt.Headline)
		require.Len(t, excerpt.Lines, 1, c.msg)
		assert.Contains(t, excerpt.Lines[0].Text, "Warning: ")
	}
}

func TestOneHostCannotCrowdOutAnother(t *testing.T) {
	groups := [][]string{{"a", "b"}, {"a"}, {"b"}, {"c"}}
	NewHostsFirst(groups, func(hosts []string) []string { return hosts })
	assert.Equal(t, [][]string{{"a", "b"}, {"c"}, {"a"}, {"b"}}, groups)
}
