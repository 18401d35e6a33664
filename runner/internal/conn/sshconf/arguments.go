package sshconf

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/shell"
)

// flagKeywords gives the keyword for each of ssh's flags that takes a value. -F has none, so it is given one.
var flagKeywords = map[byte]string{
	'B': "BindInterface", 'b': "BindAddress", 'c': "Ciphers", 'D': "DynamicForward", 'E': "LogLevel", 'e': "EscapeChar",
	'F': keywordFile, 'I': "PKCS11Provider", 'i': "IdentityFile", 'J': "ProxyJump", 'L': "LocalForward", 'l': "User",
	'm': "MACs", 'o': "", 'P': "Tag", 'p': "Port", 'R': "RemoteForward", 'S': "ControlPath", 'w': "Tunnel",
}

const keywordFile = "-f"

var switches = map[byte][]string{
	'4': {"AddressFamily inet"}, '6': {"AddressFamily inet6"}, 'A': {"ForwardAgent yes"}, 'a': {"ForwardAgent no"},
	'K': {"GSSAPIAuthentication yes", "GSSAPIDelegateCredentials yes"}, 'k': {"GSSAPIDelegateCredentials no"},
	'X': {"ForwardX11 yes"}, 'Y': {"ForwardX11 yes"}, 'x': {"ForwardX11 no"},
}

const (
	// harmlessSwitches change only how the ssh program itself behaves.
	harmlessSwitches = "2CgMqTtvy"
	// yieldingFlags leave an earlier value as it is. Any other flag replaces it.
	yieldingFlags = "iJlop"
)

// arguments are ssh's command line, without its destination.
type arguments struct {
	options    options
	directives []directive
}

func parseArgs(args []string) (*arguments, error) {
	a := &arguments{options: options{}}
	for len(args) > 0 {
		if len(args[0]) < 2 || args[0][0] != '-' {
			return nil, fmt.Errorf("%q in the ssh arguments is not an option", args[0])
		}
		used, err := a.addFlags(args[0][1:], args[1:])
		if err != nil {
			return nil, err
		}
		args = args[1+used:]
	}
	return a, nil
}

// addFlags reads one cluster of flags, and returns how many of the following words it used.
func (a *arguments) addFlags(cluster string, following []string) (used int, err error) {
	for i := range len(cluster) {
		flag := cluster[i]
		keyword, takesValue := flagKeywords[flag]
		if !takesValue && switches[flag] == nil && !strings.ContainsRune(harmlessSwitches, rune(flag)) {
			return 0, fmt.Errorf("the ssh option -%c cannot be used to run tasks", flag)
		}
		for _, line := range switches[flag] {
			a.add(flag, line)
		}
		if !takesValue {
			continue
		}
		text := cluster[i+1:]
		if text == "" && len(following) == 0 {
			return 0, fmt.Errorf("the ssh option -%c needs a value", flag)
		} else if text == "" {
			text, used = following[0], 1
		}
		if flag != 'o' {
			text = keyword + " " + shell.Quote(text)
		}
		a.add(flag, text)
		break
	}
	return used, nil
}

func (a *arguments) add(flag byte, line string) {
	d := parseDirective(line)
	a.directives = append(a.directives, d)
	if strings.IndexByte(yieldingFlags, flag) >= 0 {
		a.options.add(d.keyword, d.text)
	} else {
		a.options.set(d.keyword, d.text)
	}
}

// doubt returns an option that OpenSSH has to be asked about, or "".
func (a *arguments) doubt() string {
	for _, d := range a.directives {
		if d.doubtful() {
			return d.name
		}
	}
	return ""
}
