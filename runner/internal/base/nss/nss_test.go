package nss

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/filestamp"
)

const fakeGetent = `#!/bin/sh
case "$1 $2" in
"ahosts box") printf '127.0.0.9 STREAM box\n127.0.0.9 DGRAM\n::1       STREAM\n' ;;
"hosts 127.0.0.9") echo '127.0.0.9       box.test box' ;;
"passwd ann" | "passwd 7000") echo 'ann:*:7000:7000::/net/ann:/bin/zsh' ;;
*) exit 2 ;;
esac
`

// newService has no source that would reach a name server.
func newService(t *testing.T) (s *service, write func(name, text string)) {
	t.Helper()
	s = &service{folder: t.TempDir()}
	s.getentPaths = []string{s.path("missing"), s.path("getent")}
	write = func(name, text string) { require.NoError(t, os.WriteFile(s.path(name), []byte(text), 0o700)) }
	write("getent", fakeGetent)
	write("nsswitch.conf", "hosts: files other # dns\n")
	return s, write
}

func TestHostsAreLookedUpInTheOrderOfTheSources(t *testing.T) {
	s, write := newService(t)
	lookup := func(name string) string {
		found, err := s.lookupHost(t.Context(), name)
		require.NoError(t, err)
		return fmt.Sprint(found)
	}
	assert.Equal(t, "[127.0.0.9 ::1]", lookup("box"))
	write("hosts", "127.0.0.5 Box gone\n")
	assert.Equal(t, "[127.0.0.5]", lookup("BOX"))
	write("hosts", "127.0.0.6 box #gone\n::2 a box\n")
	assert.Equal(t, "[::2 127.0.0.6]", lookup("box"))

	_, err := s.lookupHost(t.Context(), "gone")
	var failure *net.DNSError
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, "Name or service not known", Reason(failure))

	for _, sources := range []string{"other files", "other", "files [SUCCESS=continue] other"} {
		write("nsswitch.conf", "hosts:\t"+sources+"\n")
		assert.Equal(t, "[127.0.0.9 ::1]", lookup("box"), sources)
	}
}

func TestAnAddressHasTheNamesOfItsFirstLine(t *testing.T) {
	s, write := newService(t)
	write("hosts", "::2 a a.example.org # b\n::2 c\n")
	assert.Equal(t, []string{"a", "a.example.org"}, s.lookupAddr(t.Context(), netip.MustParseAddr("::2")))
	assert.Equal(t, []string{"box.test", "box"}, s.lookupAddr(t.Context(), netip.MustParseAddr("127.0.0.9")))
	assert.Nil(t, s.lookupAddr(t.Context(), netip.MustParseAddr("127.0.0.8")))
}

func TestGoIsNotAskedOnceItsFilesHaveChanged(t *testing.T) {
	for _, file := range []string{"hosts", "resolv.conf", "nsswitch.conf"} {
		s, write := newService(t)
		plain := []string{"files", "dns"}
		require.NoError(t, s.goDNS.catchUp(t.Context(), s.stamps()))
		assert.True(t, s.suitsGo(plain))
		write(file, "# changed\n")
		assert.False(t, s.suitsGo(plain), file)
	}
}

func TestUsersComeFromTheFileAndThenFromGetent(t *testing.T) {
	s, write := newService(t)
	home := func(name string) string {
		found, _ := s.user(name, func(u User) string { return u.Name }, nil)
		return found.Home
	}
	assert.Equal(t, "/net/ann", home("ann"))
	assert.Empty(t, home("bob"))
	write("passwd", "broken\nann:x:1:1::/home/ann:/bin/sh\n")
	assert.Equal(t, "/home/ann", home("ann"))
}

func TestDialTriesEachAddress(t *testing.T) {
	s, write := newService(t)
	write("hosts", "127.0.0.2 twice\n127.0.0.1 twice\n")
	usual := system
	system = s
	t.Cleanup(func() { system = usual })
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	conn, err := (&Dialer{}).DialContext(t.Context(), "tcp", "twice:"+port)
	require.NoError(t, err)
	assert.Equal(t, listener.Addr().String(), conn.RemoteAddr().String())
	require.NoError(t, conn.Close())
	_, err = (&Dialer{}).DialContext(t.Context(), "tcp6", "twice:"+port)
	require.ErrorContains(t, err, "lookup twice: Name or service not known")
}

func TestNoiseInTheHostsFileHidesNoLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := rapid.String()
		file := parseHosts(noise.Draw(t, "before")+"\n127.0.0.7\tkept.test\r\n"+noise.Draw(t, "after"), filestamp.Stamp{})
		assert.Contains(t, file.addresses["kept.test"], netip.MustParseAddr("127.0.0.7"))
	})
}
