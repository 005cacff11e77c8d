package embed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/storage/textfile"
)

const (
	maxReply    = 32 << 20
	maxAttempts = 4
	// A service may have to load its model first.
	requestTimeout = 2 * time.Minute
)

type request struct {
	Model           string   `json:"model"`
	Input           []string `json:"input"`
	Format          string   `json:"encoding_format,omitzero"`
	Dimensions      int      `json:"dimensions,omitzero"`
	OutputDimension int      `json:"output_dimension,omitzero"`
}

// request returns OpenAI's request or else Voyage's, which refuses the format "float" and the name "dimensions".
func (s *Service) request(input []string, voyage bool) request {
	if voyage {
		return request{Model: s.cfg.Model, Input: input, OutputDimension: s.cfg.Dimensions}
	}
	return request{Model: s.cfg.Model, Input: input, Format: "float", Dimensions: s.cfg.Dimensions}
}

// A statusError is a reply that is not a success.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("status %d", e.status)
	}
	return fmt.Sprintf("status %d: %s", e.status, e.message)
}

func (s *Service) send(ctx context.Context, r request, attempts int) ([][]float32, error) {
	body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		reply, err := s.post(ctx, body)
		busy := reply.status == http.StatusTooManyRequests || reply.status == http.StatusServiceUnavailable
		switch {
		case err != nil:
			return nil, err
		case reply.status == http.StatusOK:
			return readVectors(reply.body, len(r.Input))
		case attempt == attempts || !busy:
			return nil, &statusError{reply.status, s.complaint(reply.body)}
		}
		pause := 250 * time.Millisecond << attempt
		if seconds, err := strconv.Atoi(reply.retryAfter); err == nil {
			pause = time.Duration(min(seconds, 30)) * time.Second
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

type answer struct {
	status     int
	retryAfter string
	body       []byte
}

func (s *Service) post(ctx context.Context, body []byte) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return answer{}, errors.New("its URL is not valid")
	}
	post.Header.Set("Content-Type", "application/json")
	if s.cfg.APIKey != "" {
		post.Header.Set("Authorization", "Bearer "+s.cfg.APIKey)
	}
	// Stored texts go only where the config says.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(post)
	if err != nil {
		return answer{}, errors.Unwrap(err) // without the URL, which may hold a key
	}
	defer response.Body.Close()
	reply, err := textfile.ReadAll(response.Body, maxReply)
	if err != nil {
		err = fmt.Errorf("its reply: %w", err)
	}
	return answer{response.StatusCode, response.Header.Get("Retry-After"), reply}, err
}

// complaint returns the message of an error reply, on one line and without the key.
func (s *Service) complaint(reply []byte) string {
	message := messageIn(reply)
	if s.cfg.APIKey != "" {
		message = strings.ReplaceAll(message, s.cfg.APIKey, "[key]")
	}
	return clip.Line(message, 200)
}

// messageIn finds the message in an error reply, which services nest in objects and lists as they please.
func messageIn(value jsontext.Value) string {
	var text string
	var list []jsontext.Value
	var object map[string]jsontext.Value
	switch {
	case json.Unmarshal(value, &text) == nil:
		return text
	case json.Unmarshal(value, &list) == nil && len(list) > 0:
		return messageIn(list[0])
	case json.Unmarshal(value, &object) == nil:
		for _, name := range []string{"message", "error", "detail", "msg"} {
			text = cmp.Or(text, messageIn(object[name]))
		}
	}
	return text
}

func readVectors(reply []byte, n int) ([][]float32, error) {
	var list struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if json.Unmarshal(reply, &list) != nil || len(list.Data) != n {
		return nil, fmt.Errorf("its reply is not a list of %d embeddings", n)
	}
	placed := make([][]float32, n)
	for i, item := range list.Data {
		if item.Index != nil {
			i = *item.Index
		}
		size := len(item.Embedding)
		misplaced := i < 0 || i >= n || placed[i] != nil
		if misplaced || size == 0 || size > MaxDimensions || size != len(list.Data[0].Embedding) {
			return nil, fmt.Errorf("its reply has an embedding out of place, or of the wrong length: "+
				"%d numbers, of at most %d", size, MaxDimensions)
		}
		placed[i] = item.Embedding
	}
	return placed, nil
}
