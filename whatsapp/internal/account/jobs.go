package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

// A Request is something that takes the connection. It reaches the process that holds it as a job in the store.
type Request[Out any] interface {
	run(ctx context.Context, s *session, job int64) (Out, error)
}

// Nothing is the answer of a request that has none.
type Nothing struct{}

type runner func(context.Context, *session, store.Job) (any, error)

func runners() map[string]runner {
	return map[string]runner{
		store.SendJob:  decodeAndRun[Send],
		"React":        decodeAndRun[React],
		"Edit":         decodeAndRun[Edit],
		"Revoke":       decodeAndRun[Revoke],
		"Vote":         decodeAndRun[Vote],
		"Download":     decodeAndRun[Download],
		"MarkRead":     decodeAndRun[MarkRead],
		"UpdateChat":   decodeAndRun[UpdateChat],
		"DeleteChat":   decodeAndRun[DeleteChat],
		"SetLabel":     decodeAndRun[SetLabel],
		"CreateGroup":  decodeAndRun[CreateGroup],
		"UpdateGroup":  decodeAndRun[UpdateGroup],
		"GetInvite":    decodeAndRun[GetInvite],
		"JoinGroup":    decodeAndRun[JoinGroup],
		"GetProfiles":  decodeAndRun[GetProfiles],
		"GetSettings":  decodeAndRun[GetSettings],
		"SetAboutText": decodeAndRun[SetAboutText],
	}
}

func decodeAndRun[R Request[Out], Out any](ctx context.Context, s *session, job store.Job) (any, error) {
	var request R
	if err := json.Unmarshal([]byte(job.Input), &request, json.RejectUnknownMembers(true)); err != nil {
		return nil, otherVersion()
	}
	return request.run(ctx, s, job.ID)
}

func otherVersion() error {
	return wicket.Errorf(wicket.Unavailable, "another version of wicket-whatsapp holds the connection").
		WithHint("restart the chats that use it")
}

const (
	poll = 50 * time.Millisecond
	// maxWait is how long a request waits for the connection, and maxRun how long it may then take.
	maxWait = 20 * time.Second
	maxRun  = 5 * time.Minute
)

// newJob returns a job that is due now.
func newJob(tx *store.Tx, request any) store.Job {
	input, err := json.Marshal(request)
	tx.Fail(err)
	now := time.Now()
	return store.Job{
		Kind:    reflect.TypeOf(request).Name(),
		State:   store.Queued,
		Input:   string(input),
		Due:     now.Unix(),
		Expires: now.Add(maxWait).Unix(),
	}
}

// Do has a request done by the process that holds the connection, at most once.
func Do[Out any](ctx context.Context, a *Account, request Request[Out]) (out Out, err error) {
	var id int64
	err = a.Store.Write(ctx, func(tx *store.Tx) {
		tx.Fail(offline(tx.Connection()))
		id = tx.AddJob(newJob(tx, request))
	})
	if err != nil {
		return out, err
	}
	return await[Out](ctx, a, id)
}

// offline returns why there is no connection, unless there is one or may soon be.
func offline(c store.Connection) error {
	if c.State == store.Connected || c.State == store.Connecting {
		return nil
	}
	return wicket.Errorf(wicket.Unavailable, "WhatsApp is %s, so nothing was done", c.State).WithHint("%s", c.Detail)
}

// await returns a job's answer. If it gives up on a job that has not started, that never will.
func await[Out any](ctx context.Context, a *Account, id int64) (out Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait+maxRun)
	defer cancel()
	var job store.Job
	var connection store.Connection
	look := func(tx *store.Tx) { job, connection = tx.Job(id), tx.Connection() }
	for sleep(ctx, poll/2) && a.Store.Read(ctx, look) == nil {
		mayStart := job.State == store.Queued && time.Now().Unix() <= job.Expires && offline(connection) == nil
		if !mayStart && job.State != store.Running {
			break
		}
	}
	err = a.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) {
		tx.MoveJob(id, store.Queued, store.Failed, encodeFailure(notStarted(tx.Connection())))
		job = tx.Job(id)
	})
	if err != nil {
		return out, err
	}
	if job.State == store.Done {
		err = json.Unmarshal([]byte(job.Output), &out)
		return out, err
	}
	return out, FailureOf(job)
}

func notStarted(c store.Connection) error {
	if err := offline(c); err != nil {
		return err
	}
	return wicket.Errorf(wicket.Unavailable, "there was no free connection to WhatsApp in time, so nothing was done").
		WithHint("see get_status")
}

// FailureOf returns why a job is not done.
func FailureOf(job store.Job) *wicket.Error {
	failure := &wicket.Error{}
	if json.Unmarshal([]byte(job.Output), failure) == nil {
		return failure
	}
	if job.ID == 0 {
		return wicket.Errorf(wicket.Conflict, "it was cancelled")
	}
	return unconfirmed("the work was cut short")
}

// errUnconfirmed marks a failure after which WhatsApp may still have the message.
var errUnconfirmed = errors.New("unconfirmed")

func unconfirmed(why string) *wicket.Error {
	return wicket.Errorf(wicket.Unavailable, "WhatsApp has not confirmed this (%s), and it may have been done", why).
		WithHint("it is not tried again; have the owner look at the phone before you repeat it")
}

func encodeFailure(err error) string {
	failure, ok := errors.AsType[*wicket.Error](err)
	if !ok {
		failure = wicket.Errorf(wicket.Unavailable, "WhatsApp: %v", err)
	}
	return encode(failure)
}

// encode returns the JSON of an answer. Its text comes from strangers, and may not be UTF-8.
func encode(value any) string {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return encodeFailure(wicket.Errorf(wicket.Internal, "%v", err))
	}
	return string(encoded)
}

// work runs the jobs that send, or the others, one at a time. So messages
// leave in order, and none waits for a download.
func (s *session) work(ctx context.Context, sends bool) {
	for sleep(ctx, poll) {
		if err := s.runNext(sends); err != nil && ctx.Err() == nil {
			slog.Error("cannot run a job", "error", err)
			sleep(ctx, time.Second)
		}
	}
}

func (s *session) runNext(sends bool) error {
	var job store.Job
	var connection store.Connection
	err := s.Store.Read(s.open, func(tx *store.Tx) { job, connection = tx.DueJob(sends), tx.Connection() })
	if err != nil || job.ID == 0 {
		return err
	}
	moved := false
	move := func(from, to, output string) error {
		return s.Store.Write(s.open, func(tx *store.Tx) { moved = tx.MoveJob(job.ID, from, to, output) })
	}
	if time.Now().Unix() > job.Expires {
		return move(store.Queued, store.Failed, encodeFailure(notStarted(connection)))
	}
	if connection.State != store.Connected || !s.net.IsConnected() {
		return nil
	}
	if err := move(store.Queued, store.Running, ""); err != nil || !moved {
		return err
	}
	out, err := s.runJob(job)
	switch {
	case errors.Is(err, errUnconfirmed):
		return move(store.Running, store.Unconfirmed, encodeFailure(err))
	case err != nil:
		return move(store.Running, store.Failed, encodeFailure(err))
	}
	return move(store.Running, store.Done, encode(out))
}

func (s *session) runJob(job store.Job) (out any, err error) {
	// A panic here would end every chat's connection, and the next process would meet the same job.
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.Join(errUnconfirmed, unconfirmed(fmt.Sprint("a crash: ", cause)))
		}
	}()
	ctx, cancel := context.WithTimeout(s.open, maxRun)
	defer cancel()
	run := runners()[job.Kind]
	if run == nil {
		return nil, otherVersion()
	}
	return run(ctx, s, job)
}
