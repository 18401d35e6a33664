package main

import (
	_ "embed"
	"math/rand/v2"
	"regexp"
	"strings"
)

//go:embed grammar.txt
var grammarText string

// generator expands a grammar at random. A rule is a line "NAME: choice ¦ choice", in which $NAME stands for another.
// The choices on a name's first line are those that end the recursion.
type generator struct {
	random    *rand.Rand
	reference *regexp.Regexp
	choices   map[string][]string
	simple    map[string]int
}

func generate(seed uint64, count int) []string {
	g := generator{rand.New(rand.NewPCG(seed, 0)), regexp.MustCompile(`\$[A-Z]+`), map[string][]string{}, map[string]int{}}
	for line := range strings.Lines(grammarText) {
		if name, choices, ok := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); ok {
			g.choices[name] = append(g.choices[name], strings.Split(strings.ReplaceAll(choices, "¶", "\n"), " ¦ ")...)
			if g.simple[name] == 0 {
				g.simple[name] = len(g.choices[name])
			}
		}
	}
	templates := make([]string, count)
	for i := range templates {
		templates[i] = g.expand("TEMPLATE", 2+i%3)
	}
	return templates
}

func (g *generator) expand(name string, depth int) string {
	choices := g.choices[name]
	if depth <= 0 || g.random.IntN(5) == 0 {
		choices = choices[:g.simple[name]]
	}
	return g.reference.ReplaceAllStringFunc(choices[g.random.IntN(len(choices))], func(reference string) string {
		return g.expand(reference[1:], depth-1)
	})
}
