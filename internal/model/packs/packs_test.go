package packs_test

import (
	"testing"

	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

func TestTheComposePackPassesTheSuite(t *testing.T) { packtest.Run(t, packs.Compose()) }

func TestTheKubernetesPackPassesTheSuite(t *testing.T) { packtest.Run(t, packs.Kubernetes()) }
