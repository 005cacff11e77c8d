package main

import (
	"errors"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // Windows has none

	"github.com/spf13/cobra"

	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/export"
	"wicket.example/wicket/whatsapp/internal/store"
)

func importCommand() *cobra.Command {
	var order, zone string
	var names store.ImportOptions
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: `Add chats from WhatsApp's "Export chat", as text or ZIP`,
		Args:  cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&order, "date-order", "", "the `ORDER` of dates, if the file leaves it open: dmy, mdy or ymd")
	cmd.Flags().StringVar(&zone, "zone", "Local", "the phone's time `ZONE` when it exported, such as Europe/Lisbon")
	cmd.Flags().StringVar(&names.Chat, "chat", "", "the chat's `NAME` or +number, in place of what the file says")
	cmd.Flags().StringVar(&names.Me, "me", "", "your own `NAME` in the export")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		location, err := time.LoadLocation(zone)
		options := export.Options{Order: export.Order(order), Zone: location}
		switch {
		case err != nil:
			return fmt.Errorf("--zone: %w", err)
		case order != "" && !slices.Contains(export.Orders(), options.Order):
			return fmt.Errorf("--date-order: %q is not dmy, mdy or ymd", order)
		case names.Chat != "" && len(files) > 1:
			return errors.New("--chat names one file's chat; import the files one by one")
		}
		return withAccount(cmd, func(a *account.Account) error {
			var faults []error
			for _, file := range files {
				faults = append(faults, importFile(cmd, a.Store, file, options, names))
			}
			return errors.Join(faults...)
		})
	}
	return cmd
}

func importFile(
	cmd *cobra.Command, history *store.Store, file string, options export.Options, names store.ImportOptions,
) error {
	chat, err := export.Open(file, options)
	if err != nil {
		return err
	}
	defer chat.Close()
	result, err := history.Import(cmd.Context(), chat, names)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if chat.Skipped > 0 {
		cmd.PrintErrf("%s: lines before the first message were skipped: %d\n", file, chat.Skipped)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%q: %d added, %d already there\n", result.Chat, result.Added, result.Known)
	return err
}
