package openapi_test

import (
	"testing"

	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

func TestMain(m *testing.M) { keyringtest.Main(m) }
