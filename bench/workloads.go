//go:build linux

package main

// workload is one job, and the ways of doing it. Each way gets a fresh fleet.
type workload struct {
	name, fleet string
	// prepare runs once on the bridge, reset before each run, and verify after it. None is timed.
	prepare, reset, verify string
	// target is the most that hoist may take, as a multiple of the yardstick. Zero is none.
	target float64
	// slow workloads are timed less often.
	slow bool
	// The first contender is the yardstick.
	contenders []contender
}

// contender is a command. Those that run the same playbook must print the same recap.
type contender struct {
	name, command, playbook string
}

const (
	hoist   = "hoist"
	ansible = "ansible"
	mitogen = "mitogen"
	// notAhead is hoist with read_ahead = false.
	notAhead = "not ahead"
)

var ssh = contender{name: "ssh", command: `tail -n +2 "$FLEET_INVENTORY" | xargs -P 50 -I HOST ssh -n HOST true`}

var rsync = contender{name: "rsync", command: "rsync -a /scratch/tree/ h1:/srv/tree/"}

func byHoist(name, playbook string) contender {
	return contender{name, `"$HOIST" playbook -f 50 -e style=free ` + playbook, playbook}
}

func byAnsible(playbook string) contender {
	return contender{ansible, `"$ANSIBLE"/ansible-playbook -f 50 -e style=free ` + playbook, playbook}
}

func byMitogen(playbook string) contender {
	return contender{mitogen, `ANSIBLE_STRATEGY=mitogen_linear ANSIBLE_STRATEGY_PLUGINS="$MITOGEN"/ansible_mitogen/plugins/strategy ` +
		`"$ANSIBLE"/ansible-playbook -f 50 -e style=mitogen_free ` + playbook, playbook}
}

func byAll(playbook string) []contender {
	return []contender{ssh, byHoist(hoist, playbook), byMitogen(playbook), byAnsible(playbook)}
}

const (
	// 5,000 files of 0.5 to 8 KB, in 100 folders. The ping delivers the agent, as rsync is installed already.
	makeTree = `for d in $(seq 100); do mkdir -p /scratch/tree/$d && head -c 100000 /dev/urandom | base64 |
		awk -v d=$d '{print >("/scratch/tree/" d "/" int(sqrt(NR * 1.4246)))}'; done
		[ "$(find /scratch/tree -type f | wc -l)" = 5000 ] && "$HOIST" adhoc h1 -m ping`
	makeTasks = `for n in 1000 10000; do
		{ echo '- {hosts: fleet, gather_facts: false, tasks: ['
		  seq $n | sed 's|.*|  {name: folder &, file: {path: "/srv/{{ inventory_hostname }}/&", state: directory}, register: made},|'
		  echo '  ]}'; } >/scratch/tasks-$n.yml
	done`
	// 200 tasks of the kinds that real roles use most, in 40 groups of five.
	makeAhead = `{ echo '- {hosts: fleet, gather_facts: false, tasks: ['
		seq 40 | sed 's|.*|{file: {path: /srv/ahead/&, state: directory, mode: "0755"}},\
		{template: {src: "'"$PWD"'/ahead.j2", dest: /srv/ahead/&/app.conf, mode: "0644"}, vars: {port: &}},\
		{copy: {content: "{{ inventory_hostname }} &", dest: /srv/ahead/&/name}, register: named},\
		{lineinfile: {path: /srv/ahead/&/settings, regexp: ^port, line: port &, create: true}},\
		{file: {src: app.conf, dest: /srv/ahead/&/current, state: link}},|'
		echo ']}'; } | tr -d '\t' | sed '1!s/^/  /' >/scratch/ahead.yml`
	undoAhead = `"$HOIST" adhoc fleet -f 50 -m file -a 'path=/srv/ahead state=absent'`
	makeNodes = `echo 'n[0001:2000]' >/scratch/2000; echo 'n[00001:20000]' >/scratch/20000`
)

// The tools deploy the Puppetfile that puppetfile.sh writes, each into /scratch/out.
var deployers = []contender{
	{name: "g10k", command: "g10k -config /scratch/deploy.yaml"},
	{name: hoist, playbook: "puppet-setup", command: `"$HOIST" role puppet-setup localhost -i localhost, -c local ` +
		"-e puppet_repo=file:///scratch/repos/control -e puppet_cache_dir=/scratch/out"},
	{name: "r10k", command: "r10k deploy environment --modules --config /scratch/deploy.yaml"},
}

const (
	makeModules   = "sh puppetfile.sh"
	verifyModules = `[ "$(find /scratch/out/*/ -path '*/production/modules/*' -name 'file*' -type f -size +0 | wc -l)" = 4000 ]`
)

var treeSenders = []contender{rsync, byHoist("synchronize", "tree.yml -e module=synchronize"), byHoist("copy", "tree.yml -e module=copy")}

// These have the default 5 forks.
var readers = []contender{
	{notAhead, `HOIST_READ_AHEAD=false "$HOIST" playbook /scratch/ahead.yml`, "ahead.yml"},
	{hoist, `"$HOIST" playbook /scratch/ahead.yml`, "ahead.yml"},
}

var workloads = append([]workload{
	{name: "converge", fleet: "-n 10", target: 0.7, contenders: byAll("converge.yml")},
	{name: "preview", fleet: "-n 10", prepare: byHoist(hoist, "converge.yml").command, target: 1.5, contenders: []contender{
		byHoist("the run", "converge.yml"), {name: hoist, command: `"$HOIST" preview -f 50 -e style=free converge.yml`},
	}},
	{name: "wan", fleet: "-n 3 -rtt 50", target: 1.6, contenders: byAll("converge.yml")},
	{name: "ahead", fleet: "-n 20 -rtt 50", prepare: makeAhead, target: 0.1, contenders: readers},
	{name: "ahead-new", fleet: "-n 20 -rtt 50", prepare: makeAhead, reset: undoAhead, slow: true, contenders: readers},
	{name: "wide", fleet: "-n 200 -shared-root", target: 0.4, contenders: byAll("wide.yml")},
	{name: "thousand", fleet: "-n 1000 -shared-root", slow: true, contenders: []contender{byHoist(hoist, "wide.yml -f 1000")}},
	{name: "controller", fleet: "-n 1", prepare: makeNodes, contenders: []contender{
		byHoist(hoist, "controller.yml -i /scratch/2000"), byHoist("20,000 hosts", "controller.yml -i /scratch/20000"),
		byAnsible("controller.yml -i /scratch/2000"),
	}},
	{name: "tree-new", fleet: "-n 1", prepare: makeTree, reset: "ssh h1 rm -rf /srv/tree", contenders: treeSenders},
	{name: "tree-same", fleet: "-n 1", prepare: makeTree, contenders: treeSenders},
	{name: "deploy-cold", fleet: "-n 1", prepare: makeModules, reset: "rm -rf /scratch/out", verify: verifyModules, target: 0.8, contenders: deployers},
	{name: "deploy-warm", fleet: "-n 1", prepare: makeModules, verify: verifyModules, target: 0.4, contenders: deployers},
	{name: "loop", fleet: "-n 1", contenders: []contender{
		byHoist("1,000 items", "loop.yml -e count=1000"), byHoist("10,000 items", "loop.yml -e count=10000"),
	}},
	{name: "tasks", fleet: "-n 1", prepare: makeTasks, contenders: []contender{
		byHoist("1,000 tasks", "/scratch/tasks-1000.yml"), byHoist("10,000 tasks", "/scratch/tasks-10000.yml"),
	}},
	{name: "python", fleet: "-n 1", contenders: []contender{byHoist(hoist, "python.yml"), byAnsible("python.yml")}},
	{name: "agent", fleet: "-n 1", contenders: []contender{byHoist(hoist, "agent.yml")}},
	{name: "version", fleet: "-n 1", contenders: []contender{{name: hoist, command: `"$HOIST" --version`}}},
}, growthWorkloads...)
