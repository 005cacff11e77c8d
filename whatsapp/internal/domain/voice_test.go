package domain_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"

	"wicket.example/wicket/whatsapp/internal/store"
	"wicket.example/wicket/whatsapp/internal/transcribe"
)

// listen gives a chat an endpoint that follows OpenAI's API, and hears a recording's bytes as its words.
func (c *chat) listen(requests *atomic.Int32) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		file, header, err := r.FormFile("file")
		if err != nil || r.URL.Path != "/v1/audio/transcriptions" || header.Filename != "note.ogg" || r.FormValue("model") != "whisper-1" {
			http.NotFound(w, r)
			return
		}
		words, _ := io.ReadAll(file)
		switch {
		case r.Header.Get("Authorization") != "Bearer key":
			http.Error(w, "wrong: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		case string(words) == "corrupt":
			http.Error(w, "cannot decode", http.StatusBadRequest)
		case string(words) == "moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		default:
			fmt.Fprintf(w, `{"text":%q}`, words)
		}
	}))
	c.Cleanup(endpoint.Close)
	address, _ := transcribe.ParseEndpoint(endpoint.URL + "/v1")
	c.Transcriber = &transcribe.Transcriber{Account: c.Account, Endpoint: address, Model: "whisper-1", Key: "key"}
}

func (c *chat) voice(words string) *waE2E.Message {
	c.service.Host("/"+words, []byte(words))
	return &waE2E.Message{AudioMessage: &waE2E.AudioMessage{PTT: new(true), DirectPath: new("/" + words), Mimetype: new("audio/ogg; codecs=opus")}}
}

func TestEachVoiceNoteIsTranscribedOnceAndFoundByItsWords(t *testing.T) {
	c := paired(t)
	var requests atomic.Int32
	c.listen(&requests)
	note := c.voice("bring the umbrella")
	c.emit(message(ana, ana, "A", note), message(ana, ana, "B", c.voice(" [BLANK_AUDIO]")))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for range 2 {
		running.Go(func() { c.Transcriber.Run(ctx) })
	}
	c.await(func(tx *store.Tx) bool { return tx.Totals().Untranscribed == 0 })
	cancel()
	running.Wait()
	c.emit(history(ana, past("A", time.Now(), note)))
	found := c.call("search_messages", `{"query":"umbrella"}`)
	c.has(found, `"text":"bring the umbrella","kind":"voice"`)
	c.has(c.call("transcribe_voice", `{"id":%d}`, c.page(found).Data[0].ID), "umbrella")
	c.has(c.call("list_media", `{"wordless":true}`), `"Count":1`, "!umbrella")
	if requests.Load() != 2 {
		t.Errorf("got %d requests", requests.Load())
	}
}

func TestOnlyANotesOwnFaultsUseUpItsTries(t *testing.T) {
	c := paired(t)
	var requests atomic.Int32
	c.emit(message(ana, ana, "A", c.voice("corrupt")))
	c.has(c.call("transcribe_voice", `{"id":%d}`, c.last()), "error", "--transcribe")
	c.listen(&requests)
	for _, step := range []struct {
		key, says string
		waiting   int
	}{{"stale", "401", 1}, {"key", "cannot decode", 0}} {
		c.Transcriber.Key = step.key
		for range 3 {
			c.has(c.call("transcribe_voice", `{"id":%d}`, c.last()), "error", step.says, "!stale")
		}
		c.await(func(tx *store.Tx) bool { return len(c.Transcriber.Waiting(tx)) == step.waiting })
	}
	c.Transcriber.Model = "another"
	c.await(func(tx *store.Tx) bool { return len(c.Transcriber.Waiting(tx)) == 1 })
	c.Transcriber.Model = "whisper-1"
	c.emit(message(ana, ana, "B", c.voice("moved")))
	c.has(c.call("transcribe_voice", `{"id":%d}`, c.last()), "error", "307")
}
