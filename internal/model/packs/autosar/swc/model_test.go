package swc_test

import (
	"testing"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func TestMarshalLeavesOutUnsetFieldsButNotTheErrorCodeZero(t *testing.T) {
	got, err := swc.Marshal(&swc.Interface{Errors: []*swc.Error{{Member: swc.Member{Name: "E_OK"}}}})
	if want := `{"errors":[{"name":"E_OK","code":0}]}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
