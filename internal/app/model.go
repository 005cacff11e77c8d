package app

import (
	"path/filepath"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs"
	"wicket.example/wicket/internal/model/packs/autosar"
	"wicket.example/wicket/internal/storage/tilde"
)

// Packs returns the built-in packs.
func Packs() []pack.Pack {
	return []pack.Pack{autosar.Pack(), packs.Backstage(), packs.Compose(), packs.Kubernetes()}
}

func (a *App) modelDomain(cfg *config.Config) *wicket.Domain {
	section := *cfg.Model
	if folder := PackFolder(section.Pack, filepath.Dir(cfg.Path)); folder != "" {
		section.Pack = folder
	}
	parts := model.Parts{Packs: Packs(), Store: a.Store, Journal: a.journal, Files: a.modelFiles(cfg.Files)}
	return model.New(section, parts)
}

// PackFolder returns the absolute folder that a pack's name stands for, from
// the folder base, or "" if it names a built-in pack or none.
func PackFolder(name, base string) string {
	if name == "" || slices.ContainsFunc(Packs(), func(p pack.Pack) bool { return p.Name == name }) {
		return ""
	}
	name = tilde.Expand(name)
	if !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(base, name))
	}
	return name
}
