package system

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

// firewallRule is what a rule matches and does. Most values are negated by a leading !.
type firewallRule struct {
	Protocol         string   `arg:"protocol" doc:"The protocol, by name or number."`
	Source           string   `arg:"source" doc:"The source address or network."`
	Destination      string   `arg:"destination" doc:"The destination address or network."`
	SourceRange      string   `arg:"src_range" doc:"A range of source addresses."`
	DestinationRange string   `arg:"dst_range" doc:"A range of destination addresses."`
	SourcePort       string   `arg:"source_port" doc:"The source port, or FIRST:LAST."`
	DestinationPort  string   `arg:"destination_port" doc:"The destination port, or FIRST:LAST."`
	DestinationPorts []string `arg:"destination_ports" null:"checked" doc:"Several destination ports or ranges."`
	InInterface      string   `arg:"in_interface" doc:"The interface that the packet came by."`
	OutInterface     string   `arg:"out_interface" doc:"The interface that it leaves by."`
	Match            []string `arg:"match" null:"checked" doc:"Match extensions to load."`
	States           []string `arg:"ctstate" null:"checked" doc:"The connection states to match."`
	TCPFlags         tcpFlags `arg:"tcp_flags" doc:"A mapping of flags, those to look at, and flags_set, those of them that must be set."`
	Syn              string   `arg:"syn" default:"ignore" choices:"ignore,match,negate" doc:"Match the packets that open a TCP connection, or the others."`
	Fragment         string   `arg:"fragment" doc:"Match the later fragments of a packet; with !, all else."`
	ICMPType         string   `arg:"icmp_type" doc:"The ICMP type."`
	MatchSet         string   `arg:"match_set" doc:"The ipset to match."`
	MatchSetFlags    string   `arg:"match_set_flags" null:"refused" doc:"What to look up in it: src or dst, or two of those with a comma."`
	Limit            string   `arg:"limit" doc:"The highest average rate that matches, such as 5/minute."`
	LimitBurst       string   `arg:"limit_burst" doc:"How many packets match before limit applies."`
	UIDOwner         string   `arg:"uid_owner" doc:"The user that sent the packet."`
	GIDOwner         string   `arg:"gid_owner" doc:"The group that sent it."`

	Jump          string `arg:"jump" doc:"The target or chain that a matching packet goes to."`
	Goto          string `arg:"goto" doc:"A chain to go to, without coming back."`
	RejectWith    string `arg:"reject_with" doc:"The error to send. It implies jump=REJECT."`
	LogPrefix     string `arg:"log_prefix" doc:"The text before each log line. It implies jump=LOG."`
	LogLevel      string `arg:"log_level" choices:"0,1,2,3,4,5,6,7,emerg,alert,crit,error,warning,notice,info,debug" doc:"The level to log at. It implies jump=LOG."`
	Gateway       string `arg:"gateway" doc:"Where jump=TEE sends its copy."`
	ToSource      string `arg:"to_source" doc:"The new source, for SNAT."`
	ToDestination string `arg:"to_destination" doc:"The new destination, for DNAT."`
	ToPorts       string `arg:"to_ports" doc:"The new port, for REDIRECT or MASQUERADE."`
	DSCPMark      string `arg:"set_dscp_mark" doc:"The DSCP value to set. It implies jump=DSCP."`
	DSCPClass     string `arg:"set_dscp_mark_class" doc:"The DSCP class to set. It implies jump=DSCP."`
	SetCounters   string `arg:"set_counters" doc:"The packet and byte counts that a new rule starts with."`
	Comment       string `arg:"comment" doc:"A comment on the rule."`
}

type tcpFlags struct {
	Flags []string `arg:"flags" doc:"The flags to look at."`
	Set   []string `arg:"flags_set" doc:"Those of them that must be set."`
}

// ruleWords builds a rule. iptables tells rules apart by the order of their extensions, so the order here is
// Ansible's: a rule that either tool added is found by the other.
type ruleWords struct {
	words  machine.Argv
	loaded []string
}

func (w *ruleWords) add(flag, text string) {
	text, negated := strings.CutPrefix(text, "!")
	w.words = w.words.If(negated, "!").Option(flag, strings.TrimSpace(text))
}

// extend adds the options of an extension, given as pairs of a flag and its value, and loads it if the task has not.
func (w *ruleWords) extend(extension string, pairs ...string) {
	needed := !slices.Contains(w.loaded, extension)
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			w.words, needed = w.words.If(needed, "-m", extension), false
			w.add(pair[0], pair[1])
		}
	}
}

func (r *firewallRule) target() string {
	switch {
	case r.Jump != "":
		return r.Jump
	case r.LogPrefix+r.LogLevel != "":
		return "LOG"
	case r.RejectWith != "":
		return "REJECT"
	case r.DSCPMark+r.DSCPClass != "":
		return "DSCP"
	}
	return ""
}

func (r *firewallRule) words(ipv6 bool) machine.Argv {
	w := &ruleWords{}
	w.add("-p", r.Protocol)
	w.add("-s", r.Source)
	w.add("-d", r.Destination)
	for _, extension := range r.Match {
		w.add("-m", extension)
	}
	w.words = w.words.If(len(r.TCPFlags.Flags) > 0, "--tcp-flags", strings.Join(r.TCPFlags.Flags, ","), cmp.Or(strings.Join(r.TCPFlags.Set, ","), "NONE")).
		Option("-j", r.target()).If(strings.EqualFold(r.Jump, "TEE"), "--gateway", r.Gateway).
		Option("--log-prefix", r.LogPrefix).Option("--log-level", r.LogLevel).Option("--to-destination", r.ToDestination)
	w.extend("multiport", "--dports", strings.Join(r.DestinationPorts, ","))
	w.words = w.words.Option("--to-source", r.ToSource).Option("-g", r.Goto)
	w.add("-i", r.InInterface)
	w.add("-o", r.OutInterface)
	w.words = w.words.If(strings.HasPrefix(r.Fragment, "!"), "!").If(r.Fragment != "", "-f")
	w.add("--source-port", r.SourcePort)
	w.add("--destination-port", r.DestinationPort)
	w.words = w.words.Option("--to-ports", r.ToPorts).Option("--set-dscp", r.DSCPMark).Option("--set-dscp-class", r.DSCPClass).
		If(r.Syn == "negate", "!").If(r.Syn != "ignore", "--syn")
	r.addExtensions(w)
	w.words = w.words.Option("--reject-with", r.RejectWith)
	w.add(map[bool]string{false: "--icmp-type", true: "--icmpv6-type"}[ipv6], r.ICMPType)
	return w.words.If(r.Comment != "", "-m", "comment", "--comment", r.Comment)
}

func (r *firewallRule) addExtensions(w *ruleWords) {
	w.loaded = r.Match
	if states := strings.Join(r.States, ","); slices.Contains(r.Match, "state") && !slices.Contains(r.Match, "conntrack") {
		w.add("--state", states)
	} else {
		w.extend("conntrack", "--ctstate", states)
	}
	w.extend("iprange", "--src-range", r.SourceRange, "--dst-range", r.DestinationRange)
	w.extend("set", "--match-set", r.MatchSet)
	w.words, w.loaded = w.words.If(r.MatchSet != "", r.MatchSetFlags), nil
	w.extend("limit", "--limit", r.Limit, "--limit-burst", r.LimitBurst)
	w.extend("owner", "--uid-owner", r.UIDOwner)
	w.extend("owner", "--gid-owner", r.GIDOwner)
}
