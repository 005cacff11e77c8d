// Package worker runs callers' code in child processes. A few characters of jq or
// JavaScript can take gigabytes or hours in one step that nothing interrupts,
// and only a process can be stopped there.
package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"wicket.example/wicket/internal/storage/share"
)

const (
	maxIdle  = 4
	idleTime = 5 * time.Minute
)

// A Pool lends out workers, and keeps an owner's last one warm. No process serves two owners.
type Pool struct {
	command []string
	places  *share.Calls

	mu     sync.Mutex
	idle   map[share.Owner]*idleProcess
	closed bool
}

type idleProcess struct {
	*process
	expiry *time.Timer
}

// NewPool returns a pool whose workers are the given command, which must call [Serve]. It starts none yet.
func NewPool(command ...string) *Pool {
	return &Pool{
		command: command,
		places:  share.NewCalls(),
		idle:    map[share.Owner]*idleProcess{},
	}
}

// A Worker is a process that one goroutine has taken.
type Worker struct {
	pool    *Pool
	owner   share.Owner
	process *process
	leave   func() // gives up its place
}

// Take waits until the owner may have another worker, which it must release.
func (p *Pool) Take(ctx context.Context, owner share.Owner) (*Worker, error) {
	leave, err := p.places.Take(ctx, owner)
	if err != nil {
		return nil, err
	}
	taken, err := p.processFor(owner)
	if err != nil {
		leave()
		return nil, err
	}
	return &Worker{pool: p, owner: owner, process: taken, leave: leave}, nil
}

// processFor returns the owner's warm process, or else a new one.
func (p *Pool) processFor(owner share.Owner) (*process, error) {
	warm, err := p.takeIdle(owner)
	if err != nil {
		return nil, err
	}
	if warm != nil && warm.alive() {
		return warm, nil
	}
	if warm != nil {
		warm.kill()
	}
	return start(p.command)
}

// Ask sends the parts of a request as one, and returns the reply. Past a limit
// or the end of ctx the process is killed, and the worker is of no more use.
func (w *Worker) Ask(ctx context.Context, limits Limits, request ...[]byte) ([]byte, error) {
	return w.process.ask(ctx, limits, request)
}

// Release gives the worker back.
func (w *Worker) Release() {
	if !w.pool.keep(w.owner, w.process) {
		w.process.kill()
	}
	w.leave()
}

// Close ends the idle workers. The others end as they are released.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, idle := range p.idle {
		idle.expiry.Stop()
		idle.kill()
	}
	clear(p.idle)
	return nil
}

func (p *Pool) takeIdle(owner share.Owner) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the program is ending")
	}
	idle := p.idle[owner]
	if idle == nil {
		return nil, nil
	}
	idle.expiry.Stop()
	delete(p.idle, owner)
	return idle.process, nil
}

// keep reports whether a process stays warm.
func (p *Pool) keep(owner share.Owner, released *process) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || !released.alive() || p.idle[owner] != nil || len(p.idle) >= maxIdle {
		return false
	}
	idle := &idleProcess{process: released}
	idle.expiry = time.AfterFunc(idleTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.idle[owner] == idle {
			delete(p.idle, owner)
			idle.kill()
		}
	})
	p.idle[owner] = idle
	return true
}
