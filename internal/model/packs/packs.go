// Package packs holds the built-in packs that are folders with no Go in them.
package packs

import (
	"embed"
	"io/fs"

	"wicket.example/wicket/internal/model/pack"
)

//go:embed backstage compose kubernetes
var folders embed.FS

// Backstage returns the pack for a Backstage software catalog.
func Backstage() pack.Pack { return folder("backstage") }

// Compose returns the pack for Docker Compose files.
func Compose() pack.Pack { return folder("compose") }

// Kubernetes returns the pack for Kubernetes manifests and kustomizations.
func Kubernetes() pack.Pack { return folder("kubernetes") }

func folder(name string) pack.Pack {
	files, _ := fs.Sub(folders, name) // fails only for a malformed name
	return pack.Pack{Name: name, Files: files}
}
