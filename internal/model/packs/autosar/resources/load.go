package resources

import (
	"iter"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A job is a runnable of one instance.
type job struct {
	instance string
	*swc.Runnable
}

// A meter works out the processor time that a system's runnables take.
//
// A server that has no task runs inside its caller, if the call is synchronous and within one ECU. Any other call
// starts it by itself, on its own ECU.
type meter struct {
	model   *swc.Model
	placed  map[string]swc.Placed
	inside  map[job][]job    // the servers that run in a job
	callers map[job][]job    // all that call a server
	apart   map[job][]job    // those of them in which it does not run
	outside map[job][]string // the ports through which a server may be called from beyond the model
	rates   map[job]sum
	times   map[job]sum
}

func newMeter(m *swc.Model, s *swc.System, placed []swc.Placed) *meter {
	t := &meter{
		model:   m,
		placed:  make(map[string]swc.Placed, len(placed)),
		inside:  map[job][]job{},
		callers: map[job][]job{},
		apart:   map[job][]job{},
		outside: map[job][]string{},
		rates:   map[job]sum{},
		times:   map[job]sum{},
	}
	servers := map[string][]job{} // by the instance's path, its port and the operation
	for _, p := range placed {
		t.placed[p.Path] = p
		for _, r := range p.Type.Runnables {
			for _, e := range r.Events {
				if e.Operation != "" && t.task(job{p.Path, r}) == nil {
					servers[p.Path+"."+e.Operation] = append(servers[p.Path+"."+e.Operation], job{p.Path, r})
				}
			}
		}
	}
	if len(servers) > 0 {
		t.connect(m.Wire(s, placed), placed, servers)
	}
	return t
}

func (t *meter) connect(wiring *swc.Wiring, placed []swc.Placed, servers map[string][]job) {
	for _, p := range placed {
		for _, r := range p.Type.Runnables {
			for i, call := range slices.Concat(r.Calls, r.CallsAsync) {
				port, operation, _ := strings.Cut(call, ".")
				for _, end := range wiring.Providers(p.Path + "." + port) {
					direct := i < len(r.Calls) && t.model.ECUOf(p) == t.model.ECUOf(*end.Instance)
					for _, server := range servers[end.Instance.Path+"."+end.Port+"."+operation] {
						t.call(job{p.Path, r}, server, direct)
					}
				}
			}
		}
	}
	for _, port := range wiring.Unknown() {
		for _, end := range wiring.Providers(port) {
			i := t.model.InterfaceOf(swc.Lookup(t.model, end.Instance.Type.Ports, end.Port))
			if i == nil {
				continue
			}
			for _, op := range i.Operations {
				for _, server := range servers[end.Instance.Path+"."+end.Port+"."+op.Name] {
					t.outside[server] = append(t.outside[server], port)
				}
			}
		}
	}
}

func (t *meter) call(caller, server job, direct bool) {
	t.callers[server] = append(t.callers[server], caller)
	if direct {
		t.inside[caller] = append(t.inside[caller], server)
	} else {
		t.apart[server] = append(t.apart[server], caller)
	}
}

func (t *meter) task(j job) *swc.Task {
	p := t.placed[j.instance]
	return p.TaskOf(t.model.ECUOf(p), j.Name)
}

func (t *meter) name(j job) string { return t.placed[j.instance].Type.Name + "." + j.Name }

// loads yields the share of a core that each runnable of an instance takes, with the servers that run in it.
func (t *meter) loads(p swc.Placed) iter.Seq2[string, sum] {
	return func(yield func(string, sum) bool) {
		if p.Type.External && !yield("*", unknown("%s is external", p.Type.Name)) {
			return
		}
		for _, r := range p.Type.Runnables {
			if !yield(r.Name, t.load(job{p.Path, r})) {
				return
			}
		}
	}
}

func (t *meter) load(j job) sum {
	rate := t.starts(j, t.apart[j])
	if rate.certain+rate.possible == 0 {
		return sum{}
	}
	time := t.time(j)
	if j.WCET == "" {
		time.add(unknown("%s has no wcet", t.name(j)))
	}
	return rate.times(time)
}

// starts returns how often in a second a job is started, by its events and by the given callers.
func (t *meter) starts(j job, callers []job) (rate sum) {
	task := t.task(j)
	sporadic := false
	for _, e := range j.Events {
		if period := e.Period.Or(0); period > 0 {
			rate.certain += 1 / period
		}
		sporadic = sporadic || e.Data+e.DataError+e.Returns != "" || e.Operation != "" && task != nil
	}
	gap := j.MinInterval.Or(0)
	if task != nil {
		gap = max(gap, task.Period.Or(0))
	}
	for _, caller := range callers {
		rate.add(t.rate(caller))
	}
	switch {
	case gap > 0 && (sporadic || t.outside[j] != nil || rate.possible > 0):
		return exactly(max(rate.certain, 1/gap))
	case sporadic:
		rate.add(unknown("%s has no minInterval or periodic task", t.name(j)))
	case t.outside[j] != nil:
		port := slices.Min(t.outside[j])
		rate.add(unknown("%s is called through %s, and has no minInterval or task", t.name(j), port))
	}
	return rate
}

// rate returns how often in a second a job runs, inside its callers too.
func (t *meter) rate(j job) sum {
	if _, known := t.rates[j]; !known {
		t.rates[j] = unknown("%s calls itself", t.name(j))
		t.rates[j] = t.starts(j, t.callers[j]).brief()
	}
	return t.rates[j]
}

// time returns the seconds that one run of a job takes. A wcet may have been measured with or without
// the servers that run inside, so the time lies between the greater of the two and their sum.
func (t *meter) time(j job) sum {
	if len(t.inside[j]) == 0 {
		return exactly(j.WCET.Or(0))
	}
	if known, ok := t.times[j]; ok {
		return known
	}
	t.times[j] = unknown("%s calls itself", t.name(j))
	var time sum
	for _, server := range t.inside[j] {
		time.add(t.time(server))
	}
	own := j.WCET.Or(0)
	if overlap := min(own, time.certain); overlap > 0 {
		time.possible += overlap
		time.missing = append(time.missing, "the wcet of "+t.name(j)+" may or may not include its servers'")
	}
	time.certain = max(own, time.certain)
	t.times[j] = time.brief()
	return t.times[j]
}
