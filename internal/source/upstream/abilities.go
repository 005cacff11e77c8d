package upstream

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// Abilities are what a server was told of its client, on which its tools may
// depend. A catalog notes the abilities for which it is known to hold, and is
// listed again for a client with others.
type abilities uint8

// These bits are saved in catalogs, so new ones go at the end.
const (
	// anyClient marks what Wicket declares when it has no one client to go by. A
	// catalog that was listed so serves every client that can do no more.
	anyClient abilities = 1 << iota
	showsForms
	opensURLs
	samples
	samplesWithTools
	hasRoots
	drawsPages
)

func abilitiesOf(capabilities jsontext.Value) abilities {
	client := &mcp.Client{Capabilities: capabilities}
	var can abilities
	for ability, declared := range map[abilities]bool{
		showsForms:       client.CanElicit(),
		opensURLs:        rawjson.Get(capabilities, "elicitation", "url") != nil,
		samples:          client.Can(mcp.Request{Method: mcp.Sample}),
		samplesWithTools: rawjson.Get(capabilities, "sampling", "tools") != nil,
		hasRoots:         client.Can(mcp.Request{Method: mcp.ListRoots}),
		drawsPages:       client.DrawsPages(),
	} {
		if declared {
			can |= ability
		}
	}
	return can
}

func (a abilities) serve(wanted abilities) bool {
	return a == wanted || a&anyClient != 0 && a&wanted == wanted
}

// serves reports whether the catalog is known to hold for a client. One that
// 0.2 saved does not say, and is trusted only for a client that can do nothing.
func (c *catalog) serves(wanted abilities) bool {
	if len(c.Clients) == 0 {
		return wanted == 0
	}
	return slices.ContainsFunc(c.Clients, func(listed abilities) bool { return listed.serve(wanted) })
}

// confirm notes for whom a server has just listed some tools, before they become the catalog's.
func (c *catalog) confirm(tools []byte, listed abilities) {
	if !slices.Equal(tools, c.tools) {
		c.Clients = nil
	}
	if !slices.Contains(c.Clients, listed) {
		c.Clients = append(slices.Clip(c.Clients), listed)
	}
}

// mayLackTools reports whether the catalog may lack tools that the server has for the
// clients that have come. The lock is held.
func (s *server) mayLackTools() bool {
	client, can := s.pool.clients()
	if s.catalog == nil || client == nil {
		return false
	}
	return !s.catalog.serves(can & s.declare(client).abilities())
}

// clients returns the last client that has come, if any, and all that those so far can do.
func (p *Pool) clients() (*mcp.Client, abilities) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastClient, p.clientsCan
}

// noteClient notes a client, and has the servers list again whose catalogs may not hold for it.
func (p *Pool) noteClient(client *mcp.Client) {
	can := abilitiesOf(client.Capabilities)
	p.mu.Lock()
	known := p.lastClient != nil && p.clientsCan|can == p.clientsCan
	if !known {
		p.lastClient = &mcp.Client{Capabilities: client.Capabilities.Clone(), Sole: client.Sole}
		p.clientsCan |= can
	}
	p.mu.Unlock()
	if known {
		return
	}
	for _, s := range p.all() {
		s.mu.Lock()
		unfit := s.mayLackTools()
		if unfit {
			s.nextFetch = time.Time{}
		}
		s.mu.Unlock()
		if unfit && s.due() {
			p.spawn(s.fetch)
		}
	}
}

// relisting returns a channel that is closed once an unfit catalog has been listed again, or nil.
func (s *server) relisting() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fetching == nil || !s.mayLackTools() {
		return nil
	}
	return s.fetching
}
