package reviewed

import (
	"fmt"
	"slices"
	"strings"
)

// mostNamed bounds the differences that a message names, and the things that one difference names.
const mostNamed = 5

// difference is one way in which a task is not as it was reviewed.
type difference struct {
	task, place string
	// what is a sentence without its full stop.
	what string
}

func (d difference) String() string { return fmt.Sprintf("'%s' (%s): %s", d.task, d.place, d.what) }

func (it *item) differs(what string) difference { return difference{it.Task, it.Place, what} }

func (r *Request) differs(what string) difference { return difference{r.Task.Title(), r.place(), what} }

const notReviewed = "the reviewed preview does not have this task, or this item of its loop"

// explain says what the keys of a request's parts stand for.
func (d *description) explain(keys []string) string {
	var phrases []string
	for _, key := range keys {
		if phrase := d.phrase(key); !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases[:min(len(phrases), mostNamed)], ", and ")
}

func (d *description) phrase(key string) string {
	prefix, _, _ := strings.Cut(key, ":")
	name := d.names[key]
	switch prefix + ":" {
	case contentPart:
		return "the " + name + " differs"
	case lookupPart:
		return "the source differs in the file " + name
	case definitionPart, valuePart:
		if name == "" {
			return "the source differs in a variable"
		}
		return "the source differs in the variable " + name
	}
	return map[string]string{
		argumentsPart:   "the arguments differ",
		environmentPart: "the environment differs",
		userPart:        "the user differs",
		outcomePart:     "what is made of its result differs",
		addressPart:     "the delegate or the address differs",
		codePart:        "the module's code differs",
		filePart:        "the content of its file differs",
		folderPart:      "the content of a file that it may name differs",
		lookedUpPart:    "what a lookup gives differs",
		sourcePart:      "the source differs",
	}[key]
}

// naming adds what the changes are to.
func naming(what string, changes []change) string {
	var names []string
	for _, c := range changes {
		if name := c.Kind + " " + c.Name; len(names) <= mostNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNamed {
		names[mostNamed] = "and more"
	}
	if len(names) == 0 {
		return what
	}
	return what + " (" + strings.Join(names, ", ") + ")"
}

// refusalFor makes the error of a host that differs. The heading completes "HOST ...".
func refusalFor(name, heading string, differences []difference) error {
	var lines []string
	for _, d := range differences[:min(len(differences), mostNamed)] {
		lines = append(lines, d.String())
	}
	if more := len(differences) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s %s: %s", name, heading, strings.Join(lines, "; "))
}
