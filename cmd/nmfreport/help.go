package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// headingKey is the annotation that holds a flag's heading in the help.
const headingKey = "heading"

func addFlags(cmd *cobra.Command, groups []flagGroup) {
	cmd.Flags().SortFlags = false
	for _, define := range groups {
		set := newFlagSet()
		heading := define(set)
		set.VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{headingKey: {heading}} })
		cmd.Flags().AddFlagSet(set)
	}
}

func newFlagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	return set
}

// section is the flags under one heading.
type section struct {
	heading string
	flags   *pflag.FlagSet
}

func sectionsOf(cmd *cobra.Command) []section {
	var sections []section
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		heading := cmp.Or(strings.Join(f.Annotations[headingKey], ""), "Flags")
		at := slices.IndexFunc(sections, func(s section) bool { return s.heading == heading })
		if at < 0 {
			at, sections = len(sections), append(sections, section{heading, newFlagSet()})
		}
		sections[at].flags.AddFlag(f)
	})
	return sections
}

// printHelp lists a command's flags by subject, which Cobra's own help cannot.
func printHelp(cmd *cobra.Command, _ []string) {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nUsage:\n  %s\n", cmp.Or(cmd.Long, cmd.Short+"."), cmd.UseLine())
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "  %s COMMAND [flags]\n\nCommands, each with its own --help:\n", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&b, "  %-11s%s\n", sub.Name(), sub.Short)
			}
		}
	}
	if cmd.Example != "" {
		b.WriteString("\nExamples:\n")
		for line := range strings.SplitSeq(cmd.Example, "\n") {
			fmt.Fprintf(&b, "  %s\n", strings.TrimSpace(line))
		}
	}
	width := min(cmp.Or(terminalWidth(cmd.OutOrStdout()), 100), 120)
	for _, s := range sectionsOf(cmd) {
		fmt.Fprintf(&b, "\n%s:\n%s", s.heading, s.flags.FlagUsagesWrapped(width))
	}
	_, _ = io.WriteString(cmd.OutOrStdout(), b.String())
}
