package keyring

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	system "github.com/zalando/go-keyring"
)

// Switch names the variable that, set to "off", keeps Wicket away from the system's keyring.
const Switch = "WICKET_KEYRING"

var errNoAnswer = errors.New("the system's keyring does not answer; if it is locked, unlock it")

// The library has one connection for the whole process, and so these are the process's too.
var (
	turn sync.Mutex
	// overdue counts the calls that have run out of time and still wait.
	overdue atomic.Int32
)

// call uses the library, which has no time limit and cannot be interrupted. A call that is given up on
// goes on until the keyring answers, and meanwhile the others fail at once.
func (k Keyring) call(ctx context.Context, wait time.Duration, use func() error) error {
	if os.Getenv(Switch) == "off" {
		return fmt.Errorf("%w, since %s is off", ErrAbsent, Switch)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if overdue.Load() > 0 {
		return errNoAnswer
	}
	done := make(chan error, 1)
	go func() { done <- k.inTurn(use) }()
	select {
	case err := <-done:
		return explain(err)
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		overdue.Add(1)
		go func() {
			<-done
			overdue.Add(-1)
		}()
		return errNoAnswer
	}
}

func (k Keyring) inTurn(use func() error) (err error) {
	turn.Lock()
	defer turn.Unlock()
	defer func() {
		if recover() != nil { // as the library does if the bus closes while it waits for the password
			err = errors.New("the connection was lost")
		}
	}()
	return k.connected(use)
}

// explain words the library's errors for a user.
func explain(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrAbsent):
		return err
	case errors.Is(err, system.ErrNotFound):
		return ErrGone
	case errors.Is(err, system.ErrUnsupportedPlatform):
		return ErrAbsent
	}
	return fmt.Errorf("the system's keyring is locked or has failed (%w); unlock it", err)
}
