package footprint

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// part is what one command of a script is, or a whole script: the worst of its commands.
type part int

const (
	// preparing is cd, mkdir, set or a test.
	preparing part = iota
	installing
	other
)

// isInstall reports whether a shell script has an installer, and no other part but cd, mkdir, set or a test.
func isInstall(script string) bool { return scriptPart(script) == installing }

func scriptPart(script string) part {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return other
	}
	worst := preparing
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, plainText(word.Parts))
			}
			worst = max(worst, commandPart(words))
		case *syntax.DeclClause, *syntax.FuncDecl, *syntax.CoprocClause, *syntax.LetClause:
			worst = other
		}
		return worst != other
	})
	return worst
}

// plainText is a word without its quotes. What the shell would expand leaves a gap.
func plainText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, piece := range parts {
		switch piece := piece.(type) {
		case *syntax.Lit:
			text.WriteString(piece.Value)
		case *syntax.SglQuoted:
			text.WriteString(piece.Value)
		case *syntax.DblQuoted:
			text.WriteString(plainText(piece.Parts))
		default:
			text.WriteString(gap)
		}
	}
	return text.String()
}

// launcher is a program that runs the command which follows its own options and operands.
type launcher struct {
	// valued lists the options that take the next word.
	valued   string
	operands int
}

var launchers = map[string]launcher{
	"command": {}, "exec": {}, "nohup": {}, "time": {},
	"env":     {valued: "-u -C --unset --chdir"},
	"flock":   {valued: "-w -E --wait --timeout --conflict-exit-code", operands: 1},
	"ionice":  {valued: "-c -n --class --classdata"},
	"nice":    {valued: "-n --adjustment"},
	"runuser": {valued: "-u -g --user --group"},
	"sudo":    {valued: "-u -g -D --user --group --chdir"},
	"timeout": {valued: "-s -k --signal --kill-after", operands: 1},
}

func commandPart(words []string) part {
	if len(words) == 0 { // it only sets variables
		return preparing
	}
	program, args := path.Base(words[0]), words[1:]
	if l, ok := launchers[program]; ok {
		args = afterOptions(args, l.valued)
		args = args[min(l.operands, len(args)):]
		for len(args) > 0 && strings.Contains(args[0], "=") {
			args = args[1:]
		}
		if len(args) == 0 {
			return other
		}
		return commandPart(args)
	}
	switch {
	case slices.Contains([]string{"cd", "mkdir", "set", "test", "["}, program):
		return preparing
	case slices.Contains([]string{"sh", "bash", "dash", "su"}, program):
		return shellPart(program, args)
	case program == "bundle" && len(args) > 1 && args[0] == "exec":
		return commandPart(args[1:])
	case isInstaller(program, args):
		return installing
	}
	return other
}

// shellPart looks into the script that a shell is given, as text or as a file's name.
func shellPart(program string, args []string) part {
	for i, arg := range args {
		isOption := strings.HasPrefix(arg, "-")
		switch {
		case isOption && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") && i+1 < len(args):
			if hasOpenGap(args[i+1]) {
				return other
			}
			return scriptPart(args[i+1])
		case !isOption && program != "su" && isInstallScript(path.Base(arg)):
			return installing
		case !isOption && program != "su":
			return other
		}
	}
	return other
}

func afterOptions(args []string, valued string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if slices.Contains(strings.Fields(valued), args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func isInstaller(program string, args []string) bool {
	switch program {
	case "r10k", "g10k", "librarian-puppet":
		return true
	case "ansible-galaxy":
		return slices.Contains(args, "install")
	case "puppet":
		return len(args) > 1 && args[0] == "module" && args[1] == "install"
	case "git":
		args = afterOptions(args, "-C -c --git-dir --work-tree")
		return len(args) > 0 && slices.Contains([]string{"clone", "fetch", "pull"}, args[0])
	}
	return isInstallScript(program)
}

func isInstallScript(name string) bool {
	return name == "install.sh" || slices.ContainsFunc([]string{"install-modules", "install_modules", "install-roles", "install_roles"},
		func(start string) bool { return strings.HasPrefix(name, start) })
}
