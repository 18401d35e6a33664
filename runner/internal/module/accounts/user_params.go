package accounts

import (
	"errors"
	"math"
	"strings"

	"hoist/runner/internal/module/machine"
)

type userParams struct {
	Name       string   `arg:"name,required" alias:"user" doc:"The login name."`
	State      string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether the account should exist."`
	UID        *int     `arg:"uid" doc:"The user's number."`
	NonUnique  bool     `arg:"non_unique" default:"false" doc:"Allow a uid that another user has."`
	UIDMin     *int     `arg:"uid_min" doc:"The lowest number that a new user may be given."`
	UIDMax     *int     `arg:"uid_max" doc:"The highest number that a new user may be given."`
	System     bool     `arg:"system" default:"false" doc:"Number a new user from the system range."`
	Group      *string  `arg:"group" doc:"The primary group, by name or number."`
	Groups     []string `arg:"groups" doc:"The other groups. An empty list leaves them all."`
	Append     bool     `arg:"append" default:"false" doc:"Keep the memberships that groups does not list."`
	Comment    *string  `arg:"comment" doc:"The full name or description (GECOS)."`
	Shell      *string  `arg:"shell,path" doc:"The login shell."`
	Home       *string  `arg:"home,path" doc:"The home folder."`
	CreateHome bool     `arg:"create_home" alias:"createhome" default:"true" doc:"Make the home folder if it is missing."`
	MoveHome   bool     `arg:"move_home" default:"false" doc:"When home changes, move the old folder there."`
	Skeleton   string   `arg:"skeleton" doc:"The folder that a new home is copied from."`
	Umask      string   `arg:"umask" doc:"The umask under which a new user's home is made."`
	SEUser     string   `arg:"seuser" doc:"The SELinux user of a new account."`
	Force      bool     `arg:"force" default:"false" doc:"Remove a user who is logged in; replace an existing SSH key."`
	Remove     bool     `arg:"remove" default:"false" doc:"Delete the home and the mail spool with the account."`
	Local      bool     `arg:"local" null:"unset" doc:"Look only at /etc/passwd, and change it with libuser's programs."`

	Password       *string  `arg:"password,secret" doc:"The password's hash, as /etc/shadow holds it."`
	UpdatePassword string   `arg:"update_password" default:"always" choices:"always,on_create" doc:"Whether password applies to an account that exists."`
	PasswordLock   *bool    `arg:"password_lock" doc:"Lock or unlock the password. Keys still work."`
	Expires        *float64 `arg:"expires" doc:"When the account ends, in seconds since 1970. A negative number is never."`
	ExpireMin      *int     `arg:"password_expire_min" doc:"Days before the password may be changed again."`
	ExpireMax      *int     `arg:"password_expire_max" doc:"Days for which a password is good."`
	ExpireWarn     *int     `arg:"password_expire_warn" doc:"Days of warning before the password expires."`
	Inactive       *int     `arg:"password_expire_account_disable" doc:"Days from the password's expiry until the account is disabled."`

	GenerateKey   bool    `arg:"generate_ssh_key" null:"unset" doc:"Make an SSH key for the user, if there is none."`
	KeyType       string  `arg:"ssh_key_type" default:"rsa" doc:"The key's algorithm."`
	KeyBits       int     `arg:"ssh_key_bits" null:"checked" doc:"The key's size. ssh-keygen chooses by default."`
	KeyFile       string  `arg:"ssh_key_file,path" doc:"The private key's path, from the home folder. By default .ssh/id_TYPE."`
	KeyComment    *string `arg:"ssh_key_comment" null:"checked" doc:"The key's comment. By default 'ansible-generated on HOST'."`
	KeyPassphrase string  `arg:"ssh_key_passphrase,secret" doc:"The passphrase that protects the key."`

	Hidden        bool   `arg:"hidden" null:"unset" doc:"For macOS. It has no effect on Linux."`
	LoginClass    string `arg:"login_class" doc:"For the BSDs. It has no effect on Linux."`
	Profile       string `arg:"profile" doc:"For Solaris. It has no effect on Linux."`
	Authorization string `arg:"authorization" doc:"For Solaris. It has no effect on Linux."`
	Role          string `arg:"role" doc:"For Solaris. It has no effect on Linux."`
}

const (
	secondsPerDay = 24 * 60 * 60
	never         = -1
)

func (p *userParams) validate() error {
	switch {
	case p.Local && p.Umask != "":
		return notWithLocal("umask")
	case p.Local && p.UIDMin != nil:
		return notWithLocal("uid_min")
	case p.Local && p.UIDMax != nil:
		return notWithLocal("uid_max")
	case p.Expires != nil && (math.IsNaN(*p.Expires) || *p.Expires > 1<<37):
		return errors.New("'expires' is not a time in seconds since 1970")
	case strings.ContainsAny(p.KeyPassphrase, "\r\n"):
		return errors.New("'ssh_key_passphrase' must be one line")
	}
	// These become fields of a database, where either character would start another field or account.
	for parameter, text := range map[string]*string{"name": &p.Name, "password": p.Password, "comment": p.Comment, "home": p.Home, "shell": p.Shell} {
		if text != nil && strings.ContainsAny(*text, ":\n") {
			return errors.New("'" + parameter + "' may not hold a colon or a newline")
		}
	}
	return machine.CheckName("name", p.Name)
}

// lastDay is expires as shadow holds it.
func (p *userParams) lastDay() *int {
	switch {
	case p.Expires == nil:
		return nil
	case *p.Expires < 0:
		return new(never)
	}
	return new(int(*p.Expires) / secondsPerDay)
}

// looksHashed reports whether a password is in crypt's format, or one of the marks for "no password".
func looksHashed(password string) bool {
	if strings.Trim(password, "*!") == "" {
		return true
	}
	parts := strings.Split(strings.TrimLeft(password, "!"), "$")
	if len(parts) < 3 || parts[0] != "" {
		return false
	}
	digest := parts[len(parts)-1]
	length, known := map[string]int{"1": 22, "5": 43, "6": 86, "y": 43}[parts[1]]
	return (!known || len(digest) == length) &&
		strings.Trim(digest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./=") == ""
}
