//go:build linux

package acl

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/module/treetest"
)

func TestAgreesWithSetfacl(t *testing.T) {
	for seed := range uint64(10) {
		dir := t.TempDir()
		if err := host.Real().FS.SetXattr(dir, posixacl.Default, posixacl.Encode(nil)); err != nil {
			t.Skip("the temporary folder has no ACLs:", err)
		}
		ours, theirs := dir+"/ours", dir+"/theirs"
		treetest.Generate(t, ours+"/top", seed)
		Program(t, dir, "cp", "-a", ours, theirs)
		random := rand.New(rand.NewPCG(seed, 1))
		for step := range 12 {
			args, flags := randomEdit(random)
			args["path"] = ours + "/top"
			before := treetest.Describe(t, theirs)
			Program(t, theirs, "setfacl", append(flags, "top")...)
			after := treetest.Describe(t, theirs)
			result := Run(t, "acl", args)
			what := fmt.Sprintf("seed %d, step %d: setfacl %v", seed, step, flags)
			require.Equal(t, after, treetest.Describe(t, ours), what)
			require.Equal(t, !reflect.DeepEqual(before, after), result.At("changed"), what)
		}
	}
}

// randomEdit returns one edit as the module's arguments and as setfacl's.
func randomEdit(random *rand.Rand) (Args, []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	entry := pick("", "", "d:") + pick("u:1", "u:4321", "g:2", "g:4321")
	args, flags := Args{"state": "absent", "entry": entry}, []string{"-x", entry}
	if random.IntN(4) > 0 {
		entry = pick(entry, entry, entry, "m:", "o:", "g:", "d:m:", "d:o:") + ":" + pick("r", "rw", "rX", "rwX", "r-x", "-", "5")
		args, flags = Args{"state": "present", "entry": entry}, []string{"-m", entry}
	}
	if random.IntN(3) > 0 {
		args["recursive"] = true
		flags = append(flags, "--recursive")
	}
	switch random.IntN(6) {
	case 0:
		args["recalculate_mask"] = "mask"
		flags = append(flags, "--mask")
	case 1:
		args["recalculate_mask"] = "no_mask"
		flags = append(flags, "--no-mask")
	}
	return args, flags
}
