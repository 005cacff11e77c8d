package account_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/account/accounttest"
	"wicket.example/wicket/whatsapp/internal/store"
)

func TestPairingShowsEachQRCodeOrOneCodeToType(t *testing.T) {
	for phone, want := range map[string][]string{"": {"first", "second"}, "+15550100000": {"ABCD-EFGH"}} {
		a := new(accounttest.Service).Open(t, t.TempDir())
		var shown []string
		pairing := account.Pairing{Phone: phone, Show: func(code string) { shown = append(shown, code) }, Linked: func() {}}
		if err := a.Pair(t.Context(), pairing); err != nil || !slices.Equal(shown, want) {
			t.Errorf("got %q, %v", shown, err)
		}
		if err := a.Pair(t.Context(), pairing); !strings.Contains(fmt.Sprint(err), "paired already") {
			t.Errorf("a second pairing gave %v", err)
		}
	}
}

func TestAPairingThatFailsSaysWhyAndLeavesTheFolderUnpaired(t *testing.T) {
	for want, refusal := range map[string]whatsmeow.QRChannelItem{
		"in time": whatsmeow.QRChannelTimeout, "refuses this version": whatsmeow.QRChannelClientOutdated,
	} {
		a := (&accounttest.Service{Refusal: &refusal}).Open(t, t.TempDir())
		err := a.Pair(t.Context(), account.Pairing{})
		connection, _ := store.Get(t.Context(), a.Store, (*store.Tx).Connection)
		if !strings.Contains(fmt.Sprint(err), want) || connection.State != store.NotPaired {
			t.Errorf("got %v, and then %v", err, connection)
		}
	}
}

func TestAServerThatRunsAlreadyConnectsOnceTheFolderIsPaired(t *testing.T) {
	service, dir := new(accounttest.Service), t.TempDir()
	running := service.Open(t, dir)
	accounttest.Run(t, running)
	service.Pair(t, service.Open(t, dir))
	accounttest.Await(t, running, accounttest.IsConnected)
}

func TestAFolderThatWasLoggedOutCanBePairedAgain(t *testing.T) {
	service := new(accounttest.Service)
	a := service.Open(t, t.TempDir())
	service.Pair(t, a)
	accounttest.Run(t, a)
	accounttest.Await(t, a, accounttest.IsConnected)
	service.Emit(t, &events.LoggedOut{})
	service.Pair(t, a)
	accounttest.Await(t, a, accounttest.IsConnected)
}

func document(t *testing.T, a *account.Account) account.Send {
	kept, err := a.Store.Keep("plan.txt", "", strings.NewReader("plan"))
	if err != nil {
		t.Fatal(err)
	}
	return account.Send{To: "15550100001@s.whatsapp.net", File: &account.File{Attachment: kept, Kind: store.Document}}
}

func TestACrashNeitherLosesAMessageNorSendsItTwice(t *testing.T) {
	const crashed = 42
	if dir := os.Getenv("CRASH_IN"); dir != "" { // this is the process that crashes
		service := &accounttest.Service{OnSend: func(context.Context, accounttest.Sent) error {
			os.Exit(crashed)
			return nil
		}}
		if os.Getenv("CRASH_AT") == "upload" {
			service.OnUpload = func() { os.Exit(crashed) }
		}
		a := service.Open(t, dir)
		service.Pair(t, a)
		accounttest.Run(t, a)
		t.Fatal(a.Send(t.Context(), document(t, a), account.SendOptions{}))
	}
	for at, want := range map[string]struct {
		state string
		sends int
	}{"upload": {store.Done, 1}, "send": {store.Unconfirmed, 0}} {
		dir := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "CRASH_IN="+dir, "CRASH_AT="+at)
		if output, _ := child.CombinedOutput(); child.ProcessState.ExitCode() != crashed {
			t.Fatalf("it did not crash: %s", output)
		}
		service := new(accounttest.Service)
		a := service.Open(t, dir)
		stop := accounttest.Run(t, a)
		accounttest.Await(t, a, func(tx *store.Tx) bool { return tx.Job(1).State == want.state && tx.Totals().Messages == 1 })
		if _, err := a.Send(t.Context(), document(t, a), account.SendOptions{}); !strings.Contains(fmt.Sprint(err), "same message") {
			t.Errorf("the agent's second try gave %v", err)
		}
		stop()
		if len(service.Sent()) != want.sends {
			t.Errorf("after a crash at the %s, %d were sent", at, len(service.Sent()))
		}
	}
}
