package lock

import (
	"fmt"
	"os/user"
	"strconv"
)

// Holder is a process that is seen to hold a lock.
type Holder struct {
	PID, UID int
	Groups   []int
	Command  string
	// Shared says that it holds a flock as a reader does.
	Shared bool
}

func (h Holder) String() string {
	return fmt.Sprintf("pid %d (user %s, command %s)", h.PID, userName(h.UID), h.Command)
}

func userName(uid int) string {
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return account.Username
	}
	return strconv.Itoa(uid)
}
