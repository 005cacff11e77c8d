package domain_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waHistorySync"
	"go.mau.fi/whatsmeow/proto/waSyncAction"
	"go.mau.fi/whatsmeow/proto/waWeb"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/account/accounttest"
	"wicket.example/wicket/whatsapp/internal/store"
)

func past(id string, at time.Time, content *waE2E.Message) *waWeb.WebMessageInfo {
	return &waWeb.WebMessageInfo{Key: key(id), MessageTimestamp: new(uint64(at.Unix())), Message: content}
}

func history(chat types.JID, newestFirst ...*waWeb.WebMessageInfo) *events.HistorySync {
	conversation := &waHistorySync.Conversation{ID: new(chat.String())}
	for _, m := range newestFirst {
		conversation.Messages = append(conversation.Messages, &waHistorySync.HistorySyncMsg{Message: m})
	}
	return &events.HistorySync{Data: &waHistorySync.HistorySync{Conversations: []*waHistorySync.Conversation{conversation}}}
}

func TestANumberAndALIDBecomeOnePersonWheneverTheirLinkIsLearned(t *testing.T) {
	c := paired(t)
	ruiLID := accounttest.LID("900002")
	c.emit(message(rui, rui, "A", text("tea one")), message(trip, ruiLID, "B", text("tea two")),
		message(ruiLID, ruiLID, "C", text("tea three")), message(ruiLID, ruiLID, "A", text("tea one")))
	c.texts(c.call("list_messages", `{"sender":"Rui"}`), "tea one")
	linked := message(trip, ruiLID, "D", text("tea four"))
	linked.Info.SenderAlt = rui
	c.emit(linked)
	for _, name := range []string{"Rui", "+1 555 010-0002", "900002@lid"} {
		c.texts(c.call("search_messages", `{"query":"tea","sender":%q}`, name), "tea four|tea three|tea two|tea one")
	}
	c.texts(c.call("list_messages", `{"chat":"Rui"}`), "tea one|tea three")
	c.has(c.call("find_contacts", `{"query":"900002"}`), `[{"id":"+15550100002","name":"Rui Costa","lid":"900002@lid"}]`)
}

func TestOnlyItsAuthorEditsAMessageAndAnAdminMayDeleteIt(t *testing.T) {
	c := paired(t)
	wa := c.service.Client()
	c.emit(message(trip, rui, "A", text("at six")), message(trip, anaLID, "B", text("secret plan")),
		message(trip, anaLID, "E1", wa.BuildEdit(trip, "A", text("forged"))),
		message(trip, rui, "R1", wa.BuildRevoke(trip, ana, "B")))
	c.texts(c.call("list_messages", `{}`), "at six|secret plan")
	c.emit(message(trip, rui, "E2", wa.BuildEdit(trip, "A", text("at seven"))))
	c.has(c.call("search_messages", `{"query":"seven"}`), `"edited":true`)
	c.texts(c.call("search_messages", `{"query":"six"}`), "")
	c.emit(message(trip, anaLID, "R2", wa.BuildRevoke(trip, rui, "A")), message(trip, rui, "A", text("at six")))
	c.texts(c.call("list_messages", `{}`), "|secret plan")
	c.texts(c.call("search_messages", `{"query":"seven"}`), "")
}

func TestAHistorySyncKeepsWhatCameBeforeIt(t *testing.T) {
	c := paired(t)
	wa, then := c.service.Client(), time.Now().Add(-time.Hour)
	c.emit(message(ana, ana, "E", wa.BuildEdit(ana, "A", text("first, edited"))),
		&events.DeleteForMe{ChatJID: ana, MessageID: "C", Timestamp: time.Now()})
	second := past("B", then, &waE2E.Message{ExtendedTextMessage: &waE2E.ExtendedTextMessage{
		Text: new("second"), ContextInfo: &waE2E.ContextInfo{StanzaID: new("A")},
	}})
	second.Starred = new(true)
	second.Reactions = []*waWeb.Reaction{{Key: &waCommon.MessageKey{FromMe: new(true)}, Text: new("❤️")}}
	sync := history(anaLID, past("D", then, text("aside")), past("C", then, text("removed")), second, past("A", then, text("first")))
	c.emit(sync, sync)
	c.texts(c.call("list_messages", `{"chat":"Ana"}`), "first, edited|second|aside")
	c.texts(c.call("list_messages", `{"reaction":"❤"}`), "second")
	starred := c.call("list_messages", `{"label":"starred"}`)
	c.texts(c.call("get_context", `{"id":%d,"thread":true}`, c.page(starred).Data[0].ID), "first, edited|second")
	c.emit(&events.ClearChat{JID: ana, Timestamp: time.Now(), Action: &waSyncAction.ClearChatAction{}}, sync)
	c.texts(c.call("list_messages", `{}`), "")
}

func TestAnImportedChatJoinsTheLiveOneWithoutDoubles(t *testing.T) {
	c := unpaired(t)
	c.load("Ana Silva", "Ana Silva: older", "Me: mine", "Ana Silva: in both")
	c.pair()
	c.emit(history(ana, past("A", time.Date(2024, 3, 13, 10, 2, 41, 0, time.Local), text("in both"))))
	c.texts(c.call("list_messages", `{"chat":"+15550100001"}`), "older|mine|in both")
	c.has(c.load("Ana Silva", "Ana Silva: older", "Me: mine", "Ana Silva: in both"), "+0 =3")
	c.has(c.call("send_message", `{"to":"Ana","text":"hi"}`), `"sender":"Me"`)
}

func TestReactionsAndReceiptsAreKeptForEachPerson(t *testing.T) {
	c := paired(t)
	wa := c.service.Client()
	c.emit(message(trip, me, "A", text("news")),
		message(trip, rui, "R1", wa.BuildReaction(trip, me, "A", "👍")),
		message(trip, anaLID, "R2", wa.BuildReaction(trip, me, "A", "😮")),
		message(trip, ana, "R3", wa.BuildReaction(trip, me, "A", "")),
		&events.Receipt{MessageSource: types.MessageSource{Chat: trip, Sender: anaLID}, MessageIDs: []string{"A"}, Type: types.ReceiptTypeRead})
	c.has(c.call("get_message", `{"id":%d}`, c.last()), `"👍":["Rui Costa at`, `"read":["Ana Silva at`, "!😮")
}

func TestEncryptedVotesReplaceTheVotersEarlierOnes(t *testing.T) {
	c := paired(t)
	c.has(c.call("create_poll", `{"to":"Trip","question":"Where?","options":["Rome","Oslo"]}`), `"kind":"poll"`)
	poll, wa := c.last(), c.service.Client()
	// Ana's phone encrypts as whatsmeow does, under her own address.
	device := *wa.Store
	device.LID = anaLID
	info := types.MessageInfo{MessageSource: types.MessageSource{Chat: trip, Sender: me, IsGroup: true}, ID: c.service.Sent()[0].ID}
	for _, option := range []string{"Rome", "Oslo"} {
		vote, err := whatsmeow.NewClient(&device, nil).BuildPollVote(t.Context(), &info, []string{option})
		if err != nil {
			t.Fatal(err)
		}
		c.emit(message(trip, anaLID, option, vote))
	}
	c.has(c.call("vote", `{"id":%d,"options":["Rome","Oslo"]}`, poll), "error", "choose 1")
	c.has(c.call("vote", `{"id":%d,"options":["Oslo"]}`, poll))
	c.has(c.call("get_message", `{"id":%d}`, poll), `[{"option":"Rome","count":0},{"option":"Oslo","count":2,"voters":["Ana Silva","me"]}]`)
}

func TestMediaIsDownloadedOnceByItsSignedPathAndErasedWithItsMessage(t *testing.T) {
	c := paired(t)
	photo := func(path string) *waE2E.Message {
		return &waE2E.Message{ImageMessage: &waE2E.ImageMessage{DirectPath: &path, Mimetype: new("image/png"), Caption: new("the map")}}
	}
	c.service.Host("/v/1?oh=signed", []byte("PNG"))
	c.emit(message(ana, ana, "A", photo("/v/1?oh=signed")))
	c.has(c.call("get_media", `{"id":%d}`, c.last()), `.png","mime":"image/png","size":3`)
	c.has(c.call("get_media", `{"id":%d,"show":true}`, c.last()), `{"type":"image","mimeType":"image/png","data":"UE5H"}`)
	if calls := c.service.Calls(); len(calls) != 1 {
		t.Errorf("got %q", calls)
	}
	c.emit(message(ana, ana, "R", c.service.Client().BuildRevoke(ana, types.EmptyJID, "A")))
	if files, _ := os.ReadDir(c.Account.Store.Path("")); len(files) != 0 {
		t.Errorf("still there: %v", files)
	}
	c.emit(message(ana, ana, "B", photo("/expired")))
	c.has(c.call("get_media", `{"id":%d}`, c.last()), "error", "no longer has")
	c.emit(message(ana, ana, "C", &waE2E.Message{ViewOnceMessageV2: &waE2E.FutureProofMessage{Message: photo("/v/1?oh=signed")}}))
	c.has(c.call("get_media", `{"id":%d}`, c.last()), "error", "view_once")
}

func TestAMessageThatCouldNotBeDecryptedShowsUntilItCan(t *testing.T) {
	c := paired(t)
	late := message(ana, ana, "A", text("at last"))
	c.emit(&events.UndecryptableMessage{Info: late.Info}, message(types.StatusBroadcastJID, rui, "S", text("my story")),
		message(trip, rui, "K", &waE2E.Message{SenderKeyDistributionMessage: &waE2E.SenderKeyDistributionMessage{GroupID: new("x")}}))
	c.has(c.call("list_messages", `{}`), `"kind":"unreadable"`, `"Count":1`)
	c.emit(late)
	c.texts(c.call("list_messages", `{}`), "at last")
	c.has(c.call("list_chats", `{"state":"unread"}`), `"name":"Ana Silva","unread":1`)
}

func TestChangesOnThePhoneReachChatsGroupsAndLabels(t *testing.T) {
	c := paired(t)
	c.emit(&events.GroupInfo{JID: trip, Name: &types.GroupName{Name: "Rome"}, Leave: []types.JID{rui}, Promote: []types.JID{me}},
		&events.Mute{JID: trip, Action: &waSyncAction.MuteAction{Muted: new(true), MuteEndTimestamp: new(int64(-1))}},
		&events.Archive{JID: trip, Action: &waSyncAction.ArchiveChatAction{Archived: new(true)}},
		&events.LabelEdit{LabelID: "4", Action: &waSyncAction.LabelEditAction{Name: new("Paid")}},
		&events.LabelAssociationChat{JID: trip, LabelID: "4", Action: &waSyncAction.LabelAssociationAction{Labeled: new(true)}})
	c.has(c.call("get_chat", `{"chat":"Rome"}`), `"archived":true,"muted":true`, `"labels":["Paid"]`, `"admin":true,"is_me":true`, "!Rui")
	c.has(c.call("list_chats", `{"label":"paid"}`), "Rome")
	if err := c.service.Client().Store.Contacts.PutContactName(t.Context(), rui, "Rui Senior", "Rui Senior"); err != nil {
		t.Fatal(err)
	}
	c.emit(&events.AppStateSyncComplete{})
	c.has(c.call("find_contacts", `{"query":"senior"}`), "+15550100002")
}

func TestALostConnectionIsSaidPlainly(t *testing.T) {
	for want, event := range map[string]any{
		"logged out":          &events.LoggedOut{Reason: events.ConnectFailureLoggedOut},
		"outdated":            &events.ClientOutdated{},
		"temporarily banned":  &events.TemporaryBan{Code: events.TempBanBlockedByUsers},
		"connected elsewhere": &events.StreamReplaced{},
	} {
		t.Run(want, func(t *testing.T) {
			c := paired(t)
			c.emit(event)
			c.has(c.call("get_status", `{}`), want)
			c.has(c.call("list_messages", `{}`), "new messages are missing", want)
			c.has(c.call("send_message", `{"to":"Ana","text":"hi"}`), "error", want, "nothing was done")
		})
	}
}

func TestAMessageWaitsForAReconnection(t *testing.T) {
	c := paired(t)
	c.emit(&events.Disconnected{})
	reply := make(chan string)
	go func() { reply <- c.call("send_message", `{"to":"Ana","text":"hi"}`) }()
	c.await(func(tx *store.Tx) bool { return tx.Outbox(store.Queued, 0, 1) != nil })
	c.emit(&events.Connected{})
	if got := <-reply; !strings.Contains(got, `"text":"hi"`) {
		t.Error(got)
	}
}
