package database

import (
	"encoding/csv"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/workspace/database/sheet"
)

// FuzzImportAndExport holds that each value of an accepted file fits its column's type, and that
// another reader finds the same values in the export, none of which starts a formula.
func FuzzImportAndExport(f *testing.F) {
	f.Add("day,amount\n31/01/2026,\"$1,234.50\"\n04/03/2026,($34.25)\nTotal,1200.25\n")
	f.Add("Title\n\nat;n;=a\n2 Jan 2026 3:04 PM;1.234,5 €;\"x\"\"\ny\"\n2026-01-02T03:04:05Z;2- CR;@b\n")
	f.Add("sep=|\r\na|b|c\r\n007|1e+5|12%\r\n1.10|９|n/a\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := sheet.Read([]byte(text), sheet.Options{}, nil)
		if err != nil {
			return
		}
		var file csvFile
		var want []string
		err = s.Each(func(row []string) error {
			var cells []jsontext.Value
			for i, value := range row {
				if !fitsType(value, s.Columns[i].Type) {
					t.Errorf("%q does not fit %+v", value, s.Columns[i])
				}
				cells = append(cells, textCell([]byte(value)))
			}
			file.writeRow(cells)
			want = append(want, row...)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(&file.text).ReadAll()
		if err != nil || len(records) != s.Rows {
			t.Fatalf("%d of %d rows: %v", len(records), s.Rows, err)
		}
		for i, value := range want {
			got := records[i/len(s.Columns)][i%len(s.Columns)]
			value = strings.ReplaceAll(value, "\r\n", "\n") // as encoding/csv does
			if got != value && got != "'"+value || strings.IndexAny(strings.TrimSpace(got), "=+@") == 0 {
				t.Errorf("%q is exported as %q", value, got)
			}
		}
	})
}

func fitsType(value string, columnType sheet.Type) bool {
	switch {
	case value == "":
		return true
	case columnType == sheet.Integer:
		_, err := strconv.ParseInt(value, 10, 64)
		return err == nil
	case columnType == sheet.Real:
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	}
	return true
}
