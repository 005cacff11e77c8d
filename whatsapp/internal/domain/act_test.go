package domain_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/account/accounttest"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (c *chat) sent(want int) (last *waE2E.Message) {
	c.Helper()
	sent := c.service.Sent()
	if len(sent) != want {
		c.Fatalf("%d messages were sent, want %d", len(sent), want)
	}
	if want > 0 {
		last = sent[want-1].Message
	}
	return last
}

func TestASentMessageIsInTheHistoryAtOnceAndIsNotRepeatedByMistake(t *testing.T) {
	c := paired(t)
	c.has(c.call("send_message", `{"to":"Ana","text":"hello"}`), `"chat":"Ana Silva"`, "!unconfirmed")
	c.texts(c.call("search_messages", `{"query":"hello","sender":"me"}`), "hello")
	c.has(c.call("send_message", `{"to":"+15550100001","text":"hello"}`), "error", "again: true")
	if got := c.sent(1); got.GetConversation() != "hello" || c.service.Sent()[0].To != ana {
		t.Errorf("got %v", got)
	}
	c.emit(message(anaLID, me, c.service.Sent()[0].ID, text("hello")))
	c.has(c.call("send_message", `{"to":"Ana","text":"hello","again":true}`))
	c.texts(c.call("list_messages", `{}`), "hello|hello")
}

func TestAMessageWithNoAnswerStaysUnconfirmedUntilItsReceipt(t *testing.T) {
	c := unpaired(t)
	c.service.OnSend = func(_ context.Context, sent accounttest.Sent) error {
		if sent.To == rui {
			return fmt.Errorf("%w 479", whatsmeow.ErrServerReturnedError)
		}
		return whatsmeow.ErrMessageTimedOut
	}
	c.pair()
	c.has(c.call("send_message", `{"to":"Ana","text":"maybe"}`), "error", "may have been done")
	c.has(c.call("send_message", `{"to":"Rui","text":"refused"}`), "error", "479")
	c.has(c.call("list_messages", `{}`), `"unconfirmed":true`, "!refused")
	c.has(c.call("send_draft", `{"id":1}`), "error", "is unconfirmed")
	c.emit(&events.Receipt{MessageSource: types.MessageSource{Chat: anaLID, Sender: anaLID}, MessageIDs: []string{c.service.Sent()[0].ID}})
	c.has(c.call("list_messages", `{}`), "maybe", "!unconfirmed")
	c.has(c.call("list_outbox", `{}`), `"state":"failed"`, "!maybe")
}

func TestSeveralChatsShareOneConnectionAndAnotherTakesItOver(t *testing.T) {
	first := paired(t)
	dials := first.service.Dials()
	var others []*chat
	var sending sync.WaitGroup
	for i := range 3 {
		other := open(t, first.service, first.Account.Store.Dir)
		accounttest.Run(t, other.Account)
		others = append(others, other)
		sending.Go(func() { other.call("send_message", `{"to":"Ana","text":"from %d"}`, i) })
		sending.Go(func() { other.call("send_message", `{"to":"Ana","text":"the same from all"}`) })
	}
	sending.Wait()
	first.sent(4)
	if first.service.Dials() != dials {
		t.Error("a second connection was made")
	}
	first.stop()
	first.has(others[0].call("send_message", `{"to":"Ana","text":"later"}`), "later")
	if first.service.Dials() != dials+1 {
		t.Errorf("%d connections followed", first.service.Dials()-dials)
	}
}

func TestNothingIsSentToANameThatIsInDoubt(t *testing.T) {
	c := paired(t)
	stranger := accounttest.Phone("15550100666")
	posing := message(stranger, stranger, "A", text("new number"))
	posing.Info.PushName = "Mum"
	c.emit(posing, contact(accounttest.Phone("15550100003"), "Ana"))
	c.load("Old Friend", "Old Friend: hi")
	for to, want := range map[string]string{
		"Ana": "Ana Silva (person, id +15550100001)", "Mum": "calls themselves", "Old Friend": "only from an export",
		"0155 5010 0009": "+COUNTRY", "": "empty", "Ru": "no chat or person",
	} {
		c.has(c.call("send_message", `{"to":%q,"text":"hi"}`, to), "error", want)
	}
	c.sent(0)
	c.has(c.call("send_message", `{"to":"~Mum (+15550100666)","text":"hi"}`), `"chat":"~Mum (+15550100666)"`)
	c.has(c.call("send_message", `{"to":"+1 (555) 010-0009","text":"hi"}`), `"chat":"+15550100009"`)
}

func TestQuotesMentionsAndForwardsShowWhatTheyAre(t *testing.T) {
	c := paired(t)
	c.emit(message(trip, anaLID, "A", text("who drives?")))
	question := c.last()
	c.has(c.call("send_message", `{"to":"Rui","text":"x","reply_to":%d}`, question), "error", "not in the chat")
	c.has(c.call("send_message", `{"to":"Trip","text":"x","mentions":["+15550100009"]}`), "error", "no member")
	c.has(c.call("send_message", `{"to":"Trip","text":"I do","reply_to":%d,"mentions":["everyone"]}`, question), `"reply_to"`)
	reply := c.sent(1).GetExtendedTextMessage()
	info := reply.GetContextInfo()
	c.has(fmt.Sprintln(reply.GetText(), info.GetStanzaID(), info.GetParticipant(), info.GetQuotedMessage().GetConversation(), info.GetMentionedJID()),
		"I do @900001 @15550100002 A 900001@lid who drives? [900001@lid 15550100002@s.whatsapp.net]")
	c.has(c.call("forward_message", `{"id":%d,"to":"Rui"}`, question), "who drives?")
	if !c.sent(2).GetExtendedTextMessage().GetContextInfo().GetIsForwarded() {
		t.Error("the forward is not marked")
	}
}

func TestTheOwnersReactionsEditsAndDeletionsReachBothSides(t *testing.T) {
	c := paired(t)
	c.emit(message(trip, anaLID, "A", text("hers")))
	hers := c.last()
	c.has(c.call("react", `{"id":%d,"emoji":"👍"}`, hers))
	if key := c.sent(1).GetReactionMessage().GetKey(); key.GetID() != "A" || key.GetParticipant() != anaLID.String() || key.GetFromMe() {
		t.Errorf("got %v", key)
	}
	c.has(c.call("edit_message", `{"id":%d,"text":"x"}`, hers), "error", "owner sent")
	c.has(c.call("delete_message", `{"id":%d}`, hers), "error", "admin")
	c.has(c.call("send_message", `{"to":"Trip","text":"thw"}`))
	c.has(c.call("edit_message", `{"id":%d,"text":"the"}`, c.last()))
	c.has(c.call("list_messages", `{}`), `"reactions":"👍"`, `"text":"the"`)
	c.has(c.call("delete_message", `{"id":%d}`, c.last()))
	c.texts(c.call("list_messages", `{}`), "hers|")
	c.sent(4)
}

func TestOnlyFilesInTheNamedFoldersAreSent(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	folder := filepath.Join(home, "out")
	c := open(t, &accounttest.Service{}, filepath.Join(folder, "data"))
	c.pair()
	secret := write(t, filepath.Join(home, "outside", "secret.txt"), "secret")
	allowed := write(t, filepath.Join(folder, "plan.pdf"), "%PDF")
	c.has(c.call("send_file", `{"to":"Ana","path":%q}`, allowed), "error", "--files")
	c.Folders = []string{folder}
	write(t, filepath.Join(folder, ".env"), "secret")
	for link, target := range map[string]string{"file": secret, "dir": filepath.Dir(secret), "keys": "data/session.db", "env": ".env"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{secret, "../outside/secret.txt", "file", "dir/secret.txt", "keys", "data/session.db", ".env", "env", "none", ""} {
		c.has(c.call("send_file", `{"to":"Ana","path":%q}`, path), "error", "no file that may be sent")
	}
	c.has(c.call("send_file", `{"to":"Ana","path":"plan.pdf","as":"voice"}`), "error", "Opus")
	c.sent(0)
	c.has(c.call("send_file", `{"to":"Ana","path":%q,"caption":"the plan"}`, allowed), `"file":"plan.pdf"`)
	if got := c.sent(1).GetDocumentMessage(); got.GetMimetype() != "application/pdf" || got.GetFileLength() != 4 || got.GetCaption() != "the plan" {
		t.Errorf("got %v", got)
	}
	c.has(c.call("forward_message", `{"id":%d,"to":"Rui"}`, c.last()), `"file":"plan.pdf"`)
	page := binary.LittleEndian.AppendUint64([]byte("OggS\x00\x04"), 3*48000)
	write(t, filepath.Join(folder, "note.opus"), "OggS"+strings.Repeat("\x00", 24)+"OpusHead"+string(page))
	c.has(c.call("send_file", `{"to":"Ana","path":"note.opus"}`), `"kind":"voice"`)
	if got := c.sent(3).GetAudioMessage(); !got.GetPTT() || got.GetSeconds() != 3 || got.GetMimetype() != "audio/ogg; codecs=opus" {
		t.Errorf("got %v", got)
	}
}

func TestPlacesCardsAndStatusUpdatesAreSent(t *testing.T) {
	c := paired(t)
	c.emit(contact(rui, "Rui\nTEL:1"))
	c.has(c.call("send_location", `{"to":"Ana","latitude":41.9,"longitude":12.5,"name":"Rome"}`), `Rome\n41.9, 12.5`)
	c.has(c.call("send_contact", `{"to":"Ana","people":["Rui"]}`), "+15550100002")
	c.has(c.sent(2).GetContactMessage().GetVcard(), `FN:Rui\nTEL:1`+"\nTEL;type=CELL;waid=15550100002:+15550100002")
	c.has(c.call("set_status", `{"text":"away","as":"update"}`))
	if c.sent(3); c.service.Sent()[2].To != types.StatusBroadcastJID {
		t.Error("the update went elsewhere")
	}
}

func TestDraftsAndScheduledMessagesLeaveOnceAndOnlyWhenAsked(t *testing.T) {
	c := paired(t)
	c.has(c.call("save_draft", `{"text":"draft"}`), `"id":1,"state":"draft"`)
	c.has(c.call("schedule_message", `{"to":"Ana","text":"never","at":"2099-01-01T09:00"}`), `"id":2,"state":"queued"`)
	c.has(c.call("schedule_message", `{"to":"Ana","text":"past","at":"2020-01-01"}`), "error", "past")
	c.has(c.call("schedule_message", `{"to":"Ana","text":"soon","at":%q}`, time.Now().Add(3*time.Second).Format(time.RFC3339)))
	c.await(func(tx *store.Tx) bool { return tx.Job(3).State == store.Done })
	c.has(c.call("cancel_unsent", `{"id":3}`), "error", "is done")
	c.has(c.call("cancel_unsent", `{"id":2}`))
	c.has(c.call("send_draft", `{"id":1,"to":"Rui"}`), `"chat":"Rui Costa"`)
	c.has(c.call("send_draft", `{"id":1,"to":"Rui"}`), "error", "has no 1")
	c.has(c.call("list_outbox", `{}`), `"Count":0`)
	c.sent(2)

	err := c.Account.Store.Write(t.Context(), func(tx *store.Tx) {
		tx.AddJob(store.Job{Kind: store.SendJob, State: store.Queued, Input: `{"To":"` + ana.String() + `","Text":"late"}`, Due: 1, Expires: 2})
	})
	if err != nil {
		t.Fatal(err)
	}
	c.await(func(tx *store.Tx) bool { return tx.Outbox(store.Failed, 0, 1) != nil })
	c.sent(2)
}

func TestAChatsStateIsChangedOnWhatsAppAndHere(t *testing.T) {
	c := paired(t)
	c.emit(message(ana, ana, "A", text("hi")))
	c.has(c.call("mark_read", `{"chat":"Ana"}`))
	c.has(c.call("update_chat", `{"chat":"Ana","pin":true,"mute":"8h","disappearing":"7d","block":false}`))
	c.has(c.call("set_note", `{"chat":"Ana","note":"likes tea"}`))
	c.has(c.call("set_label", `{"label":"Lead","chat":"Ana"}`), "error", "no label")
	c.has(c.call("set_label", `{"label":"Lead"}`))
	c.has(c.call("set_label", `{"label":"lead","chat":"Ana"}`))
	c.has(c.call("set_label", `{"label":"starred","message":%d}`, c.last()))
	c.has(c.call("get_chat", `{"chat":"Ana"}`), `"pinned":true,"muted":true,"note":"likes tea"`, `"labels":["Lead"]`, "!unread")
	c.has(c.call("send_message", `{"to":"Ana","text":"fleeting"}`))
	if got := c.sent(1).GetExtendedTextMessage().GetContextInfo().GetExpiration(); got != 7*24*3600 {
		t.Errorf("it expires after %d", got)
	}
	c.has(c.call("delete_chat", `{"chat":"Ana"}`))
	c.texts(c.call("list_messages", `{}`), "")
	c.has(strings.Join(c.service.Calls(), "; "), "read [A] from 15550100001; patch [markChatAsRead 900001@lid]; patch [pin_v1 900001@lid]; "+
		"patch [mute 900001@lid]; timer 168h0m0s; unblock 15550100001; patch [label_edit 1]; patch [label_jid 1 900001@lid]; "+
		"patch [star 900001@lid A 0 0]; patch [deleteChat 900001@lid 0]")
}

func TestGroupsProfilesAndSettingsSayWhatWhatsAppAnswered(t *testing.T) {
	c := paired(t)
	c.has(c.call("create_group", `{"name":"Choir","members":["Ana","+15550100403"]}`), `"members":1`, "cannot add 15550100403")
	c.has(c.call("get_chat", `{"chat":"Choir"}`), "Ana Silva", "!403")
	c.has(c.call("update_group", `{"group":"Trip","add":["+15550100403"],"leave":true}`), "error", "cannot add 15550100403")
	c.has(c.call("update_group", `{"group":"Trip","promote":["Rui"],"leave":true}`))
	c.has(c.call("get_invite", `{"group":"Trip"}`), "https://chat.whatsapp.com/CODE")
	c.has(c.call("join_group", `{"link":"chat.whatsapp.com/CODE?mode=x"}`), `"name":"Trip"`)
	c.has(strings.Join(c.service.Calls(), "; "), "add [15550100403@s.whatsapp.net]; promote [15550100002@s.whatsapp.net]; leave 4242; join CODE")
	c.has(c.call("get_profile", `{"of":["Ana","+15550100404"]}`), `"about":"At work"`, `{"id":"+15550100404","on_whatsapp":false}`)
	c.has(c.call("get_settings", `{}`), `"last_seen":"contacts"`, `"blocked":["+15550100666"]`, "Weather")
}
