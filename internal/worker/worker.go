// Package worker runs callers' code in child processes. A few characters of jq or
// JavaScript can take gigabytes or hours in one step that nothing interrupts,
// and only a process can be stopped there.
package worker

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	maxBusy     = 16
	maxBusyEach = 4 // for one owner, so that nobody can take them all
	maxIdle     = 4
	idleTime    = 5 * time.Minute
)

// A Pool lends out workers, and keeps an owner's last one warm. No process serves two owners.
type Pool struct {
	command []string

	mu     sync.Mutex
	busy   map[string]int // by owner
	total  int
	freed  chan struct{} // closed and replaced whenever a worker comes back
	idle   map[string]*idleProcess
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
		busy:    map[string]int{},
		freed:   make(chan struct{}),
		idle:    map[string]*idleProcess{},
	}
}

// A Worker is a process that one goroutine has taken.
type Worker struct {
	pool    *Pool
	owner   string
	process *process
}

// Take waits until the owner may have another worker, which it must release.
func (p *Pool) Take(ctx context.Context, owner string) (*Worker, error) {
	if err := p.waitForRoom(ctx, owner); err != nil {
		return nil, err
	}
	taken := p.takeIdle(owner)
	if taken != nil && taken.alive() {
		return &Worker{pool: p, owner: owner, process: taken}, nil
	}
	if taken != nil {
		taken.kill()
	}
	started, err := start(p.command)
	if err != nil {
		p.makeRoom(owner)
		return nil, err
	}
	return &Worker{pool: p, owner: owner, process: started}, nil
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
	w.pool.makeRoom(w.owner)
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

func (p *Pool) waitForRoom(ctx context.Context, owner string) error {
	p.mu.Lock()
	for p.total >= maxBusy || p.busy[owner] >= maxBusyEach {
		freed := p.freed
		p.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
		p.mu.Lock()
	}
	defer p.mu.Unlock()
	if p.closed {
		return errors.New("the program is ending")
	}
	p.total++
	p.busy[owner]++
	return nil
}

func (p *Pool) makeRoom(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total--
	p.busy[owner]--
	if p.busy[owner] == 0 {
		delete(p.busy, owner)
	}
	close(p.freed)
	p.freed = make(chan struct{})
}

func (p *Pool) takeIdle(owner string) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[owner]
	if idle == nil {
		return nil
	}
	idle.expiry.Stop()
	delete(p.idle, owner)
	return idle.process
}

// keep reports whether a process stays warm.
func (p *Pool) keep(owner string, released *process) bool {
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
