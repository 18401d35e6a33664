// Package sshlink connects to hosts over SSH as OpenSSH would, and has the system's ssh do what Go cannot.
package sshlink

import (
	"fmt"
	"strconv"
	"time"

	"hoist/runner/internal/base/shell"
)

// Target is a host as Ansible's settings describe it. Zero fields are left to ssh's configuration.
type Target struct {
	Host, User string
	Port       int
	Password   string
	// KeyFile is a path; Key is a private key's text. Passphrase opens either.
	KeyFile, Key, Passphrase string
	PKCS11                   string
	// AnyHostKey is host_key_checking turned off.
	AnyHostKey bool
	// Program is the system's ssh. Any but "ssh" is a wrapper, and always carries the connection.
	Program                     string
	Args, CommonArgs, ExtraArgs string
	Timeout                     time.Duration
	// Retries are further attempts to connect, whatever went wrong.
	Retries int
}

// args returns ssh's arguments. The first value of an option wins, so their order is the settings' precedence.
func (t Target) args() ([]string, error) {
	args, err := splitArgs(nil, "ssh_args", t.Args)
	if err != nil {
		return nil, err
	}
	option := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	option(t.AnyHostKey, "-o", "StrictHostKeyChecking=no")
	option(t.Port != 0, "-o", "Port="+strconv.Itoa(t.Port))
	option(t.Key != "", "-o", "IdentitiesOnly=yes")
	option(t.KeyFile != "" && t.Key == "", "-o", "IdentityFile="+quote(t.KeyFile))
	option(t.PKCS11 != "", "-o", "PKCS11Provider="+quote(t.PKCS11))
	option(t.Password == "" || t.PKCS11 != "", "-o", "KbdInteractiveAuthentication=no", "-o", "PasswordAuthentication=no")
	option(t.Password == "", "-o", "PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey")
	option(t.User != "", "-o", "User="+quote(t.User))
	option(t.Timeout > 0, "-o", "ConnectTimeout="+strconv.Itoa(int(t.Timeout.Seconds())))
	args, err = splitArgs(args, "ssh_common_args", t.CommonArgs)
	if err != nil {
		return nil, err
	}
	return splitArgs(args, "ssh_extra_args", t.ExtraArgs)
}

// quote uses double quotes, the only kind that every version of OpenSSH reads.
func quote(text string) string {
	if shell.Quote(text) == text {
		return text
	}
	return `"` + text + `"`
}

func splitArgs(args []string, setting, text string) ([]string, error) {
	words, err := shell.Split(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", setting, err)
	}
	for _, word := range words {
		if word != "" {
			args = append(args, word)
		}
	}
	return args, nil
}
