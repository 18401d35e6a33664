//go:build linux

package main

import "fmt"

// growthWorkloads each run at a usual size and at ten times that, so the ratio and the peak show how the cost grows.
var growthWorkloads = []workload{
	atTwoSizes("append", "items", 500, "", "grow-list.yml -e count=%d"),
	atTwoSizes("combine", "items", 500, "", "grow-mapping.yml -e count=%d"),
	atTwoSizes("shared-vars", "hosts", 100, makeSharedVars, "grow-vars.yml -i /scratch/hosts-%d"),
	atTwoSizes("role-graph", "roles", 10, makeRoleGraph, "/scratch/roles-%d.yml"),
	atTwoSizes("find", "files", 10_000, makeEmptyFiles, "grow-find.yml -e count=%d"),
}

// These scripts make the input of size $n.
const (
	makeSharedVars = `echo "n[1:$n]" >/scratch/hosts-$n; seq 2000 | sed 's/.*/k&: {a: &, b: text}/' >/scratch/vars.yml`
	// Each role depends on the two before it.
	makeRoleGraph = `for i in $(seq $n); do
		role=/scratch/roles/r$i; mkdir -p $role/tasks $role/meta
		echo '- debug: {msg: x}' >$role/tasks/main.yml
		[ $i -le 2 ] || echo "dependencies: [r$((i - 1)), r$((i - 2))]" >$role/meta/main.yml
	done
	echo "- {hosts: fleet, gather_facts: false, roles: [r$n]}" >/scratch/roles-$n.yml`
	makeEmptyFiles = `ssh h1 "mkdir -p /srv/$n && cd /srv/$n && seq $n | xargs touch"`
)

func atTwoSizes(name, unit string, usual int, prepare, arguments string) workload {
	w := workload{name: name, fleet: "-n 1"}
	for _, size := range []int{usual, 10 * usual} {
		w.prepare += fmt.Sprintf("n=%d\n%s\n", size, prepare)
		w.contenders = append(w.contenders, byHoist(fmt.Sprint(size, " ", unit), fmt.Sprintf(arguments, size)))
	}
	return w
}
