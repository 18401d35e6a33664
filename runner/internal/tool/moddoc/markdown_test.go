package moddoc

import (
	"strings"

	"hoist/runner/internal/protocol/modspec"
)

const introduction = `# Modules

<!-- Written by "go generate ./runner/internal/tool/moddoc" from the modules' parameter structs. Edit those. -->

These modules are part of hoist, and need no Python on the host. A task may use the short name or the full one.
A module of the same name in ` + "`library/`" + ` takes the place of one here. ` + "`hoist doc MODULE`" + ` prints a section of this page.

Each module honours check mode unless its section says otherwise. A section also says what was not tried on a real system.
[compatibility.md](compatibility.md) lists where the results differ from Ansible's.

| module | what it does |
|---|---|
`

// manual returns docs/modules.md.
func manual() string {
	var index, sections strings.Builder
	for _, spec := range modspec.All() {
		index.WriteString(row("["+spec.Name+"](#"+spec.Name+")", escape(spec.Summary)))
		sections.WriteString(section(spec))
	}
	return introduction + index.String() + sections.String()
}

func section(spec *modspec.Spec) string {
	text := "\n## " + spec.Name + "\n\n" + quoted(spec.FullName()) + ". " + escape(strings.Join(append([]string{spec.Summary}, remarks(spec)...), " ")) + "\n"
	params := parameters(spec)
	if len(params) > 0 {
		text += "\n" + row("parameter", "type", "default", "meaning") + "|---|---|---|---|\n"
	}
	for _, p := range params {
		usual := ""
		if p.Required {
			usual = "required"
		} else if p.Default != "" {
			usual = quoted(p.Default)
		}
		text += row(quoted(nameOf(p)), p.Type(), usual, escape(explain(p)))
	}
	return text
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("|", `\|`, "\n", `\n`, "\r", `\r`).Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// escape keeps Markdown from reading plain text as emphasis or HTML. What is in backquotes stays.
func escape(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, " _", ` \_`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
