package domain_test

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waSyncAction"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/server"
	"wicket.example/wicket/whatsapp/internal/account/accounttest"
	"wicket.example/wicket/whatsapp/internal/domain"
	"wicket.example/wicket/whatsapp/internal/export"
	"wicket.example/wicket/whatsapp/internal/store"
)

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("", 5*3600+1800)
	slog.SetDefault(slog.New(slog.NewTextHandler(io.Discard, nil)))
	m.Run()
}

var (
	me     = accounttest.LID(accounttest.OwnLID)
	ana    = accounttest.Phone("15550100001")
	anaLID = accounttest.LID("900001")
	rui    = accounttest.Phone("15550100002")
	trip   = types.NewJID("4242", types.GroupServer)
)

// A chat is one server on a data folder, as an agent calls it.
type chat struct {
	testing.TB
	*domain.Domain
	server  *server.Server
	service *accounttest.Service
	stop    func()
}

func open(t testing.TB, service *accounttest.Service, dir string) *chat {
	d := &domain.Domain{Account: service.Open(t, dir)}
	s, err := server.New(server.Options{}, d.Build())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return &chat{TB: t, Domain: d, server: s, service: service}
}

func unpaired(t testing.TB) *chat { return open(t, &accounttest.Service{}, t.TempDir()) }

// paired returns a connected account that knows Ana, Rui and their group.
func paired(t *testing.T) *chat {
	t.Parallel()
	c := unpaired(t)
	c.pair()
	return c
}

func (c *chat) pair() {
	c.service.Groups = []*types.GroupInfo{{JID: trip, GroupName: types.GroupName{Name: "Trip"}, Participants: []types.GroupParticipant{
		{JID: me}, {JID: anaLID, PhoneNumber: ana, IsAdmin: true}, {JID: rui},
	}}}
	c.service.Pair(c, c.Account)
	c.connect()
	c.emit(contact(ana, "Ana Silva"), contact(rui, "Rui Costa"))
}

func (c *chat) connect() {
	c.stop = accounttest.Run(c, c.Account)
	c.await(func(tx *store.Tx) bool { return accounttest.IsConnected(tx) && tx.At(trip.String()).Name != "" })
}

func (c *chat) await(holds func(*store.Tx) bool) {
	c.Helper()
	accounttest.Await(c, c.Account, holds)
}

func (c *chat) emit(all ...any) {
	c.Helper()
	c.service.Emit(c, all...)
}

// call returns an operation's reply as JSON, or its error.
func (c *chat) call(operation, arguments string, args ...any) string {
	result, err := c.server.Invoke(c.Context(), server.Caller{}, "whatsapp/"+operation, jsontext.Value(fmt.Sprintf(arguments, args...)))
	if err != nil {
		return "error: " + err.Error()
	}
	reply, err := json.Marshal(struct {
		Data       any
		Count      *int
		Next, Note string
		Raw        jsontext.Value `json:",omitzero"`
	}{result.Data, result.Count, result.Next, result.Note, result.Raw}, json.Deterministic(true))
	if err != nil {
		c.Error(err)
	}
	return string(reply)
}

// has checks that a reply has each of the parts, and none of those that start with "!". It is no error unless one says so.
func (c *chat) has(reply string, parts ...string) {
	c.Helper()
	if strings.HasPrefix(reply, "error: ") && !strings.Contains(strings.Join(parts, ""), "error") {
		c.Fatal(reply)
	}
	for _, part := range parts {
		text, absent := strings.CutPrefix(part, "!")
		if strings.Contains(reply, text) == absent {
			c.Errorf("want %s in %s", part, reply)
		}
	}
}

type page struct {
	Data []struct {
		ID   store.ID `json:"id"`
		Text string   `json:"text"`
	}
	Next string
}

func (c *chat) page(reply string) (p page) {
	c.Helper()
	if err := json.Unmarshal([]byte(reply), &p); err != nil {
		c.Fatal(reply)
	}
	return p
}

// texts checks the texts of a reply's rows, joined by "|".
func (c *chat) texts(reply, want string) {
	c.Helper()
	var texts []string
	for _, row := range c.page(reply).Data {
		texts = append(texts, row.Text)
	}
	if got := strings.Join(texts, "|"); got != want {
		c.Errorf("got %q, want %q", got, want)
	}
}

// last returns the id of the latest message.
func (c *chat) last() store.ID {
	c.Helper()
	return c.page(c.call("list_messages", `{"limit":1}`)).Data[0].ID
}

func (c *chat) importFile(name, text string, options store.ImportOptions) string {
	c.Helper()
	file, err := export.Open(write(c, filepath.Join(c.TempDir(), name), text), export.Options{})
	if err != nil {
		return "error: " + err.Error()
	}
	defer file.Close()
	result, err := c.Account.Store.Import(c.Context(), file, options)
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprintf("%s +%d =%d", result.Chat, result.Added, result.Known)
}

// load imports a chat whose lines, "Sender: text", are a minute apart from 13 March 2024, 10:00.
func (c *chat) load(name string, lines ...string) string {
	c.Helper()
	var text strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&text, "%s - %s\n", time.Date(2024, 3, 13, 10, i, 0, 0, time.UTC).Format("02/01/2006, 15:04"), line)
	}
	return c.importFile("WhatsApp Chat with "+name+".txt", text.String(), store.ImportOptions{})
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func contact(jid types.JID, name string) *events.Contact {
	return &events.Contact{JID: jid, Action: &waSyncAction.ContactAction{FullName: &name}}
}

func message(chat, sender types.JID, id string, content *waE2E.Message) *events.Message {
	source := types.MessageSource{Chat: chat, Sender: sender, IsFromMe: sender == me, IsGroup: chat.Server == types.GroupServer}
	info := types.MessageInfo{MessageSource: source, ID: id, Timestamp: time.Now()}
	return (&events.Message{Info: info, RawMessage: content}).UnwrapRaw()
}

func text(words string) *waE2E.Message { return &waE2E.Message{Conversation: &words} }

func key(id string) *waCommon.MessageKey { return &waCommon.MessageKey{ID: &id} }
