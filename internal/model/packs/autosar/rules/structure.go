package rules

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A feed is a connector that leads to some requirer, with the interface at its start.
type feed struct {
	*swc.Connector
	provided *swc.Interface
}

func (c *checker) connectors(d *swc.Component) {
	if len(d.Connectors) == 0 {
		return
	}
	end := c.Ends(d)
	feeds := map[string][]feed{}
	pairs := map[string]bool{}
	var requirers []string
	for _, k := range d.Connectors {
		at := "/connectors/" + k.Key()
		switch {
		case pairs[k.Key()]: // the contract reports the repeated key
		case !c.direction(at, end(k.From), end(k.To)):
		case k.From == k.To || pairs[k.To+","+k.From]:
			c.fail("connected-twice", at, "%s and %s are joined already", k.From, k.To).hint("remove this connector")
		default:
			if feeds[k.To] == nil {
				requirers = append(requirers, k.To)
			}
			feeds[k.To] = append(feeds[k.To], feed{k, c.InterfaceOf(end(k.From).Port)})
			pairs[k.Key()] = true
		}
	}
	for _, to := range requirers {
		if required := c.InterfaceOf(end(to).Port); required != nil {
			c.feeds(feeds[to], required, end(to).Instance == "")
		}
	}
}

// direction checks that a connector runs from a provider to a requirer. Seen
// from inside, a composition's own ports are the other way round.
func (c *checker) direction(at string, from, to swc.End) bool {
	suits := func(e swc.End, source bool) bool { return e.Port == nil || e.Port.Has(source == (e.Instance != "")) }
	if suits(from, true) && suits(to, false) {
		return true
	}
	var f *Fault
	if from.Instance != "" && to.Instance != "" {
		f = c.fail("connector-direction", at, "a connector runs from a port that provides to one that requires").
			hint("choose one port of each kind")
	} else {
		f = c.fail("delegation-direction", at,
			"a delegation runs from an inner to an outer port that both provide, "+
				"or from an outer to an inner port that both require").
			hint("give the composition's port the direction of the inner one")
	}
	if suits(to, true) && suits(from, false) {
		f.hint("swap from and to")
	}
	return false
}

// feeds checks what reaches one requirer. Several inner ports may together
// provide the members of an outer one.
func (c *checker) feeds(feeds []feed, required *swc.Interface, outer bool) {
	known := slices.DeleteFunc(slices.Clone(feeds), func(f feed) bool { return f.provided == nil })
	sources := map[string][]string{} // by member
	for _, f := range known {
		for _, e := range f.provided.Elements {
			sources[e.Name] = append(sources[e.Name], f.From)
		}
		for _, op := range f.provided.Operations {
			sources[op.Name] = append(sources[op.Name], f.From)
		}
	}
	for _, f := range known {
		var problems []string
		for _, reason := range c.compat.Interfaces(f.provided, required) {
			if !reason.Unsure && (!outer || sources[reason.Missing] == nil) {
				problems = append(problems, reason.Text)
			}
		}
		if problems != nil {
			c.fail("connector-interface", "/connectors/"+f.Key(), "%s does not fit %s: %s",
				f.From, f.To, strings.Join(problems, "; ")).
				hint("give both ports one interface, or make the interfaces match")
		}
	}
	last := feeds[len(feeds)-1]
	at := "/connectors/" + last.Key()
	hasSeveralServers := func(op *swc.Operation) bool { return len(sources[op.Name]) > 1 }
	switch shared := slices.IndexFunc(required.Operations, hasSeveralServers); {
	case len(feeds) == 1:
	case required.Type == swc.ModeSwitch:
		c.fail("one-mode-provider", at, "%s gets its mode from both %s and %s", last.To, feeds[0].From, last.From).
			hint("keep one of these connectors")
	case required.Type == swc.ClientServer && (shared >= 0 || required.External && !outer):
		c.fail("one-server", at, "calls through %s reach more than one server, among them %s and %s",
			last.To, feeds[0].From, last.From).
			hint("keep one of these connectors")
	}
}
