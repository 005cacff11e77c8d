package database_test

import (
	"context"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/database"
)

func TestABanksFileGivesTheRightSumAndLatestDay(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		file := "day,amount\n31/01/2026,\"$1,234.50\"\n04/03/2026,($34.25)\n"
		contains(t, c.Text("import", params{"table": "bank", "path": file}), "was read as the date", "was read as the number")
		contains(t, c.Text("query", sql("SELECT max(day), sum(amount) FROM bank")), `[["2026-03-04",1200.25]]`)
	})
}

func TestAppendingChangesNoValueToFitTheTable(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		c.Text("exec", sql("CREATE TABLE u (code varchar(20), n bigint, day text)"))
		add := func(file string) params { return params{"table": "u", "append": true, "path": file} }
		contains(t, c.Text("import", add("code,n,day\n1.10,007,31/01/2026\n")), `\"007\" was read as the number 7`)
		contains(t, c.Fail("import", add("n\nmany\n"), wicket.Invalid).Message, "n is to hold numbers")
		contains(t, c.Fail("import", add("day\n01/02/2026\n"), wicket.Invalid).Hint, "set dates")
		contains(t, c.Text("query", sql("SELECT * FROM u")), `[["1.10",7,"2026-01-31"]]`)
	})
}

func TestExportWritesWhatASpreadsheetOpensSafely(t *testing.T) {
	var saved string
	storage := database.Sources{
		MayExport: func(context.Context, bool) error { return nil },
		SaveFile: func(_ context.Context, _ *wicket.Call, _ string, data []byte) (int64, error) {
			saved = string(data)
			return 1, nil
		},
	}
	c := domaintest.New(t, database.New(t.TempDir(), nil, storage))
	for _, test := range []struct{ sql, decimal, want, note string }{
		{`SELECT 'é,"b"' || char(10) AS a, -1.5 AS n, NULL AS x, '' AS y`, "", "a,n,x,y\r\n\"é,\"\"b\"\"\n\",-1.5,,\"\"\r\n", ""},
		{`SELECT '=1+1' AS "@a", ' +1' b, '-1-1' c, '-19.90' d`, "", "'@a,b,c,d\r\n'=1+1,' +1,'-1-1,-19.90\r\n", "': 4"},
		{`SELECT 1.5 a, '1.10' b, x'00' c`, "comma", "a;b;c\r\n1,5;1.10;AA==\r\n", "base64"},
		{`SELECT NULL a`, "", "a\r\n\"\"\r\n", ""},
	} {
		contains(t, c.Text("export", params{"sql": test.sql, "path": "f", "decimal": test.decimal}), `"rows":1`, test.note)
		if saved != "\ufeff"+test.want {
			t.Errorf("%s gives %q", test.sql, saved)
		}
	}
	const many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
	contains(t, c.Text("export", params{"sql": many + "SELECT i FROM n", "path": "f"}), `"rows":20000`)
	c.Fail("export", params{"sql": many + "SELECT zeroblob(1 << 20) FROM n", "path": "f"}, wicket.TooLarge)
	c.Fail("export", params{"sql": "CREATE TABLE t (a)", "path": "f"}, wicket.Refused)
}

func TestExportFromPostgresKeepsJSONAndGivesANumericTheDecimalMark(t *testing.T) {
	var saved string
	storage := database.Sources{
		MayExport: func(context.Context, bool) error { return nil },
		SaveFile: func(_ context.Context, _ *wicket.Call, _ string, data []byte) (int64, error) {
			saved = string(data)
			return 1, nil
		},
	}
	named := map[string]database.Config{"scratch": {URL: dbtest.PlainRole(t)}}
	c := domaintest.New(t, database.New(t.TempDir(), named, storage))
	for _, test := range []struct{ value, want string }{
		{`'{"base64":"AP8="}'::json`, `"{""base64"":""AP8=""}"`},
		{`'{"base64":"not yet"}'::jsonb`, `"{""base64"": ""not yet""}"`},
		{`'null'::jsonb`, `null`},
		{`'"1"'::jsonb`, `"""1"""`},
		{`NULL::jsonb`, `""`},
		{`'\x00ff'::bytea`, `AP8=`},
		{`-19.90::numeric`, `-19,90`},
		{`'NaN'::numeric`, `NaN`},
	} {
		c.Text("export", params{"sql": "SELECT " + test.value + " AS a", "path": "f", "decimal": "comma"})
		if want := "\ufeffa\r\n" + test.want + "\r\n"; saved != want {
			t.Errorf("%s gives %q, want %q", test.value, saved, want)
		}
	}
}
