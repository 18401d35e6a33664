//go:build linux

package fleet

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const bootTimeout = time.Minute

// runBridge builds the fleet and runs the command. When it returns, the kernel ends everything else.
func (p *plan) runBridge() (int, error) {
	syscall.Umask(0o022)
	cwd, err := os.Getwd()
	s := &steps{err: err}
	s.do("keep mounts to the fleet", func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") })
	s.do("bring up loopback", raiseLoopback)
	s.mount("proc", "/proc", 0, "")
	s.mount("tmpfs", "/run", 0, "mode=755,size=16g")
	image := p.makeImage(s)

	servers := p.Hosts
	if p.SharedRoot {
		servers = 1
	}
	s.mkdir(rootsDir)
	for host := 1; host <= servers; host++ {
		// Cases use fixed names there, which this machine's own files could take.
		s.emptyTmp(hostName(host))
		s.overlay(hostName(host), image, filepath.Join(rootsDir, hostName(host)))
		s.do("start "+hostName(host), func() error { return p.startHost(host) })
	}
	if p.RTT > 0 {
		s.do("start the proxy", p.startProxy)
	}
	root := p.makeBridge(s, image, cwd)
	for host := 1; host <= servers; host++ {
		s.do(hostName(host)+" did not start", func() error { return p.awaitHost(host) })
	}
	s.enter(root, "bridge")
	if s.err != nil {
		return 0, s.err
	}
	return p.runCommand(cwd)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func (p *plan) makeBridge(s *steps, image, cwd string) string {
	const root = stateDir + "/bridge"
	s.overlay("bridge", image, root)
	s.write(root+"/root/.ssh/id_ed25519", 0o600, s.read(loginKey))
	s.write(root+"/root/.ssh/id_ed25519.pub", 0o644, s.read(loginKey+".pub"))
	s.write(root+"/root/.ssh/known_hosts", 0o644, "h*,127.* "+s.read(root+hostKey+".pub"))
	s.mkdir(root + "/scratch")

	// A view of the root stops at other filesystems.
	seen := []string{"/"}
	for _, path := range append(p.Views, cwd, os.TempDir()) {
		if top := mountPoint(path); !slices.Contains(seen, top) {
			seen = append(seen, top)
		}
	}
	slices.Sort(seen)
	for i, top := range seen[1:] {
		s.overlay(fmt.Sprint("view", i), top, root+top)
	}

	s.mount("tmpfs", root+"/run", 0, "mode=755")
	s.mkdir(root + rootsDir)
	s.bind(rootsDir, root+rootsDir)
	inventory := []string{"[fleet]"}
	for host := 1; host <= p.Hosts; host++ {
		inventory = append(inventory, hostName(host))
	}
	s.write(root+inventoryFile, 0o644, inventory...)
	return root
}

func mountPoint(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	for ; path != "/"; path = filepath.Dir(path) {
		var info unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, path, 0, 0, &info) == nil && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
			break
		}
	}
	return path
}

func hostLog(host int) string { return filepath.Join(stateDir, hostName(host)+".log") }

func (p *plan) startHost(host int) error {
	log, err := os.Create(hostLog(host))
	if err != nil {
		return err
	}
	next := *p
	next.Host = host
	cmd := next.stage(0)
	cmd.Stdout, cmd.Stderr = log, log
	return errors.Join(cmd.Start(), log.Close())
}

func (p *plan) awaitHost(host int) error {
	for start := time.Now(); time.Since(start) < bootTimeout; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", net.JoinHostPort(address(directNetwork, host), p.sshdPort())); err == nil {
			return conn.Close()
		}
	}
	log, _ := os.ReadFile(hostLog(host))
	return fmt.Errorf("no answer after %s: %s", bootTimeout, log)
}

// runCommand waits for the command as an init must, reaping orphans meanwhile.
func (p *plan) runCommand(cwd string) (int, error) {
	argv := confined(p.Command...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = cwd, os.Stdin, os.Stdout, os.Stderr
	_ = os.Unsetenv("SSH_AUTH_SOCK")
	cmd.Env = append(os.Environ(), "FLEET_INVENTORY="+inventoryFile, "FLEET_ROOTS="+rootsDir, "FLEET_PASSWORD="+password)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		case pid == cmd.Process.Pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case pid == cmd.Process.Pid:
			return status.ExitStatus(), nil
		}
	}
}
