package store

import "time"

// The states of the connection to WhatsApp.
const (
	NotPaired  = "not paired"
	LoggedOut  = "logged out"
	Connecting = "connecting"
	Connected  = "connected"
	Outdated   = "outdated"
	Stopped    = "stopped"
)

// A Connection is the state of the one connection, as the process that holds it last wrote it down.
type Connection struct{ State, Detail string }

// Connection returns the state of the connection.
func (tx *Tx) Connection() Connection {
	fields := func(c *Connection) []any { return []any{&c.State, &c.Detail} }
	return first(rows(tx, fields, `SELECT state, detail FROM connection`))
}

// SetConnection writes down the state of the connection.
func (tx *Tx) SetConnection(c Connection) {
	tx.exec(`UPDATE connection SET state = ?, detail = ?`, c.State, c.Detail)
}

// The states of a job. Once it is running, it returns to the queue only if it is known not to have acted.
const (
	Draft       = "draft"
	Queued      = "queued"
	Running     = "running"
	Done        = "done"
	Failed      = "failed"
	Unconfirmed = "unconfirmed"
)

// SendJob is the kind of job that sends a message. These are the outbox.
const SendJob = "Send"

// A Job is a request for the process that holds the connection.
type Job struct {
	ID          int64
	Kind, State string
	// Input is the request as JSON, and Output the answer or the error.
	Input, Output string
	// It may start from Due until Expires, in Unix seconds.
	Due, Expires int64
	// Message is what it has put in the history. That comes before the sending.
	Message ID
}

func (tx *Tx) jobs(clauses string, args ...any) []Job {
	fields := func(j *Job) []any {
		return []any{&j.ID, &j.Kind, &j.State, &j.Input, &j.Output, &j.Due, &j.Expires, &j.Message}
	}
	return rows(tx, fields, `SELECT id, kind, state, input, output, due, expires, message FROM jobs `+clauses, args...)
}

// AddJob adds a job, and returns its id. It drops those that ended long ago.
func (tx *Tx) AddJob(j Job) int64 {
	const day = 24 * time.Hour
	tx.exec(`DELETE FROM jobs WHERE state IN (?, ?, ?) AND due < iif(kind = ?, ?, ?)`, Done, Failed, Unconfirmed,
		SendJob, time.Now().Add(-30*day).Unix(), time.Now().Add(-day).Unix())
	return first(column[int64](tx, `INSERT INTO jobs (kind, state, input, due, expires) VALUES (?, ?, ?, ?, ?)
		RETURNING id`, j.Kind, j.State, j.Input, j.Due, j.Expires))
}

// Job returns a job, or the zero value.
func (tx *Tx) Job(id int64) Job { return first(tx.jobs(`WHERE id = ?`, id)) }

// DueJob returns the job whose turn it is, among those that send or among the others, or the zero value.
func (tx *Tx) DueJob(sends bool) Job {
	return first(tx.jobs(`WHERE state = ? AND due <= ? AND (kind = ?) = ? ORDER BY due, id LIMIT 1`,
		Queued, time.Now().Unix(), SendJob, sends))
}

// Outbox returns a page of the jobs that send, the latest first. An empty state stands for all but Done.
func (tx *Tx) Outbox(state string, offset, limit int) []Job {
	return tx.jobs(`WHERE kind = ? AND (state = ?2 OR ?2 = '' AND state <> ?) ORDER BY id DESC LIMIT ? OFFSET ?`,
		SendJob, state, Done, limit, offset)
}

// SameJobs returns the jobs with this one's request, the latest first.
func (tx *Tx) SameJobs(j Job) []Job {
	return tx.jobs(`WHERE kind = ? AND input = ? ORDER BY id DESC`, j.Kind, j.Input)
}

// MoveJob changes a job's state and output, if it is in the state from.
func (tx *Tx) MoveJob(id int64, from, to, output string) bool {
	return tx.exec(`UPDATE jobs SET state = ?, output = ? WHERE id = ? AND state = ?`, to, output, id, from)
}

// RemoveJob removes a job, if it is in the given state.
func (tx *Tx) RemoveJob(id int64, state string) bool {
	return tx.exec(`DELETE FROM jobs WHERE id = ? AND state = ?`, id, state)
}

// SetJobMessage notes the message that a job is about to send.
func (tx *Tx) SetJobMessage(id int64, message ID) {
	tx.exec(`UPDATE jobs SET message = ? WHERE id = ?`, message, id)
}

// RecoverJobs takes over from a process that ended while it ran jobs. A message that had not
// reached the history had not left, and returns to the queue. All else may have been done.
func (tx *Tx) RecoverJobs() {
	tx.exec(`UPDATE jobs SET state = iif(kind = ? AND message = 0, ?, ?) WHERE state = ?`,
		SendJob, Queued, Unconfirmed, Running)
}
