package acl

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
	. "hoist/runner/internal/module/moduletest"
)

func TestEntries(t *testing.T) {
	root := Tree(t, map[string]string{"d/f": ""})
	if err := host.Real().FS.SetXattr(root, posixacl.Default, posixacl.Encode(nil)); err != nil {
		t.Skip("the temporary folder has no ACLs:", err)
	}
	for _, step := range []struct {
		args Args
		want string
	}{
		{
			Args{"path": root + "/d", "entry": "u:54321:rwX", "recursive": true, "state": "present"},
			"['user::rwx', 'user:54321:rwx', 'group::r-x', 'mask::rwx', 'other::r-x', '', 'user::rw-', 'user:54321:rw-', 'group::r--', 'mask::rw-', 'other::r--']",
		},
		{
			Args{"path": root + "/d/f", "etype": "mask", "permissions": "r", "state": "present"},
			`['user::rw-', 'user:54321:rw-\t#effective:r--', 'group::r--', 'mask::r--', 'other::r--']`,
		},
		{
			Args{"path": root + "/d/f", "etype": "user", "entity": "54321", "state": "absent"},
			"['user::rw-', 'group::r--', 'mask::r--', 'other::r--']",
		},
		{
			Args{"path": root + "/d", "entry": "default:group:54321:6", "state": "present"},
			"['user::rwx', 'group::r-x', 'group:54321:rw-', 'mask::rwx', 'other::r-x']",
		},
	} {
		assert.Equal(t, step.want, value.Repr(Converges(t, root, "acl", step.args).At("acl")))
	}
	Fails(t, "acl", Args{"path": root + "/d/f", "entry": "d:u:0:r", "state": "present"}, "only directories")
	Fails(t, "acl", Args{"path": root, "entry": "u:0:rq", "state": "present"}, "permissions must be")
}
