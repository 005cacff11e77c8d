// Package metrics counts what a server does, for Prometheus. No series names a
// caller, a domain or a tool, so anyone may read them.
package metrics

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/step/audit"
)

// A Set is one server's metrics.
type Set struct {
	set   *metrics.Set
	calls map[callKind]callSeries
}

type callKind struct {
	effect  wicket.Effect
	outcome audit.Outcome
}

type callSeries struct {
	total   *metrics.Counter
	seconds *metrics.PrometheusHistogram
}

// New returns a set in which every series of calls is at zero.
func New() *Set {
	s := &Set{set: metrics.NewSet(), calls: map[callKind]callSeries{}}
	for _, effect := range []wicket.Effect{wicket.Read, wicket.Write, wicket.Destructive} {
		seconds := s.set.NewPrometheusHistogramExt(fmt.Sprintf(`wicket_call_duration_seconds{effect=%q}`, effect),
			[]float64{0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30, 120})
		for _, outcome := range []audit.Outcome{audit.OK, audit.Failed, audit.Denied} {
			total := s.set.NewCounter(fmt.Sprintf(`wicket_calls_total{effect=%q,outcome=%q}`, effect, outcome))
			s.calls[callKind{effect, outcome}] = callSeries{total, seconds}
		}
	}
	return s
}

// Call counts a call that has ended.
func (s *Set) Call(r audit.Record, outcome audit.Outcome, took time.Duration) {
	series := s.calls[callKind{r.Effect, outcome}]
	series.total.Inc()
	series.seconds.Update(took.Seconds())
}

// Refusal counts a request that was turned away with an HTTP status.
func (s *Set) Refusal(status int) {
	s.set.GetOrCreateCounter(fmt.Sprintf(`wicket_http_refusals_total{status="%d"}`, status)).Inc()
}

// Reload counts an attempt to reload the config.
func (s *Set) Reload(err error) {
	outcome := audit.OK
	if err != nil {
		outcome = audit.Failed
	}
	s.set.GetOrCreateCounter(fmt.Sprintf(`wicket_reloads_total{outcome=%q}`, outcome)).Inc()
}

// Gauge adds a series that is read at each scrape.
func (s *Set) Gauge(name string, read func() int) {
	s.set.NewGauge(name, func() float64 { return float64(read()) })
}

func (s *Set) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	s.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}
