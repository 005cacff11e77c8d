package domain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) outboxOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("list_outbox", wicket.Read,
			"List drafts, scheduled messages, and those that failed or that WhatsApp has not confirmed.",
			reading(d, listOutbox)).
			FoundBy("queued queue pending upcoming waiting planned unsent going out later saved templates canned"),
		wicket.Op("schedule_message", wicket.Write,
			"Send a text at a later time. A server must be running then, or within the hour after.",
			writing(d, scheduleMessage)).
			FoundBy("queue delay timed future tomorrow tonight morning midnight am pm o'clock next week remind " +
				"reminder birthday automatically"),
		wicket.Op("save_draft", wicket.Write,
			"Save a text as a draft, without sending it.",
			writing(d, saveDraft)).
			FoundBy("compose prepare write keep store stash hold later yet template canned reusable"),
		wicket.Op("send_draft", wicket.Write,
			"Send a draft now, or try a failed message again.",
			d.sendDraft).
			FoundBy("saved prepared earlier template canned dispatch fire off go ahead retry resend"),
		wicket.Op("cancel_unsent", wicket.Destructive,
			"Cancel a scheduled message, or delete a draft.",
			writing(d, cancelUnsent)).
			FoundBy("stop abort unschedule call off discard throw away scrap queued pending planned " +
				"never mind saved template"),
	}
}

type outboxRow struct {
	ID      int64    `json:"id"`
	State   string   `json:"state"`
	Time    string   `json:"time"`
	To      string   `json:"to,omitzero"`
	Text    string   `json:"text,omitzero"`
	Message store.ID `json:"message,omitzero"`
	Error   string   `json:"error,omitzero"`
}

func (v view) outboxRow(job store.Job) outboxRow {
	message, err := account.MessageOf(job)
	v.Fail(err)
	r := outboxRow{
		ID:      job.ID,
		State:   job.State,
		Time:    time.Unix(job.Due, 0).Format(time.RFC3339),
		To:      cmp.Or(v.At(message.To).Title(), store.Party{JID: message.To}.Phone()),
		Text:    message.Text,
		Message: max(job.Message, 0),
	}
	if job.State == store.Failed || job.State == store.Unconfirmed {
		r.Error = account.FailureOf(job).Message
	}
	return r
}

type outboxParams struct {
	State string `json:"state,omitzero" enum:"draft,queued,failed,unconfirmed,done"`
	paging
}

func listOutbox(v view, in outboxParams) wicket.List[outboxRow] {
	position, limit := v.window(in.paging)
	return page(v, v.Outbox(in.State, position, limit+1), limit, v.outboxRow, from(position))
}

type scheduleParams struct {
	textParams
	At string `json:"at" jsonschema:"an ISO time, local unless it has an offset"`
}

func scheduleMessage(v view, in scheduleParams) outboxRow {
	at := v.moment("at", in.At)
	if !at.After(time.Now()) {
		v.invalid("at: is past; it is now %s", time.Now().Format(time.RFC3339))
	}
	message := addressing(composeText)(v, in.textParams)
	return v.outboxRow(v.Job(account.Schedule(v.Tx, message, at, in.Again)))
}

type draftParams struct {
	Text string `json:"text" alias:"message"`
	To   string `json:"to,omitzero"`
}

func saveDraft(v view, in draftParams) outboxRow {
	message := account.Send{Text: v.text(in.Text)}
	if in.To != "" {
		message = addressing(composeText)(v, textParams{target: target{To: in.To}, Text: in.Text})
	}
	return v.outboxRow(v.Job(account.SaveDraft(v.Tx, message)))
}

type outboxID struct {
	ID int64 `json:"id" jsonschema:"from list_outbox"`
}

// unsent returns an entry of the outbox that is in one of the states.
func (v view) unsent(id int64, states ...string) store.Job {
	job := v.Job(id)
	if job.Kind != store.SendJob {
		v.Fail(wicket.Errorf(wicket.NotFound, "the outbox has no %d", id))
	}
	if !slices.Contains(states, job.State) {
		v.Fail(wicket.Errorf(wicket.Conflict, "%d is %s, not %s", id, job.State, strings.Join(states, " or ")))
	}
	return job
}

type sendDraftParams struct {
	outboxID
	To    string `json:"to,omitzero" jsonschema:"if it has no recipient"`
	Again bool   `json:"again,omitzero"`
}

func (d *Domain) sendDraft(ctx context.Context, call *wicket.Call, in sendDraftParams) (row, error) {
	options := account.SendOptions{Again: in.Again}
	message, err := reading(d, func(v view, in sendDraftParams) account.Send {
		options.Replaces = v.unsent(in.ID, store.Draft, store.Failed)
		message, err := account.MessageOf(options.Replaces)
		v.Fail(err)
		switch {
		case message.To == "":
			return addressing(composeText)(v, textParams{target: target{To: v.need("to", in.To)}, Text: message.Text})
		case in.To != "" && v.Recipient(in.To, "").Address() != message.To:
			v.refuse("%d was written for %s", in.ID, v.outboxRow(options.Replaces).To)
		}
		return message
	})(ctx, call, in)
	if err != nil {
		return row{}, err
	}
	return d.send(ctx, call, message, options)
}

func cancelUnsent(v view, in outboxID) account.Nothing {
	job := v.unsent(in.ID, store.Draft, store.Queued, store.Failed)
	v.RemoveJob(job.ID, job.State)
	return account.Nothing{}
}
