package conn

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func TestPrecedence(t *testing.T) {
	cfg := config.Default()
	cfg.RemoteUser, cfg.RemotePort = "config", 1
	for _, c := range []struct {
		options  Options
		keywords Keywords
		vars     vars
		want     Endpoint
	}{
		{want: Endpoint{Connection: "ssh", Address: "h", User: "config", Port: 1}},
		{options: Options{User: "flag", Become: true}, want: Endpoint{Connection: "ssh", Address: "h", User: "flag", Port: 1, BecomeUser: "root", PlainSudo: true}},
		{
			Options{User: "flag", Become: true}, Keywords{RemoteUser: "keyword", Port: 2, Become: new(false)}, vars{"user": nil},
			Endpoint{Connection: "ssh", Address: "h", User: "keyword", Port: 2},
		},
		{
			Options{Connection: "local"}, Keywords{RemoteUser: "keyword", Become: new(false), BecomeUser: "keyword"},
			vars{"connection": "smart", "host": "a", "ssh_host": "b", "user": "variable", "port": "3", "become": "yes", "sudo_user": 70},
			Endpoint{Connection: "ssh", Address: "b", User: "variable", Port: 3, BecomeUser: "70", PlainSudo: true},
		},
		{keywords: Keywords{Connection: "ansible.builtin.local"}, want: Endpoint{Connection: "local", Local: true, Address: "h", User: ownUser()}},
	} {
		s, err := NewPool(cfg, c.options).Session("h", c.keywords, c.vars.lookup)
		require.NoError(t, err)
		assert.Equal(t, c.want, s.Endpoint())
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for message, v := range map[string]vars{
		"the connection plugin 'winrm' was not found": {"connection": "winrm"},
		"the become plugin 'doas' was not found":      {"become": true, "become_method": "doas"},
		"ansible_port must be a whole number":         {"port": "ssh"},
		"ansible_become must be true or false":        {"become": "perhaps"},
		"ansible_user must be text":                   {"user": value.NewList()},
		"more than one line":                          {"become": true, "become_pass": "a\nb"},
	} {
		_, err := NewPool(config.Default(), Options{}).Session("h", Keywords{}, v.lookup)
		assert.ErrorContains(t, err, message)
	}
}

func TestPasswordsAreMasked(t *testing.T) {
	var secrets []string
	pool := NewPool(config.Default(), Options{Password: "login", Secret: func(text string) { secrets = append(secrets, text) }})
	for range 2 {
		_, err := pool.Session("h", Keywords{}, vars{"become": true, "become_password": "sudo"}.lookup)
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"login", "sudo"}, secrets)
}
