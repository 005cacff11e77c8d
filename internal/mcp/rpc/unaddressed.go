package rpc

import (
	"errors"
	"slices"
	"strings"

	"wicket.example/wicket/internal/mcp"
)

// unaddressedErrors holds what it takes to tell which request an error without an id is for.
type unaddressedErrors struct {
	errors      []*mcp.Error // those not yet delivered
	lastSuspect int64        // the last request that was sent before the newest of them came

	// Many peers answer a notification with such an error, which must fail no request.
	notifications int   // those that the peer may not have read yet
	notifiedAfter int64 // the last request that was sent before the newest of them
}

var errUnaddressed = errors.New("it refused several requests without saying which error is for which")

// Unaddressed reports whether m is a response without an id, or an error with one that no [Conn] gives out.
func (m Message) Unaddressed() bool {
	return m.Method == "" && (m.ID == nil || m.Error != nil && numberOf(m.ID) <= 0)
}

// Notifying says that a message which wants no answer is about to be sent. [Conn.Unaddressed] needs to know.
func (c *Conn) Notifying() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unaddressed.notifications++
	c.unaddressed.notifiedAfter = c.LastID
}

// Unaddressed takes an error that came without an id. It fails a request once no other message can be meant.
func (c *Conn) Unaddressed(failure *mcp.Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch d := &c.unaddressed; {
	case d.notifications > 0:
		d.notifications--
	case !strings.Contains(failure.Message, "notifications/"):
		d.errors = append(d.errors, failure)
		d.lastSuspect = c.LastID
		c.deliverUnaddressed()
	}
}

// answered notes that a request has had an answer of its own. The lock is held.
func (c *Conn) answered(number int64) {
	if number > c.unaddressed.notifiedAfter {
		c.unaddressed.notifications = 0
	}
	if c.unaddressed.errors != nil {
		c.deliverUnaddressed()
	}
}

// deliverUnaddressed fails the requests under suspicion if there is an error for each. The lock is held.
func (c *Conn) deliverUnaddressed() {
	d := &c.unaddressed
	var suspects []int64
	for number, w := range c.waiting {
		if number <= d.lastSuspect && w.method != "subscriptions/listen" { // which is never answered
			suspects = append(suspects, number)
		}
	}
	if len(suspects) > len(d.errors) {
		return
	}
	var failure error = d.errors[0]
	if slices.ContainsFunc(d.errors, func(e *mcp.Error) bool { return e.Message != d.errors[0].Message }) {
		failure = errUnaddressed
	}
	for _, number := range suspects {
		c.waiting[number].answer <- outcome{err: failure}
		delete(c.waiting, number)
	}
	d.errors = nil
}
