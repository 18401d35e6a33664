package nss

import (
	"context"
	"errors"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"
)

// A directory server that is down must not hold up the run for ever.
const userPatience = 30 * time.Second

// User is an entry of passwd.
type User struct {
	Name, UID, GID, Home, Shell string
}

// CurrentUser returns the account that this process runs as.
func CurrentUser() (User, bool) { return UserByID(os.Getuid()) }

// UserByID returns the account that has a number.
func UserByID(uid int) (User, bool) {
	return system.user(strconv.Itoa(uid), func(u User) string { return u.UID }, user.LookupId)
}

// UserByName returns the account that has a name.
func UserByName(name string) (User, bool) {
	return system.user(name, func(u User) string { return u.Name }, user.Lookup)
}

func (s *service) user(key string, keyOf func(User) string, askGo func(string) (*user.User, error)) (User, bool) {
	if filesDecide(s.sources("passwd")) {
		text, _ := os.ReadFile(s.path("passwd"))
		for line := range strings.Lines(string(text)) {
			if found, ok := parseUser(line); ok && keyOf(found) == key {
				return found, true
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), userPatience)
	defer cancel()
	lines, err := s.getent(ctx, "passwd", key)
	if len(lines) > 0 {
		return parseUser(lines[0])
	}
	if !errors.Is(err, errNoGetent) {
		return User{}, false
	}
	// macOS has no getent, and there Go asks the system.
	found, err := askGo(key)
	if err != nil {
		return User{}, false
	}
	return User{Name: found.Username, UID: found.Uid, GID: found.Gid, Home: found.HomeDir}, true
}

func parseUser(line string) (User, bool) {
	fields := strings.Split(strings.TrimSpace(line), ":")
	if len(fields) < 7 || fields[0] == "" || strings.ContainsAny(fields[0][:1], "#+-") {
		return User{}, false
	}
	return User{Name: fields[0], UID: fields[2], GID: fields[3], Home: fields[5], Shell: fields[6]}, true
}
