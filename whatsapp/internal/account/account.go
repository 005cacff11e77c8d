// Package account is the one connection to WhatsApp, through whatsmeow. Of all the processes
// on a data folder, one holds it: that one records what arrives, and does the others' requests.
package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"go.mau.fi/whatsmeow"
	wastore "go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"
	walog "go.mau.fi/whatsmeow/util/log"

	"wicket.example/wicket/whatsapp/internal/store"
)

// An Account is a data folder's link to WhatsApp, which it may not have yet.
type Account struct {
	Store *store.Store
	// Network is [Live], but for tests.
	Network func(*whatsmeow.Client) Network
}

const connectionLock = "connection"

// Run holds the connection whenever the folder is paired and no other process does, until ctx ends.
func (a *Account) Run(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		pause = time.Second
		connection, err := store.Get(ctx, a.Store, (*store.Tx).Connection)
		if err == nil && connection.State != store.NotPaired && connection.State != store.LoggedOut {
			err = a.withSession(ctx, func(s *session) error { return s.connectAndServe(ctx) })
		}
		if stop, ok := errors.AsType[*stop](err); ok {
			pause = stop.pause
		} else if err != nil && ctx.Err() == nil {
			a.setState(ctx, store.Connection{State: store.Stopped, Detail: err.Error()})
			pause = time.Minute
		}
	}
}

// sleep waits, and reports whether ctx is still going.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func (a *Account) setState(ctx context.Context, c store.Connection) {
	slog.Info("WhatsApp is " + strings.TrimSuffix(c.State+": "+c.Detail, ": "))
	if err := a.Store.Write(ctx, func(tx *store.Tx) { tx.SetConnection(c) }); err != nil {
		slog.Error("cannot note the state of the connection", "error", err)
	}
}

// A session is the connection while this process holds it.
type session struct {
	*Account
	// open outlasts a request to stop, so that a message on its way can arrive.
	open    context.Context
	end     context.CancelFunc
	client  *whatsmeow.Client
	net     Network
	stopped chan *stop
	// heard signals each event.
	heard chan struct{}
}

// A stop is why WhatsApp ended a session that whatsmeow will not resume, and how long to wait before the next.
type stop struct {
	store.Connection
	pause time.Duration
}

func (s *stop) Error() string { return s.State + ": " + s.Detail }

// withSession waits for its turn to hold the connection, and prepares one for use.
func (a *Account) withSession(ctx context.Context, use func(*session) error) error {
	unlock, err := a.Store.Lock(ctx, connectionLock)
	if err != nil {
		return err
	}
	defer unlock()
	open, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	db, err := a.Store.Database("session.db")
	if err != nil {
		return err
	}
	defer db.Close()
	device, err := a.device(open, sqlstore.NewWithDB(db, "sqlite3", logger{}))
	if err != nil {
		return fmt.Errorf("read the session's keys: %w", err)
	}
	client := whatsmeow.NewClient(device, logger{})
	client.BackgroundEventCtx = open
	client.InitialAutoReconnect = device.ID != nil
	client.AutoReconnectHook = func(error) bool {
		// whatsmeow waits two seconds more after each failure, with no end.
		client.AutoReconnectErrors = min(client.AutoReconnectErrors, 15)
		return true
	}
	client.EmitAppStateEventsOnFullSync = true
	client.AutomaticMessageRerequestFromPhone = true
	// A message is acknowledged only once it is stored, and can be read again if a crash came between.
	client.SynchronousAck = true
	client.EnableDecryptedEventBuffer = true
	// A recipient who could not decrypt a message may ask for it after another process has taken over.
	client.UseRetryMessageStore = true

	s := &session{Account: a, open: open, end: end, client: client, net: a.Network(client)}
	s.stopped = make(chan *stop, 1)
	s.heard = make(chan struct{}, 1)
	s.net.AddEventHandlerWithSuccessStatus(s.handle)
	defer s.net.Disconnect()
	if err := a.Store.Write(open, (*store.Tx).RecoverJobs); err != nil {
		return err
	}
	return use(s)
}

// device returns the keys of the paired device, or new ones.
func (a *Account) device(ctx context.Context, keys *sqlstore.Container) (*wastore.Device, error) {
	connection, err := store.Get(ctx, a.Store, (*store.Tx).Connection)
	if err != nil {
		return nil, err
	}
	if err := keys.Upgrade(ctx); err != nil {
		return nil, err
	}
	device, err := keys.GetFirstDevice(ctx)
	if err != nil || device.ID == nil || connection.State != store.LoggedOut {
		return device, err
	}
	// whatsmeow deletes the keys while it reports the logout, and the session's end can cut that short.
	return keys.NewDevice(), device.Delete(ctx)
}

func (s *session) connectAndServe(ctx context.Context) error {
	if s.client.Store.ID == nil {
		return s.Store.Write(ctx, func(tx *store.Tx) {
			if tx.Connection().State != store.LoggedOut {
				tx.SetConnection(loggedOut("the session's keys are gone"))
			}
		})
	}
	s.setState(ctx, store.Connection{State: store.Connecting})
	if err := s.connect(ctx); err != nil {
		return err
	}
	return s.serve(ctx)
}

// connect dials WhatsApp. whatsmeow keeps its context for the connection, so ctx may end only the dialling.
func (s *session) connect(ctx context.Context) error {
	release := context.AfterFunc(ctx, s.end)
	defer release()
	if err := s.net.ConnectContext(s.open); err != nil {
		return fmt.Errorf("cannot reach WhatsApp: %w", err)
	}
	return nil
}

// serve does the requests of all processes, until ctx ends or WhatsApp ends the session.
func (s *session) serve(ctx context.Context) error {
	const grace = 3 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	workers.Go(func() { s.work(ctx, true) })
	workers.Go(func() { s.work(ctx, false) })
	defer func() {
		cancel()
		timer := time.AfterFunc(grace, s.end)
		defer timer.Stop()
		workers.Wait()
	}()
	select {
	case stop := <-s.stopped:
		return stop
	case <-ctx.Done():
		return s.Store.Write(s.open, func(tx *store.Tx) {
			if tx.Connection().State == store.Connected { // the next process to run will connect
				tx.SetConnection(store.Connection{State: store.Connecting})
			}
		})
	}
}

func loggedOut(why string) store.Connection {
	return store.Connection{State: store.LoggedOut, Detail: why + "; run wicket-whatsapp pair"}
}

// handle takes one of whatsmeow's events, and reports whether WhatsApp may be told that it arrived.
func (s *session) handle(event any) bool {
	select {
	case s.heard <- struct{}{}:
	default:
	}
	err := s.record(s.open, func(r recorder) { r.event(event) })
	if err != nil {
		slog.Error("cannot store an event", "type", fmt.Sprintf("%T", event), "error", err)
	}
	s.watch(event) // This may end the session, and so comes last.
	return err == nil
}

// watch follows the state of the connection.
func (s *session) watch(event any) {
	halt := func(c store.Connection, pause time.Duration) {
		s.setState(s.open, c)
		select {
		case s.stopped <- &stop{c, pause}:
		default:
		}
	}
	switch e := event.(type) {
	case *events.Connected:
		s.setState(s.open, store.Connection{State: store.Connected})
		s.refresh()
	case *events.Disconnected:
		if s.client.Store.ID != nil { // a pairing that fails ends so too
			s.setState(s.open, store.Connection{State: store.Connecting, Detail: "it cannot be reached for now"})
		}
	case *events.LoggedOut:
		halt(loggedOut("this device was unlinked ("+e.Reason.String()+")"), time.Second)
	case *events.ClientOutdated:
		halt(outdated(), 24*time.Hour)
	case *events.TemporaryBan:
		halt(store.Connection{State: store.Stopped, Detail: e.String()}, max(e.Expire, time.Hour))
	case *events.StreamReplaced:
		halt(store.Connection{State: store.Stopped, Detail: "the same keys have connected elsewhere"}, time.Hour)
	case events.PermanentDisconnect:
		halt(store.Connection{State: store.Stopped, Detail: e.PermanentDisconnectDescription()}, 5*time.Minute)
	}
}

func outdated() store.Connection {
	const advice = "WhatsApp refuses this version; in whatsapp/, run go get go.mau.fi/whatsmeow@latest and build again"
	return store.Connection{State: store.Outdated, Detail: advice}
}

// refresh stores who the owner is, and the groups as they are now.
func (s *session) refresh() {
	groups, err := s.net.GetJoinedGroups(s.open)
	err = errors.Join(err, s.record(s.open, func(r recorder) {
		r.owner()
		for _, group := range groups {
			r.group(group)
		}
		r.tx.Reconcile()
	}))
	if err != nil {
		slog.Warn("cannot refresh the groups", "error", err)
	}
}

// jidOf parses an address that was stored. A faulty one gives the empty address, which whatsmeow refuses.
func jidOf(address string) types.JID {
	jid, err := types.ParseJID(address)
	if err != nil || jid.User == "" {
		return types.EmptyJID
	}
	return jid
}

// logger passes on whatsmeow's warnings. Its own logger writes to standard output, which is MCP's.
type logger struct{}

func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }
func (logger) Warnf(format string, args ...any)  { slog.Warn(fmt.Sprintf(format, args...)) }
func (logger) Infof(string, ...any)              {}
func (logger) Debugf(string, ...any)             {}
func (l logger) Sub(string) walog.Logger         { return l }
