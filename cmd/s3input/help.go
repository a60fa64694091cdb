package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const subjectKey = "subject"

// flagSet is a command's flags, with their subjects and the completion of their values.
type flagSet struct {
	*pflag.FlagSet
	cmd *cobra.Command
}

// about gives a subject to the flags that were defined since it was last called.
func (f flagSet) about(subject string) {
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[subjectKey] == nil {
			_ = f.SetAnnotation(flag.Name, subjectKey, []string{subject}) // the flag exists
		}
	})
}

func (f flagSet) complete(name string, choices []string) {
	_ = f.cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// choice defines a flag that takes one of some words, by default the first.
func (f flagSet) choice(value *string, name, usage string, words ...string) {
	*value = words[0]
	f.Var(choice{value, words}, name, usage)
	f.complete(name, words)
}

// printUsage lists the flags by subject.
func printUsage(cmd *cobra.Command) error {
	out := cmd.OutOrStderr()
	fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	var subjects []string
	groups := map[string]*pflag.FlagSet{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		subject := append(slices.Clone(flag.Annotations[subjectKey]), "Other")[0]
		if groups[subject] == nil {
			subjects, groups[subject] = append(subjects, subject), &pflag.FlagSet{}
		}
		groups[subject].AddFlag(flag)
	})
	for _, subject := range subjects {
		fmt.Fprintf(out, "\n%s:\n%s", subject, groups[subject].FlagUsagesWrapped(widthOf(out)))
	}
	return nil
}
