package serve

// perCaller holds each caller's things by their ids. A caller who has none has no entry.
type perCaller[T any] map[string]map[string]T

func (m perCaller[T]) put(caller, id string, value T) {
	if m[caller] == nil {
		m[caller] = map[string]T{}
	}
	m[caller][id] = value
}

func (m perCaller[T]) remove(caller, id string) {
	delete(m[caller], id)
	if len(m[caller]) == 0 {
		delete(m, caller)
	}
}
