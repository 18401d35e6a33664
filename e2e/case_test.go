//go:build linux

package e2e

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// onTheBridge sets up the case in the folder $1 and runs it. With $2, it first takes Ansible off the bridge.
const onTheBridge = `
mkdir -p /etc/ansible && cp "$FLEET_INVENTORY" /etc/ansible/hosts
cp -a "$1/case" /scratch/case && cd /scratch/case
export PATH="$1/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"
for deb in "$1"/debs/*.deb; do
  [ -e "$deb" ] || continue
  for root in / "$FLEET_ROOTS"/*; do dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$root"; done
done
if [ -n "$2" ]; then
  rm -rf /usr/bin/ansible* /usr/lib/python3/dist-packages/ansible
  mount -t tmpfs none /usr/lib/python3/dist-packages/ansible_collections 2>/dev/null
fi
exec bash "$1/run"
`

// ansibleSlowdown stretches a case's timeout for the real Ansible.
const ansibleSlowdown = 5

type testCase struct {
	*txtar.Archive
	path string
}

func readCase(t *testing.T, path string) testCase {
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	return testCase{archive, path}
}

func (c testCase) setting(key, fallback string) string {
	for line := range strings.Lines(string(c.Comment)) {
		if text, ok := strings.CutPrefix(line, key+": "); ok {
			return strings.TrimSpace(text)
		}
	}
	return fallback
}

func (c testCase) file(name, fallback string) string {
	if i := slices.IndexFunc(c.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return string(c.Files[i].Data)
	}
	return fallback
}

func (c testCase) save(t *testing.T, want string) {
	c.Files = slices.DeleteFunc(c.Files, func(f txtar.File) bool { return f.Name == "want" })
	c.Files = append(c.Files, txtar.File{Name: "want", Data: []byte(want)})
	require.NoError(t, os.WriteFile(c.path, txtar.Format(c.Archive), 0o644))
}

// layOut writes the case's script, its files, and links to the commands under test.
func (r *rig) layOut(t *testing.T, c testCase) string {
	dir := publicTempDir(t)
	write := func(name string, data []byte) {
		mode := fs.FileMode(0o644)
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = 0o755
		}
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, data, mode))
	}
	for _, folder := range []string{"case", "bin"} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, folder), 0o755))
	}
	write("run", []byte(c.file("run", "trace play.yml\n")))
	for _, f := range c.Files {
		if f.Name != "run" && f.Name != "want" {
			write(filepath.Join("case", f.Name), f.Data)
		}
	}
	if names := strings.Fields(c.setting("packages", "")); len(names) > 0 {
		debs := filepath.Join(r.project, ".tools", "debs", strings.Join(names, ","))
		require.DirExists(t, debs, "`scripts/install test` downloads it")
		require.NoError(t, os.CopyFS(filepath.Join(dir, "debs"), os.DirFS(debs)))
	}
	link := func(name, target string) { require.NoError(t, os.Symlink(target, filepath.Join(dir, "bin", name))) }
	link("trace", filepath.Join(r.tools, "trace"))
	link("foresight", filepath.Join(r.tools, "foresight"))
	link("mockforge", filepath.Join(r.tools, "mockforge"))
	for _, name := range []string{"ansible", "ansible-playbook", "ansible-inventory", "ansible-vault", "ansible-galaxy", "ansible-config"} {
		link(name, cmp.Or(r.hoist, filepath.Join(r.ansible, name)))
	}
	if r.hoist != "" {
		link("hoist", r.hoist)
	}
	return dir
}

func (r *rig) run(t *testing.T, c testCase) (stdout, stderr string) {
	limit, err := time.ParseDuration(c.setting("timeout", "60") + "s")
	require.NoError(t, err)
	env := []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "USER=root", "LANG=C.UTF-8", "TZ=UTC", "PROJECT=" + r.project}
	dir, hideAnsible := r.layOut(t, c), ""
	args := append(strings.Fields(c.setting("fleet", "")), "--view", dir)
	if r.ansible != "" {
		limit *= ansibleSlowdown
		args, env = append(args, "--view", r.ansible), append(env, "ANSIBLE_PIPELINING=1", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3")
	} else if !strings.Contains(c.setting("needs", ""), "python") {
		args, hideAnsible = append(args, "--no-python"), "yes"
	}

	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(r.tools, "fleet"), append(args, "--", "bash", "-c", onTheBridge, "-", dir, hideAnsible)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.project, env, &out, &errs
	// The script's status means nothing: a case prints the statuses that matter.
	err = cmd.Run()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	require.NoError(t, ctx.Err(), "no end after %s:\n%s%s", limit, &out, &errs)
	return strings.ToValidUTF8(out.String(), "\ufffd"), errs.String()
}
