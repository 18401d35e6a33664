package inventory

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func iniDraft(cfg *config.Config) *draft {
	options := &Options{Config: cfg, Warn: func(*event.Warning) {}}
	return &draft{graph: newGraph(options), path: "hosts", earlier: &reader{Options: options, graph: newGraph(options)}}
}

func TestINIValues(t *testing.T) {
	f := load(t, "-- hosts --\n\ufeffh\ta=3 b=007 c=True d=yes e=\"42\" f=\"'42'\" g=a=b i= j=(1,2) k={1,2} # note\r\n[all:vars]\nl = two words\nm = \"5\"\n", Options{})
	assert.JSONEq(t, `{"a": 3, "b": "007", "c": true, "d": "yes", "e": 42, "f": "42", "g": "a=b", "i": "", "j": [1, 2], "k": [1, 2], "l": "two words", "m": "5"}`, f.vars("h"))
}

func TestINIEncodings(t *testing.T) {
	assert.Len(t, load(t, "-- hosts --\n# caf\xe9\nh\n", Options{}).Hosts(), 1)
	f := load(t, "-- hosts --\nh town=M\xe1laga\n", Options{})
	assert.Empty(t, f.Hosts())
	assert.Contains(t, f.warnings[0], "UTF-8")
}

func TestINIGivesBackWhatWasWritten(t *testing.T) {
	cfg := config.Default()
	name := rapid.StringMatching(`x[a-z0-9]{1,4}`)
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.MapOfN(name, rapid.SliceOfNDistinct(name, 0, 4, rapid.ID), 1, 4).Draw(t, "groups")
		note := rapid.StringMatching(`[ -z]{0,12}`).Draw(t, "note")
		end := rapid.SampledFrom([]string{"\n", "\r\n", " # remark\n", "\n\n; remark\n"}).Draw(t, "end")
		var text strings.Builder
		for group, hosts := range groups {
			text.WriteString("[" + group + "]" + end)
			for _, host := range hosts {
				fmt.Fprintf(&text, "%s\tnote=%s%s", host, shell.Quote(value.Repr(note)), end)
			}
		}
		d := iniDraft(cfg)
		require.NoError(t, d.parseINI(text.String()))
		for group, hosts := range groups {
			require.Equal(t, append([]string{}, hosts...), Names(d.groupByName[group].hosts))
		}
		for _, h := range d.hosts {
			require.Equal(t, note, h.vars.At("note"))
		}
	})
}

func FuzzINI(f *testing.F) {
	f.Add("a[1:3]:22 x='[1, {2: 3}]'\n[g:children]\nh\n[h:vars]\nk = v\n[h]\n[::1]:2\n")
	f.Add("[a:children]\na\n''\n[\n[]:1")
	cfg := config.Default()
	f.Fuzz(func(t *testing.T, text string) {
		d := iniDraft(cfg)
		if err := d.parseINI(text); err != nil {
			require.Positive(t, diag.PosOf(err).Line, "an error names its line")
			return
		}
		require.NoError(t, d.earlier.merge(d))
		require.Len(t, d.earlier.graph.hosts, len(d.hosts))
	})
}
