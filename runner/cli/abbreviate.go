package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hoist/runner/internal/base/diag"
)

const aliasAnnotation = "aliases"

// alias gives a flag more long names.
func alias(flags *pflag.FlagSet, name string, others ...string) {
	flag := flags.Lookup(name)
	flag.Annotations = map[string][]string{aliasAnnotation: others}
	flag.Usage += " (also --" + strings.Join(others, ", --") + ")"
}

// expandFlags spells out aliases, and long flags that were cut short, as Python's argparse allows.
func expandFlags(command *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 && (strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) || args[0] == "completion") {
		return args, nil
	}
	command.InitDefaultHelpFlag()
	flags := command.Flags()
	expanded := slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		long, isLong := strings.CutPrefix(args[i], "--")
		if !isLong {
			if shortsTakeNext(flags, args[i]) {
				i++
			}
			continue
		}
		name, _, hasValue := strings.Cut(long, "=")
		flag, err := findFlag(flags, name)
		if err != nil {
			return nil, err
		}
		expanded[i] = "--" + flag.Name + long[len(name):]
		if flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return expanded, nil
}

// shortsTakeNext reports whether arg is a cluster such as -bi, whose value is the next argument.
func shortsTakeNext(flags *pflag.FlagSet, arg string) bool {
	for i := 1; i < len(arg) && arg[0] == '-'; i++ {
		if flag := flags.ShorthandLookup(arg[i : i+1]); flag == nil || flag.NoOptDefVal == "" {
			return flag != nil && i == len(arg)-1
		}
	}
	return false
}

func findFlag(flags *pflag.FlagSet, prefix string) (*pflag.Flag, error) {
	var all []string
	var exact *pflag.Flag
	// hoist's own flags must not make an abbreviation ambiguous that Ansible accepts.
	ansible, own := map[string]*pflag.Flag{}, map[string]*pflag.Flag{}
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, name := range append([]string{flag.Name}, flag.Annotations[aliasAnnotation]...) {
			all = append(all, "--"+name)
			switch {
			case name == prefix:
				exact = flag
			case strings.HasPrefix(name, prefix) && flag.Annotations[ownAnnotation] != nil:
				own[flag.Name] = flag
			case strings.HasPrefix(name, prefix):
				ansible[flag.Name] = flag
			}
		}
	})
	if exact != nil {
		return exact, nil
	}
	for _, candidates := range []map[string]*pflag.Flag{ansible, own} {
		switch names := slices.Sorted(maps.Keys(candidates)); len(names) {
		case 0:
		case 1:
			return candidates[names[0]], nil
		default:
			return nil, fmt.Errorf("ambiguous option: --%s could match --%s", prefix, strings.Join(names, ", --"))
		}
	}
	return nil, fmt.Errorf("unrecognized arguments: --%s. %s", prefix, diag.Suggest("--"+prefix, all))
}

const ownAnnotation = "hoist"

// own marks flags that Ansible lacks.
func own(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		_ = flags.SetAnnotation(name, ownAnnotation, []string{"true"})
	}
}
