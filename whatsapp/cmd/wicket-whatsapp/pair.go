package main

import (
	"fmt"
	"time"

	"github.com/mdp/qrterminal/v3"
	"github.com/spf13/cobra"

	"wicket.example/wicket/whatsapp/internal/account"
)

func pairCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pair", Short: "Link the data folder to your phone", Args: cobra.NoArgs}
	phone := cmd.Flags().String("phone", "", "your `NUMBER` as +COUNTRY…, to type a code in place of scanning one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := cmd.OutOrStdout()
		show := func(code string) {
			if *phone != "" {
				fmt.Fprintln(out, `In WhatsApp, open Linked devices, choose to link by phone number, and type`, code)
				return
			}
			fmt.Fprintln(out, "In WhatsApp, open Linked devices, choose Link a device, and scan this:")
			qrterminal.GenerateHalfBlock(code, qrterminal.L, out)
		}
		linked := func() { fmt.Fprintln(out, "Linked. Keep WhatsApp open on the phone while it sends the history.") }
		pairing := account.Pairing{Phone: *phone, Show: show, Linked: linked, Quiet: 30 * time.Second}
		cmd.PrintErrln("This is an unofficial client, and WhatsApp may ban an account that uses one.")
		return withAccount(cmd, func(a *account.Account) error {
			err := a.Pair(cmd.Context(), pairing)
			if err == nil {
				fmt.Fprintln(out, "Done. wicket-whatsapp serve keeps it up to date.")
			}
			return err
		})
	}
	return cmd
}
