package swc

import "strings"

// Wiring says what a system's connectors join, through all its compositions. A port is named by the path of its
// instance, a dot and its own name.
type Wiring struct {
	feeds  map[string][]string // the ports that lead to a port
	placed map[string]*Placed
}

// Wire returns the wiring of a system that [Model.Flatten] has accepted.
func (m *Model) Wire(s *System, placed []Placed) *Wiring {
	w := &Wiring{feeds: map[string][]string{}, placed: make(map[string]*Placed, len(placed))}
	for i := range placed {
		w.placed[placed[i].Path] = &placed[i]
	}
	var walk func(c *Component, prefix string)
	walk = func(c *Component, prefix string) {
		if c == nil || c.Kind != KindComposition {
			return
		}
		for _, k := range c.Connectors {
			w.feeds[prefix+k.To] = append(w.feeds[prefix+k.To], prefix+k.From)
		}
		for _, i := range c.Instances {
			walk(m.Component(i.Type), prefix+i.Name+".")
		}
	}
	walk(m.Component(s.Root), "")
	return w
}

// An Endpoint is a port of an atomic or external instance.
type Endpoint struct {
	Instance *Placed
	Port     string
}

// Providers returns the ports that serve a port: one of an instance, or one that the root composition provides.
func (w *Wiring) Providers(port string) (found []Endpoint) {
	seen := map[string]bool{port: true}
	for queue := []string{port}; len(queue) > 0; queue = queue[1:] {
		for _, from := range w.feeds[queue[0]] {
			if seen[from] {
				continue
			}
			seen[from] = true
			if end := w.endpoint(from); end.Instance != nil {
				found = append(found, end)
			} else {
				queue = append(queue, from)
			}
		}
	}
	return found
}

// Unknown returns the requirers whose use of their ports is not in the model: those of external instances, and
// the root composition's own.
func (w *Wiring) Unknown() (ports []string) {
	for port := range w.feeds {
		if end := w.endpoint(port); !strings.Contains(port, ".") || end.Instance != nil && end.Instance.Type.External {
			ports = append(ports, port)
		}
	}
	return ports
}

func (w *Wiring) endpoint(port string) Endpoint {
	dot := strings.LastIndexByte(port, '.')
	return Endpoint{w.placed[port[:max(dot, 0)]], port[dot+1:]}
}
