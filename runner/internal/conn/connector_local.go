package conn

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"sync"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/conn/link"
)

// localConnector reaches the controller itself.
type localConnector struct{}

// ownUser names the account that started the run, for as long as it lasts.
var ownUser = sync.OnceValue(func() string {
	account, _ := nss.CurrentUser()
	return cmp.Or(account.Name, os.Getenv("USER"), strconv.Itoa(os.Getuid()))
})

func resolveLocal(s *settings) destination {
	start, err := findWorkFolder(s.keywords.Dir)
	s.fail(err)
	return destination{
		connector: localConnector{},
		endpoint:  Endpoint{Local: true, Address: s.host, User: ownUser()},
		start:     start,
	}
}

func (localConnector) connect(context.Context, *connection) (link.Link, error) {
	return link.Exec{}, nil
}
