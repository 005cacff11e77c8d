package reference_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/cli"
)

const commandLineIntroduction = "# The command line\n\n" +
	"`wicket COMMAND --help` prints the same as this page, often with examples. " +
	"The exit code is 0 for success, 1 for a failure and 2 for a mistake in the command line.\n\n" +
	"These flags go with any command:\n\n"

func commandLinePage() string {
	root := cli.Commands()
	var page strings.Builder
	fmt.Fprintf(&page, "%s%s```text\n%s```\n", notice, commandLineIntroduction, root.PersistentFlags().FlagUsages())
	writeSubcommands(&page, root)
	return page.String()
}

func writeSubcommands(page *strings.Builder, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.Hidden {
			continue
		}
		// A group of commands has nothing of its own to show, unless it gives them flags.
		if !command.HasSubCommands() || command.HasAvailableLocalFlags() {
			description := strings.TrimSuffix(cmp.Or(command.Long, command.Short), ".") + "."
			fmt.Fprintf(page, "\n## %s\n\n%s\n\n", command.CommandPath(), prose(description))
			fmt.Fprintf(page, "```text\n%s %s\n%s```\n", parent.CommandPath(), command.Use, command.LocalFlags().FlagUsages())
		}
		writeSubcommands(page, command)
	}
}
