package doctor

import "wicket.example/wicket/internal/app"

// examineSearch points to the local model until search has one. Nothing is wrong without it.
func examineSearch(a *app.App) []Finding {
	if a.Vectors.Model() != nil {
		return nil
	}
	return []Finding{{OK, "search", "by words alone; `wicket embedder pull` adds search by meaning", ""}}
}
