package model_test

import (
	"testing"
	"testing/fstest"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
)

func TestDiscoverTakesAnElementAsAReferenceSpellsIt(t *testing.T) {
	m := shop(t)
	want := m.Text("discover", `{"at":"component"}`)
	for _, at := range []string{"component:orders", "component:default/orders"} {
		if got := m.Text("discover", `{"at":"`+at+`"}`); got != want {
			t.Errorf("%s gives %s, want the kind's description", at, got)
		}
	}
	m.Fail("discover", `{"at":"compnent:orders"}`, wicket.NotFound)
}

func TestDiscoverSaysThatAKindWithNoSchemaHasNoFields(t *testing.T) {
	const text = "format: 1\nkinds: {list: {}, note: {}}\ndocuments: [{kind: list, holds: {notes/*: note}}]\n"
	m := packtest.New(t, pack.Pack{Name: "notes", Files: fstest.MapFS{"pack.yaml": {Data: []byte(text)}}}, nil)
	has(t, m.Fail("discover", `{"at":"note/first/text"}`, wicket.NotFound).Message, "note has no fields")
}
