package grouping

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func said(host Host, text string) Statement {
	return Statement{Host: host, Fields: []Field{{Text: text}}}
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
		{"no /a/x20260302-181-zhbw1c.lock", "no /a/x20260302-95-1k2j3h.lock", "no /a/x20260302-<random>.lock"},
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

func TestOneHostCannotCrowdOutAnother(t *testing.T) {
	groups := [][]string{{"a", "b"}, {"a"}, {"b"}, {"c"}}
	NewHostsFirst(groups, func(hosts []string) []string { return hosts })
	assert.Equal(t, [][]string{{"a", "b"}, {"c"}, {"a"}, {"b"}}, groups)
}
