package main

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/internal/spell"
)

var update = flag.Bool("update", false, "rewrite the flag tables of docs/command.md")

const (
	manual       = "../../docs/command.md"
	tablesMarker = "<!-- go test ./cmd/nmfreport -run Manual -update writes the rest of this page. -->\n"
)

// flagTables lists every flag under its heading, with the commands that take it.
func flagTables(root *cobra.Command) string {
	type row struct {
		flag     *pflag.Flag
		commands []string
	}
	var headings []string
	rows, known := map[string][]*row{}, map[string]*row{}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		for _, s := range sectionsOf(cmd) {
			if rows[s.heading] == nil {
				headings = append(headings, s.heading)
			}
			s.flags.VisitAll(func(f *pflag.Flag) {
				key := s.heading + f.Name
				if known[key] == nil {
					known[key] = &row{flag: f}
					rows[s.heading] = append(rows[s.heading], known[key])
				}
				known[key].commands = append(known[key].commands, strings.Replace(cmd.Name(), root.Name(), "the main job", 1))
			})
		}
	}
	var b strings.Builder
	for _, heading := range headings {
		fmt.Fprintf(&b, "\n### %s\n\nFor %s.\n\n| Flag | Effect |\n|---|---|\n", heading, spell.List(rows[heading][0].commands))
		for _, r := range rows[heading] {
			value, usage := pflag.UnquoteUsage(r.flag)
			name := strings.TrimSpace("--" + r.flag.Name + " " + value)
			if r.flag.Shorthand != "" {
				name = "-" + r.flag.Shorthand + ", " + name
			}
			fmt.Fprintf(&b, "| `%s` | %s |\n", name, spell.Capital(usage))
		}
	}
	return b.String()
}

func TestTheManualListsEveryFlagAndCommand(t *testing.T) {
	root := rootCommand(nil)
	prose, listed, _ := strings.Cut(read(t, manual), tablesMarker)
	if want := flagTables(root); *update {
		write(t, manual, prose+tablesMarker+want)
	} else if listed != want {
		t.Error("the flag tables are out of date: run go test ./cmd/nmfreport -run Manual -update")
	}
	for _, cmd := range root.Commands() {
		if !strings.Contains(prose, "| `nmfreport "+cmd.Use) {
			t.Errorf("the table of commands lacks %q", cmd.Use)
		}
	}
	for _, table := range tables {
		if !strings.Contains(prose, "| `"+table.name+"` |") {
			t.Errorf("the list of tables lacks %q", table.name)
		}
	}
}

func TestTheExamplesInTheManualAndTheHelpParse(t *testing.T) {
	root := rootCommand(nil)
	text := read(t, manual) + "\n" + root.Example
	for _, cmd := range root.Commands() {
		text += "\n" + cmd.Example
	}
	examples := regexp.MustCompile(`(?m)^ *(?:\$ )?nmfreport ([^#\n]*)`).FindAllStringSubmatch(text, -1)
	if len(examples) < 15 {
		t.Errorf("found only %d examples", len(examples))
	}
	for _, example := range examples {
		var words []string
		for _, word := range regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(example[1], -1) {
			words = append(words, strings.Trim(word, `"`))
		}
		cmd, words, err := rootCommand(nil).Find(words)
		if err == nil {
			err = cmd.ParseFlags(words)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %v", example[0], err)
		}
	}
}
