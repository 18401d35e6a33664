//go:build linux

package fleet

import "golang.org/x/sys/unix"

const (
	loginKey = stateDir + "/key"
	hostKey  = "/etc/ssh/ssh_host_ed25519_key"
)

// makeImage lays what all machines have in common over this machine's root, and returns the layers for their views.
func (p *plan) makeImage(s *steps) string {
	const root = stateDir + "/image"
	common := s.overlay("image", "/", root)

	s.remove(root+"/root/.ssh", root+"/etc/ssh/ssh_host_*")
	// Settings and run records from this machine's own use of hoist or Ansible would show in the results.
	s.remove(root+"/root/.ansible", root+"/root/.ansible.cfg", root+"/root/.local/state/hoist", root+"/root/.cache/hoist")
	s.mkdir(root + "/root/.ssh")
	s.write(root+"/root/.bashrc", 0o644)
	for path, kind := range map[string]string{loginKey: "ed25519", root + hostKey: "ed25519", root + "/etc/ssh/ssh_host_ecdsa_key": "ecdsa"} {
		s.run("ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "fleet", "-f", path)
	}
	s.write(root+"/etc/ssh/authorized_keys", 0o644, s.read(loginKey+".pub"))
	s.write(root+"/etc/ssh/sshd_config", 0o644,
		"AuthorizedKeysFile /etc/ssh/authorized_keys .ssh/authorized_keys", "UsePAM no",
		"PermitRootLogin prohibit-password", "PasswordAuthentication yes", "KbdInteractiveAuthentication no",
		"MaxStartups 2000", "Subsystem sftp internal-sftp", "AcceptEnv LANG LC_*")

	s.write(root+"/etc/resolv.conf", 0o644)
	s.write(root+"/etc/hosts", 0o644, p.hostsFile()...)
	// On some hypervisors, Facter asks a cloud's metadata address for these.
	for _, dir := range []string{"/etc/facter", "/etc/puppetlabs/facter"} {
		s.write(root+dir+"/facter.conf", 0o644, `facts : { blocklist : [ "EC2", "az_metadata", "gce", "cloud" ] }`)
	}

	for _, user := range [][2]string{{"deploy", "*"}, {"ops", s.run("openssl", "passwd", "-6", password)}} {
		s.run("/usr/sbin/useradd", "--prefix", root, "--create-home", "--shell", "/bin/sh", "--password", user[1], user[0])
	}
	s.write(root+"/etc/sudoers.d/fleet", 0o440, "deploy ALL=(ALL:ALL) NOPASSWD: ALL", "ops ALL=(ALL:ALL) ALL")

	s.do("finish the image", func() error { return unix.Unmount(root, 0) })
	return common + ":/"
}

func (p *plan) hostsFile() []string {
	network := directNetwork
	if p.RTT > 0 {
		network = delayedNetwork
	}
	lines := []string{"127.0.0.1 localhost bridge"}
	for host := 1; host <= p.Hosts; host++ {
		lines = append(lines, address(network, host)+" "+hostName(host)+".fleet.test "+hostName(host))
	}
	return lines
}
