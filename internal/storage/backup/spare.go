package backup

import (
	"maps"
	"os"
	"slices"

	"wicket.example/wicket/internal/storage/private"
)

// choosePlacesToSpare decides which scratch databases and private folders stay as they are.
// Those that outlived a lost store are newer than the backup's, so only Replace erases them.
func (r *restoration) choosePlacesToSpare() error {
	away, err := r.homes().Elsewhere(r.ctx)
	if err != nil {
		return err
	}
	r.elsewhere = map[place]bool{}
	for _, home := range away {
		r.elsewhere[place(home.Path)] = true
	}
	r.spared = map[place]bool{}
	for _, p := range r.omitted {
		r.spared[r.places[p]] = true
	}
	// Under another name, what is there belongs to another workspace, and must not be mixed with this one.
	keep := r.KeepFiles || !r.Replace && r.newName == ""
	for _, p := range slices.Sorted(maps.Values(r.places)) {
		if keep && r.hasData(p) {
			r.spared[p] = true
			r.summary.Kept = append(r.summary.Kept, string(p))
		}
	}
	return nil
}

func (r *restoration) hasData(p place) bool {
	if p.isDatabase() {
		return r.elsewhere[p] || private.HasHadTables(p.in(r.Dir))
	}
	entries, _ := os.ReadDir(p.in(r.Dir))
	return len(entries) > 0
}
