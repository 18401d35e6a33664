package services

import "fmt"

// verbFor returns what brings a service to a state, or "" if it is there.
func verbFor(state string, running bool) string {
	switch {
	case state == "stopped":
		return either(running, "stop", "")
	case !running:
		return "start"
	}
	return map[string]string{"restarted": "restart", "reloaded": "reload"}[state]
}

func finalState(state string) string { return either(state == "stopped", "stopped", "started") }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func notFound(name string) error {
	return fmt.Errorf("Could not find the requested service %s: host", name)
}
