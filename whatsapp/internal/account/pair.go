package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types"

	"wicket.example/wicket/whatsapp/internal/store"
)

// A Pairing says how to link the folder to a phone.
type Pairing struct {
	// Phone, if set, is the number for which to ask for a code to type, in place of QR codes.
	Phone string
	// Show shows the text of a QR code, or the code to type.
	Show func(code string)
	// Linked is called when the phone has accepted. The history then arrives, until nothing has for the time Quiet.
	Linked func()
	Quiet  time.Duration
}

// Pair links the folder to a phone, and stores the history that the phone sends.
func (a *Account) Pair(ctx context.Context, p Pairing) error {
	paired := errors.New("this folder is paired already; unlink it on the phone first, or give another --data")
	turn, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := a.withSession(turn, func(s *session) error {
		if s.client.Store.ID != nil {
			return errors.Join(paired, s.notePaired()) // a crash may have come before that
		}
		if err := s.link(ctx, p); err != nil {
			return err
		}
		p.Linked()
		return s.serveUntilQuiet(ctx, p.Quiet)
	})
	if err == context.DeadlineExceeded { //nolint:errorlint // only the wait for the lock returns it bare
		return paired
	}
	return err
}

func (s *session) link(ctx context.Context, p Pairing) error {
	owner, err := store.Get(ctx, s.Store, func(tx *store.Tx) store.Party { return tx.Party(store.Owner) })
	if err != nil {
		return err
	}
	s.client.PrePairCallback = func(jid types.JID, _, _ string) bool {
		return owner.JID == "" || owner.JID == jid.ToNonAD().String()
	}
	items, err := s.net.GetQRChannel(s.open)
	if err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	for asked := false; ; asked = true {
		var item whatsmeow.QRChannelItem
		select {
		case item = <-items:
		case <-ctx.Done():
			return ctx.Err()
		}
		switch {
		case item.Event == whatsmeow.QRChannelSuccess.Event:
			return s.notePaired()
		case item.Event != whatsmeow.QRChannelEventCode:
			return pairingFailure(item, owner)
		case p.Phone == "":
			p.Show(item.Code)
		case !asked: // the first QR code shows that the connection is ready
			code, err := s.net.PairPhone(ctx, p.Phone, true, whatsmeow.PairClientChrome, "Chrome (Linux)")
			if err != nil {
				return fmt.Errorf("ask for a code: %w", err)
			}
			p.Show(code)
		}
	}
}

// notePaired tells the servers that there is an account. whatsmeow connects again by itself, and may have done so.
func (s *session) notePaired() error {
	return s.record(s.open, func(r recorder) {
		r.owner()
		if state := r.tx.Connection().State; state == store.NotPaired || state == store.LoggedOut {
			r.tx.SetConnection(store.Connection{State: store.Connecting})
		}
	})
}

func pairingFailure(item whatsmeow.QRChannelItem, owner store.Party) error {
	switch {
	case errors.Is(item.Error, whatsmeow.ErrPairRejectedLocally):
		return fmt.Errorf("this folder holds the chats of %s; give another number its own --data", owner.Phone())
	case item.Error != nil:
		return fmt.Errorf("pairing failed: %w", item.Error)
	case item.Event == whatsmeow.QRChannelClientOutdated.Event:
		return errors.New(outdated().Detail)
	case item.Event == whatsmeow.QRChannelTimeout.Event:
		return errors.New("the phone did not answer in time; run pair again")
	case item.Event == whatsmeow.QRChannelEventPasskeyRequest:
		return errors.New("WhatsApp asks for this account's passkey, which a terminal cannot give")
	}
	return fmt.Errorf("pairing failed: %s", item.Event)
}

func (s *session) serveUntilQuiet(ctx context.Context, quiet time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ctx.Err() == nil {
			select {
			case <-s.heard:
			case <-time.After(quiet):
				cancel()
			case <-ctx.Done():
			}
		}
	}()
	return s.serve(ctx)
}
