package account

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

// SendOptions say how a message enters the outbox.
type SendOptions struct {
	// Again sends it even if the same message has just been sent.
	Again bool
	// Replaces is a draft or a failed job that it takes the place of.
	Replaces store.Job
}

// Send sends a message now, at most once, and returns its id in the history.
func (a *Account) Send(ctx context.Context, message Send, options SendOptions) (store.ID, error) {
	var id int64
	err := a.Store.Write(ctx, func(tx *store.Tx) {
		tx.Fail(offline(tx.Connection()))
		job := newJob(tx, message)
		if old := options.Replaces; old.ID != 0 && !tx.RemoveJob(old.ID, old.State) {
			tx.Fail(wicket.Errorf(wicket.Conflict, "%d has just been sent or cancelled", old.ID))
		}
		if !options.Again {
			tx.Fail(repeats(job, tx.SameJobs(job)))
		}
		id = tx.AddJob(job)
	})
	if err != nil {
		return 0, err
	}
	return await[store.ID](ctx, a, id)
}

// repeats refuses a job that looks like a second try at an earlier one, as after a crash or a lost answer.
func repeats(job store.Job, same []store.Job) error {
	windows := map[string]time.Duration{
		store.Queued:      10 * time.Minute,
		store.Running:     10 * time.Minute,
		store.Done:        10 * time.Minute,
		store.Unconfirmed: 24 * time.Hour,
	}
	for _, earlier := range same {
		due := time.Unix(earlier.Due, 0)
		if time.Unix(job.Due, 0).Sub(due).Abs() < windows[earlier.State] {
			return wicket.Errorf(wicket.Conflict, "the same message to this chat is in the outbox for %s, as %s",
				due.Format(time.RFC3339), earlier.State).WithHint("if a second one is meant, give again: true")
		}
	}
	return nil
}

// Schedule puts a message in the outbox for later, and returns its job's id. It is not sent over an hour late.
func Schedule(tx *store.Tx, message Send, at time.Time, again bool) int64 {
	tx.Fail(offline(tx.Connection()))
	job := newJob(tx, message)
	job.Due, job.Expires = at.Unix(), at.Add(time.Hour).Unix()
	if !again {
		tx.Fail(repeats(job, tx.SameJobs(job)))
	}
	return tx.AddJob(job)
}

// SaveDraft puts a message in the outbox that is not sent until it is asked for, and returns its job's id.
func SaveDraft(tx *store.Tx, message Send) int64 {
	job := newJob(tx, message)
	job.State = store.Draft
	return tx.AddJob(job)
}

// MessageOf returns the message of a job in the outbox.
func MessageOf(job store.Job) (message Send, err error) {
	err = json.Unmarshal([]byte(job.Input), &message)
	return message, err
}
