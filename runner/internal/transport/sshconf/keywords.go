package sshconf

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// honoured are the keywords that Settings holds.
const honoured = keywordFile + ` addressfamily batchmode bindaddress certificatefile challengeresponseauthentication ciphers
	connectionattempts connecttimeout controlmaster controlpath controlpersist
	forwardagent globalknownhostsfile gssapiauthentication hashknownhosts
	hostbasedauthentication hostkeyalgorithms hostkeyalias hostname identitiesonly identityagent identityfile
	kbdinteractiveauthentication kexalgorithms macs nohostauthenticationforlocalhost passwordauthentication port
	preferredauthentications proxycommand proxyjump pubkeyauthentication sendenv setenv stricthostkeychecking user
	userknownhostsfile`

// immaterial keywords tune the ssh program, or what hoist has its own way of doing.
const immaterial = `addkeystoagent casignaturealgorithms checkhostip compression escapechar
	exitonforwardfailure fingerprinthash forwardx11timeout forwardx11trusted gssapikexalgorithms gssapikeyexchange
	gssapitrustdns ignoreunknown ipqos loglevel numberofpasswordprompts protocol pubkeyacceptedalgorithms
	pubkeyacceptedkeytypes rekeylimit requesttty requiredrsasize serveralivecountmax serveraliveinterval tcpkeepalive
	updatehostkeys usekeychain useroaming visualhostkey xauthlocation`

// foreign keywords, when they are on, need the system's ssh to carry the connection.
const foreign = `bindinterface dynamicforward forwardx11 gssapidelegatecredentials knownhostscommand localforward
	permitlocalcommand pkcs11provider proxyusefdpass remoteforward revokedhostkeys tunnel verifyhostkeydns`

var known = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for keyword := range strings.FieldsSeq(honoured + " " + immaterial + " " + foreign) {
		set[keyword] = true
	}
	return set
})

// unfamiliar returns a keyword that only OpenSSH can interpret, or judge to be a mistake.
func (o options) unfamiliar() string {
	for _, keyword := range slices.Sorted(maps.Keys(o)) {
		if !known()[keyword] || o.word(keyword) == "" {
			return keyword
		}
	}
	return ""
}

// foreignKeyword returns a keyword that is on, and that only the system's ssh can honour.
func (o options) foreignKeyword() string {
	for keyword := range strings.FieldsSeq(foreign) {
		if o.on(keyword, false) && (keyword != "forwardx11" || os.Getenv("DISPLAY") != "") {
			return keyword
		}
	}
	return ""
}
