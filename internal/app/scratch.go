package app

import (
	"context"
	"log/slog"

	"wicket.example/wicket/internal/storage/private"
)

func (a *App) scratchHomes() private.Homes { return private.Homes{Store: a.Store, Dir: a.DataDir} }

// AnnounceScratch tells the other replicas which scratch databases this data folder has.
func (a *App) AnnounceScratch(ctx context.Context) {
	if err := a.scratchHomes().Announce(ctx); err != nil {
		slog.Warn("not all scratch databases in this data folder can be used", "error", err)
	}
}
