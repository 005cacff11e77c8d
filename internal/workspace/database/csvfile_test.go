package database

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestJSONThatOnlyLooksLikeABlobIsExportedAsItIs(t *testing.T) {
	var file csvFile
	got := file.cell(jsontext.Value(`{"base64":"not yet"}`))
	if want := `"{""base64"":""not yet""}"`; got != want || file.blobs != 0 {
		t.Errorf("got %s and %d blobs, want %s", got, file.blobs, want)
	}
}
