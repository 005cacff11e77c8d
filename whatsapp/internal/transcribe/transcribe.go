// Package transcribe turns voice notes into text, through an endpoint like OpenAI's /audio/transcriptions.
package transcribe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

// A Transcriber sends an account's recordings to one endpoint.
type Transcriber struct {
	Account    *account.Account
	Endpoint   *url.URL
	Model, Key string
}

// ParseEndpoint returns the endpoint for an address, which may be that of the API or of the endpoint itself.
func ParseEndpoint(address string) (*url.URL, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("not an address such as http://127.0.0.1:8080/v1")
	}
	switch path := strings.TrimSuffix(endpoint.Path, "/"); {
	case path == "":
		return endpoint.JoinPath("/v1/audio/transcriptions"), nil
	case strings.HasSuffix(path, "/v1"):
		return endpoint.JoinPath("audio/transcriptions"), nil
	}
	return endpoint, nil
}

const (
	idle     = 2 * time.Second
	maxPause = 5 * time.Minute
	maxSize  = 25 << 20 // OpenAI's limit
)

// Run transcribes each voice note, the newest first, until ctx ends.
func (t *Transcriber) Run(ctx context.Context) {
	for pause := idle; ctx.Err() == nil; {
		if err := t.catchUp(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("cannot transcribe", "error", err)
			pause = min(2*pause, maxPause)
		} else {
			pause = idle
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Waiting returns the notes that are next. Another endpoint or model gets new tries at those that failed.
func (t *Transcriber) Waiting(tx *store.Tx) []store.ID { return tx.Untranscribed(t.name()) }

func (t *Transcriber) name() string { return t.Endpoint.Host + t.Endpoint.Path + " " + t.Model }

// catchUp works through the waiting notes, until a failure that the next would meet too.
func (t *Transcriber) catchUp(ctx context.Context) error {
	waiting, err := store.Get(ctx, t.Account.Store, t.Waiting)
	if err != nil {
		return err
	}
	var faults []error
	for _, id := range waiting {
		_, err := t.Transcript(ctx, id)
		faults = append(faults, err)
		if err != nil && !isOfTheNote(err) {
			break
		}
	}
	return errors.Join(faults...)
}

// isOfTheNote reports whether a failure lies in the recording, and not in the endpoint or the way to it.
func isOfTheNote(err error) bool {
	failure, ok := errors.AsType[*wicket.Error](err)
	return ok && failure.Code != wicket.Unavailable
}

// Transcript returns what a recording says. The endpoint is asked only if no process has asked it before.
func (t *Transcriber) Transcript(ctx context.Context, id store.ID) (string, error) {
	history := t.Account.Store
	const locks = 13 // with a few, a caller seldom waits behind the backlog
	unlock, err := history.Lock(ctx, fmt.Sprint("transcribe-", id%locks))
	if err != nil {
		return "", err
	}
	defer unlock()
	m, err := store.Get(ctx, history, func(tx *store.Tx) store.Message { return tx.Message(id) })
	if err != nil {
		return "", err
	}
	if m.Transcript != nil {
		return *m.Transcript, nil
	}
	text, err := t.ask(ctx, m)
	if err != nil && !isOfTheNote(err) {
		return "", err
	}
	// An answer is kept even if its caller has gone.
	return text, errors.Join(err, history.Write(context.WithoutCancel(ctx), func(tx *store.Tx) {
		if err != nil {
			tx.SetTranscript(id, nil, t.name())
		} else {
			tx.SetTranscript(id, &text, t.name())
		}
	}))
}

func (t *Transcriber) ask(ctx context.Context, m store.Message) (string, error) {
	file, err := m.Attachment, error(nil)
	if file.Size <= maxSize { // as its sender says; the download then tells the truth
		if file, err = t.Account.Attachment(ctx, m); err != nil {
			return "", err
		}
	}
	if file.Size > maxSize {
		return "", wicket.Errorf(wicket.TooLarge, "the recording is larger than %d MiB", maxSize>>20)
	}
	audio, err := os.ReadFile(t.Account.Store.Path(file.File))
	if err != nil {
		return "", wicket.Errorf(wicket.NotFound, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	request, err := t.request(ctx, filepath.Ext(file.File), audio)
	if err != nil {
		return "", err
	}
	// A redirect could take the recording to a host that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", wicket.Errorf(wicket.Unavailable, "the transcription endpoint: %v", errors.Unwrap(err))
	}
	defer response.Body.Close()
	return readAnswer(response)
}

// request names the file by its format alone, by which an endpoint chooses its decoder.
func (t *Transcriber) request(ctx context.Context, extension string, audio []byte) (*http.Request, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "note"+extension)
	if err != nil {
		return nil, err
	}
	_, err = part.Write(audio)
	err = errors.Join(err, form.WriteField("model", t.Model), form.WriteField("response_format", "json"), form.Close())
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.Endpoint.String(), &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if t.Key != "" {
		request.Header.Set("Authorization", "Bearer "+t.Key)
	}
	return request, nil
}

func readAnswer(response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err != nil {
		return "", wicket.Errorf(wicket.Unavailable, "the transcription endpoint: %v", err)
	}
	var answer struct {
		Text *string `json:"text"`
	}
	err = json.Unmarshal(body, &answer, jsontext.AllowInvalidUTF8(true))
	if response.StatusCode == http.StatusOK && err == nil && answer.Text != nil {
		// Whisper writes a sound that is no speech in brackets, as [BLANK_AUDIO] or (music).
		if regexp.MustCompile(`^(\s|\[[^]]*]|\([^)]*\))*$`).MatchString(*answer.Text) {
			return "", nil
		}
		return strings.Join(strings.Fields(*answer.Text), " "), nil
	}
	detail := fmt.Sprintf(": %.200s", body)
	code := wicket.Refused
	// A server that cannot decode a recording says so with any of these.
	if !slices.Contains([]int{200, 400, 413, 415, 422, 500}, response.StatusCode) {
		code, detail = wicket.Unavailable, "" // a refusal of the key may quote it
	}
	return "", wicket.Errorf(code, "the transcription endpoint answered %s%s", response.Status, detail)
}
