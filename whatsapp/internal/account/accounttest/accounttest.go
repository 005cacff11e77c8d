// Package accounttest stands in for WhatsApp's servers, behind whatsmeow's real client and store. It serves tests only.
package accounttest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/appstate"
	"go.mau.fi/whatsmeow/proto/waAdv"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

// Phone returns the address of a number.
func Phone(digits string) types.JID { return types.NewJID(digits, types.DefaultUserServer) }

// LID returns a person's other address.
func LID(digits string) types.JID { return types.NewJID(digits, types.HiddenUserServer) }

// The owner's addresses.
const (
	OwnPhone = "15550100000"
	OwnLID   = "900000"
)

// A Sent is a message that reached the service.
type Sent struct {
	To      types.JID
	ID      string
	Message *waE2E.Message
}

// A Service is WhatsApp, for any number of connections. Set its fields before the first.
type Service struct {
	Groups []*types.GroupInfo
	// OnSend, if set, runs once a message has reached the service, and its error is the sender's.
	OnSend func(context.Context, Sent) error
	// OnUpload, if set, runs before a file is stored.
	OnUpload func()
	// Refusal, if set, is how a pairing ends.
	Refusal *whatsmeow.QRChannelItem

	mu      sync.Mutex
	current *connection
	dials   int
	sent    []Sent
	calls   []string
	files   map[string][]byte
}

// Network is an account's way to the service. What is not replaced here fails, since its client never connects.
func (s *Service) Network(client *whatsmeow.Client) account.Network {
	return &connection{Client: client, service: s}
}

func locked[T any](s *Service, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

// Sent returns the messages that have reached the service.
func (s *Service) Sent() []Sent { return locked(s, func() []Sent { return slices.Clone(s.sent) }) }

// Calls returns a line for each of the other requests.
func (s *Service) Calls() []string {
	return locked(s, func() []string { return slices.Clone(s.calls) })
}

// Dials counts the connections that were made.
func (s *Service) Dials() int { return locked(s, func() int { return s.dials }) }

// Client returns the client of the latest connection.
func (s *Service) Client() *whatsmeow.Client {
	return locked(s, func() *whatsmeow.Client { return s.current.Client })
}

// Host puts a file where a message with this path finds it.
func (s *Service) Host(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string][]byte{}
	}
	s.files[path] = content
}

// Emit gives events to the latest connection, which must accept them.
func (s *Service) Emit(t testing.TB, all ...any) {
	t.Helper()
	c := locked(s, func() *connection { return s.current })
	for _, event := range all {
		if !c.handle(event) {
			t.Fatalf("a %T was not stored", event)
		}
	}
}

// Pair links an account to the service.
func (s *Service) Pair(t testing.TB, a *account.Account) {
	t.Helper()
	if err := a.Pair(t.Context(), account.Pairing{Show: func(string) {}, Linked: func() {}}); err != nil {
		t.Fatal(err)
	}
}

// Open returns an account on a data folder, as a process of its own would have it.
func (s *Service) Open(t testing.TB, dir string) *account.Account {
	t.Helper()
	history, err := store.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { history.Close() })
	return &account.Account{Store: history, Network: s.Network}
}

// Run runs an account until stop is called or the test ends.
func Run(t testing.TB, a *account.Account) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { a.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// Await returns once something is true of the history.
func Await(t testing.TB, a *account.Account, holds func(*store.Tx) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if ok, err := store.Get(t.Context(), a.Store, holds); ok && err == nil {
			return
		}
	}
	t.Fatal("what was awaited did not happen")
}

// IsConnected is something to await.
func IsConnected(tx *store.Tx) bool {
	return tx.Connection().State == store.Connected
}

type connection struct {
	*whatsmeow.Client
	service *Service
	handle  whatsmeow.EventHandlerWithSuccessStatus
	pairing chan whatsmeow.QRChannelItem
}

func (c *connection) note(format string, args ...any) {
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	c.service.calls = append(c.service.calls, fmt.Sprintf(format, args...))
}

func (c *connection) AddEventHandlerWithSuccessStatus(handle whatsmeow.EventHandlerWithSuccessStatus) uint32 {
	c.handle = handle
	return 0
}

func (c *connection) IsConnected() bool { return true }

func (c *connection) GetQRChannel(context.Context) (<-chan whatsmeow.QRChannelItem, error) {
	c.pairing = make(chan whatsmeow.QRChannelItem, 3)
	return c.pairing, nil
}

func (c *connection) PairPhone(context.Context, string, bool, whatsmeow.PairClientType, string) (string, error) {
	return "ABCD-EFGH", nil
}

func (c *connection) ConnectContext(ctx context.Context) error {
	c.service.mu.Lock()
	c.service.current = c
	c.service.dials++
	c.service.mu.Unlock()
	if c.pairing == nil {
		c.handle(&events.Connected{})
		return nil
	}
	if c.service.Refusal != nil {
		c.pairing <- *c.service.Refusal
		c.handle(&events.Disconnected{})
		return nil
	}
	c.Store.ID, c.Store.LID = new(types.NewADJID(OwnPhone, 0, 7)), LID(OwnLID)
	c.Store.Account = &waAdv.ADVSignedDeviceIdentity{
		Details:             []byte{0},
		AccountSignature:    make([]byte, 64),
		AccountSignatureKey: make([]byte, 32),
		DeviceSignature:     make([]byte, 64),
	}
	c.pairing <- whatsmeow.QRChannelItem{Event: whatsmeow.QRChannelEventCode, Code: "first"}
	c.pairing <- whatsmeow.QRChannelItem{Event: whatsmeow.QRChannelEventCode, Code: "second"}
	c.pairing <- whatsmeow.QRChannelSuccess
	if err := c.Store.Save(ctx); err != nil {
		return err
	}
	return c.Store.LIDs.PutLIDMapping(ctx, c.Store.LID, Phone(OwnPhone))
}

func (c *connection) SendMessage(
	ctx context.Context, to types.JID, message *waE2E.Message, extra ...whatsmeow.SendRequestExtra,
) (response whatsmeow.SendResponse, err error) {
	sent := Sent{to, extra[0].ID, message}
	c.service.mu.Lock()
	c.service.sent = append(c.service.sent, sent)
	c.service.mu.Unlock()
	if secret := message.GetMessageContextInfo().GetMessageSecret(); secret != nil { // as the real one does
		err = c.Store.MsgSecrets.PutMessageSecret(ctx, to, c.Store.LID, sent.ID, secret)
	}
	if err == nil && c.service.OnSend != nil {
		err = c.service.OnSend(ctx, sent)
	}
	return response, err
}

func (c *connection) UploadReader(
	_ context.Context, r io.Reader, _ io.ReadWriteSeeker, kind whatsmeow.MediaType,
) (whatsmeow.UploadResponse, error) {
	if c.service.OnUpload != nil {
		c.service.OnUpload()
	}
	content, err := io.ReadAll(r)
	path := fmt.Sprintf("/%x?signed", sha256.Sum256(content))
	c.service.Host(path, content)
	c.note("upload %s", kind)
	return whatsmeow.UploadResponse{DirectPath: path, FileLength: uint64(len(content))}, err
}

func (c *connection) DownloadToFile(_ context.Context, m whatsmeow.DownloadableMessage, to whatsmeow.File) error {
	content := locked(c.service, func() []byte { return c.service.files[m.GetDirectPath()] })
	if content == nil {
		return whatsmeow.ErrMediaDownloadFailedWith403
	}
	c.note("download %s", m.GetDirectPath())
	_, err := to.Write(content)
	return err
}

func (c *connection) SendAppState(_ context.Context, patch appstate.PatchInfo) error {
	c.note("patch %s", patch.Mutations[0].Index)
	return nil
}

func (c *connection) MarkRead(
	_ context.Context, ids []string, _ time.Time, _, from types.JID, _ ...types.ReceiptType,
) error {
	c.note("read %s from %s", ids, from.User)
	return nil
}

func (c *connection) SetDisappearingTimer(_ context.Context, _ types.JID, timer time.Duration, _ time.Time) error {
	c.note("timer %s", timer)
	return nil
}

func (c *connection) UpdateBlocklist(
	_ context.Context, jid types.JID, action events.BlocklistChangeAction,
) (*types.Blocklist, error) {
	c.note("%s %s", action, jid.User)
	return &types.Blocklist{}, nil
}

func (c *connection) GetJoinedGroups(context.Context) ([]*types.GroupInfo, error) {
	return c.service.Groups, nil
}

func (c *connection) GetGroupInfo(_ context.Context, jid types.JID) (*types.GroupInfo, error) {
	for _, group := range c.service.Groups {
		if group.JID == jid {
			return group, nil
		}
	}
	return nil, whatsmeow.ErrNotInGroup
}

func (c *connection) CreateGroup(_ context.Context, request whatsmeow.ReqCreateGroup) (*types.GroupInfo, error) {
	group := &types.GroupInfo{JID: types.NewJID("777", types.GroupServer), Participants: admit(request.Participants)}
	group.Name = request.Name
	return group, nil
}

// admit refuses the numbers that end in 403, as WhatsApp does people who must be invited.
func admit(jids []types.JID) (members []types.GroupParticipant) {
	for _, jid := range jids {
		member := types.GroupParticipant{JID: jid}
		if jid.UserInt()%1000 == 403 {
			member.Error = 403
		}
		members = append(members, member)
	}
	return members
}

func (c *connection) UpdateGroupParticipants(
	_ context.Context, _ types.JID, jids []types.JID, action whatsmeow.ParticipantChange,
) ([]types.GroupParticipant, error) {
	c.note("%s %s", action, jids)
	return admit(jids), nil
}

func (c *connection) LeaveGroup(_ context.Context, jid types.JID) error {
	c.note("leave %s", jid.User)
	return nil
}

func (c *connection) GetGroupInviteLink(context.Context, types.JID, bool) (string, error) {
	return whatsmeow.InviteLinkPrefix + "CODE", nil
}

func (c *connection) JoinGroupWithLink(_ context.Context, code string) (types.JID, error) {
	c.note("join %s", code)
	return c.service.Groups[0].JID, nil
}

func (c *connection) IsOnWhatsApp(_ context.Context, phones []string) ([]types.IsOnWhatsAppResponse, error) {
	jid := Phone(phones[0][1:])
	return []types.IsOnWhatsAppResponse{{JID: jid, IsIn: jid.UserInt()%1000 != 404}}, nil
}

func (c *connection) GetProfilePictureInfo(
	context.Context, types.JID, *whatsmeow.GetProfilePictureParams,
) (*types.ProfilePictureInfo, error) {
	return nil, whatsmeow.ErrProfilePictureUnauthorized
}

func (c *connection) GetUserInfo(_ context.Context, jids []types.JID) (map[types.JID]types.UserInfo, error) {
	return map[types.JID]types.UserInfo{jids[0]: {Status: "At work"}}, nil
}

func (c *connection) TryFetchPrivacySettings(context.Context, bool) (*types.PrivacySettings, error) {
	return &types.PrivacySettings{LastSeen: types.PrivacySettingContacts}, nil
}

func (c *connection) GetBlocklist(context.Context) (*types.Blocklist, error) {
	return &types.Blocklist{JIDs: []types.JID{Phone("15550100666")}}, nil
}

func (c *connection) GetSubscribedNewsletters(context.Context) ([]*types.NewsletterMetadata, error) {
	channel := &types.NewsletterMetadata{ID: types.NewJID("55", types.NewsletterServer)}
	channel.ThreadMeta.Name.Text = "Weather"
	return []*types.NewsletterMetadata{channel}, nil
}
