package backup

import (
	"context"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/private"
)

// With PostgreSQL as the store, a scratch database may be in another replica's data folder.

func (d Data) homes() private.Homes { return private.Homes{Store: d.Store, Dir: d.Dir} }

// outOfReach lists the selected scratch databases that other folders have, and refuses unless they may be left out.
func (d Data) outOfReach(ctx context.Context, selection Selection) ([]private.Home, error) {
	away, err := d.homes().Elsewhere(ctx)
	if err != nil {
		return nil, err
	}
	if selection.Workspace != "" {
		selected := private.Database(selection.Workspace)
		away = slices.DeleteFunc(away, func(home private.Home) bool { return home.Path != selected })
	}
	if len(away) == 0 || selection.Partial {
		return away, nil
	}
	return nil, wicket.Errorf(wicket.Refused,
		"the backup would lack the scratch database %s, which is in another data folder (%s)",
		away[0].Path, away[0].Location).
		WithHint("run backup with that folder, or pass --partial to save all that this one can reach")
}

// claimDatabases makes this folder the home of each scratch database that will be in it.
func (r *restoration) claimDatabases(tx *db.Tx) error {
	for _, p := range r.places {
		if !r.endsUpHere(p) {
			continue
		}
		if err := r.homes().Claim(r.ctx, tx, string(p)); err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) endsUpHere(p place) bool {
	switch {
	case !p.isDatabase():
		return false
	case r.spared[p]:
		return !r.elsewhere[p] && private.HasHadTables(p.in(r.Dir))
	}
	// Another folder's is replaced even by an empty one.
	return r.elsewhere[p] || private.HasHadTables(p.in(r.staging()))
}
