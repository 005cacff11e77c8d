package sheet

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// shown returns a file's columns with their types, its rows and its notes, or its error.
func shown(text string, options Options) string {
	s, err := Read([]byte(text), options, nil)
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	for _, c := range s.Columns {
		fmt.Fprintf(&out, "%s:%c ", c.Name, "TIR"[c.Type])
	}
	_ = s.Each(func(row []string) error { fmt.Fprintf(&out, "[%s]", strings.Join(row, "|")); return nil })
	return out.String() + s.Note()
}

func TestAFileGivesTheSameTableHoweverItWasSaved(t *testing.T) {
	const want = "name:T amount:R [é, b|1234.5][c|-2]"
	for _, text := range []string{
		"name,amount\n\"é, b\",1234.5\nc,-2",
		"\ufeffname,amount\r\n\"é, b\",\"1,234.5\"\r\n\r\n,\r\nc,-2\r\n",
		"name, amount\r\"é, b\", 1234.5\rc, -2\r",
		"name;amount;;\né, b;1.234,5;;\nc;-2;;\n",
		"sep=|\nname|amount\né, b|1234.5\nc|\u22122\n",
		"Account:;123\nPeriod:;2026\n\nname;amount\né, b;1 234,5 €\nc;2- €\nTotal;1 232,5 €\n",
		"name,amount\n\"e\u0301, b\",\"$1,234.5\"\nc,($2)\n",
		"name,amount\n\"é, b\",+１２３４．５\nc,-2\n",
		"Claims\t\n\t\nname\tamount\né, b\t1\u00a0234,5\nc\t-2\n",
	} {
		if got := shown(text, Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s", text, got)
		}
	}
	if got := shown("name,amount\n\"\xe9, b\",1234.5\nc,-2", Options{Encoding: "windows-1252"}); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNothingIsLostOrGuessedInSilence(t *testing.T) {
	for text, want := range map[string]string{
		"zip,id\n01234,12345678901234567890\n":        "zip:T id:T [01234|12345678901234567890]",
		"a,b\n1,N/A\n2,3\n":                           "a:I b:I [1|][2|3]b is NULL where",
		"a,b\n1.234,1e-05\n":                          "a:R b:R [1.234|1.0e-05]",
		"a;b\n1.234;x\n":                              "line 2: 1.234 in a is one number",
		"a,b\n\"1,234\",x\n":                          "line 2: 1,234 in a is one number",
		"a;b\n1.234;0,5\n":                            "a:I b:R [1234|0.5]a: \"1.234\" was read as the number 1234 (decimal decides)",
		"a,A,\nx,y,z\nTotal\n":                        "a:T A_2:T column3:T [x|y|z][Total||]line 3 is labelled Total, and is a row like the others",
		"a,b\n1,2,3\n":                                "line 2 has more cells",
		"a,b\n1,\"2\n3,4\n":                           "line 2: extraneous or missing",
		"a,b\n\xe9,1\n":                               "line 2 is not UTF-8",
		"a\n" + strings.Repeat("\"\n\",", maxRow/4+1): "the row at line 2 is longer",
		" \n":                            "the file is empty",
		strings.Repeat("a,", maxColumns): "the file has over 1000 columns",
	} {
		if got := shown(text, Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%.40q gives %s, want %s", text, got, want)
		}
	}
	if got := shown("1.234;1,10\n", Options{Header: new(false), Decimal: "comma", Text: []string{"column2"}}); !strings.HasPrefix(got, "column1:I column2:T [1234|1,10]") {
		t.Errorf("got %s", got)
	}
}

// expect checks how each file's table and notes start.
func expect(t *testing.T, options Options, tests [][2]string) {
	t.Helper()
	for _, test := range tests {
		if got := shown(test[0], options); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%q\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestAmountsAreNumbers(t *testing.T) {
	expect(t, Options{}, [][2]string{
		{"a\n\"$1,234.50\"\n-$3\n$ -\n", `a:R [1234.50][-3][]a: "$1,234.50" was read as the number 1234.50`},
		{"a,b\n\"$1,234\",x\n", `a:I b:T [1234|x]a: "$1,234" was read as the number 1234 (decimal decides)`},
		{"a;b\nCHF 1'234.50;\"12,34,567.5\"\n", "a:R b:R [1234.50|1234567.5]"},
		{"a\n12%\n7.5 %\n", `a:R [12][7.5]a: "12%" was read as the number 12`},
		{"a\n1.5E3\n#DIV/0!\n", "a:R [1.5E3][]a is NULL where it has #DIV/0!"},
		{"Betrag\n1,50\n2,75\n", "Betrag:R [1.50][2.75]the file was read as one column"},
		{"Betrag\n3\n4\n5\n-1.002,75 €\n", "Betrag:R [3][4][5][-1002.75]"},
		{"Report\ntotal\n1,234.50\n7\n", "total:R [1234.50][7]"},
		{"a\n1,234\n", "line 2: 1,234 in a is one number"},
		{"a,b\n1,50\n", "a:I b:I [1|50]"},
		{"a,b\n1.234 €,x\n", "line 2: 1.234 € in a is one number"},
		{"a\n$1\n€2\n", `a:T [$1][€2]a is text, since line 2 has "$1" and line 3 has "€2", in another unit`},
		{"a\n0.5\n5%\n", "a:T [0.5][5%]a is text"},
		{"a\n5 kg\n65+\n7 kg\n", `a:T [5 kg][65+][7 kg]a is text, since line 2 has "5 kg"`},
		{"a\n0.5\n9007199254740993\n", "a:T [0.5][9007199254740993]a is text"},
		{"a,b\n0.30000000000000004,900719925474099.31\n", "a:R b:T "},
	})
}

func TestCodesAndVersionsStayAsWritten(t *testing.T) {
	expect(t, Options{}, [][2]string{
		{"x\n1.10\n1.1\n", "x:T [1.10][1.1]x is text, since 1.10 and 1.1 would be one number (numbers decides)"},
		{"AppVersion\n1.10\n2.20\n", "AppVersion:T [1.10][2.20]AppVersion is text"},
		{"x\n1.9\n1.10\n", "x:R [1.9][1.10]x: 1.10 was read as the number 1.1 (text keeps"},
		{"python\n3.10\n3.11\n", "python:R [3.10][3.11]python: 3.10 was read as the number 3.1"},
		{"host\n192.168.100.200\n", "host:T [192.168.100.200]"},
		{"price\n1.10\n1.1\n", "price:R [1.10][1.1]"},
		{"x\n1.2.10\n1.12.3\n", "x:T [1.2.10][1.12.3]"},
		{"a,b,c\n+4930123,555 123 456,12E3\n", "a:T b:T c:T [+4930123|555 123 456|12E3]"},
		{"a,b\n=\"007\",\"=\"\"12\"\"\"\n", "a:T b:T [007|12]a: "},
	})
	expect(t, Options{Numbers: []string{"X"}}, [][2]string{
		{"x\n1.10\n1.1\n007\n", `x:R [1.10][1.1][7]x: "007" was read as the number 7`},
		{"x\n1\nmany\n", `x is to hold numbers, but line 3 has "many"`},
	})
}

func TestDatesSortAsDates(t *testing.T) {
	for _, dates := range [][2]string{
		{"31/01/2026", "04/03/2026"}, {"1/31/26", "3/4/26"}, {"31.01.26", "04.03.26"}, {"31-01-2026", "2026-03-04"},
		{"2026/1/31", "2026年3月4日"}, {"31-Jan-26", "4 March 2026"}, {`"Jan. 31st, 2026"`, "MAR 4 2026"}, {"31JAN2026", "04MAR2026"},
	} {
		file := fmt.Sprintf("id,d\n1,%s\n2,%s\n", dates[0], dates[1])
		expect(t, Options{}, [][2]string{{file, "id:I d:T [1|2026-01-31][2|2026-03-04]d: "}})
	}
	expect(t, Options{}, [][2]string{
		{"d\n1/31/2026 12:05 AM\n1/2/2026 2:05:09 PM UTC\nN/A\n", "d:T [2026-01-31 00:05][2026-01-02 14:05:09 UTC][]"},
		{"d\n01/02/2026\n", `d:T [01/02/2026]d is text as written, and does not sort as dates, since line 2 has "01/02/2026", whose`},
		{"d,e\n01/02/2026,12/25/2026\n", "d:T e:T [2026-01-02|2026-12-25]"},
		{"d\n01.02.2026\n", "d:T [2026-02-01]"},
		{"d\n31/01/2026\n01/31/2026\n", "d:T [31/01/2026][01/31/2026]d is text as written, and does not sort as dates, since line 3"},
		{"d\n30/02/2026\n", "d:T [30/02/2026]d is text as written"},
		{"d\n3. März 2026\n", "d:T [3. März 2026]d is text as written"},
		{"m\n01/2026\nDec 2025\n", "m:T [2026-01][2025-12]"},
		{"d\nJan 31, 2026\nMar 4, 2026\n", "d:T [2026-01-31][2026-03-04]"},
		{"sort code\n20-11-74\n", "sort code:T [20-11-74]"},
		{"date\n46053\n", "date:I [46053]date may hold a spreadsheet's day numbers"},
	})
	expect(t, Options{Dates: "mdy"}, [][2]string{{"d\n01/02/2026\n", "d:T [2026-01-02]"}})
	expect(t, Options{Dates: "serial"}, [][2]string{{"due\n46053\n46053.5\n", "due:T [2026-01-31][2026-01-31 12:00:00]"}})
	expect(t, Options{Dates: "ymd"}, [][2]string{{"d\n26/01/31\n", "d:T [2026-01-31]"}})
	const clean = "d\n2026-01-31T09:05:00.5+01:00\n2026-02-01\n"
	if got := shown(clean, Options{}); got != "d:T [2026-01-31T09:05:00.5+01:00][2026-02-01]" {
		t.Errorf("got %s", got)
	}
}

func TestWhatStandsAroundTheTableIsLeftOutAndNamed(t *testing.T) {
	const table = "d;payee;text;sum\n2026-01-31;a;b;1\n2026-02-01;c;d;2\n"
	const want = "d:T payee:T text:T sum:I [2026-01-31|a|b|1][2026-02-01|c|d|2]"
	expect(t, Options{}, [][2]string{
		{"Account;123;;\nFrom;2026-01-01;;\n" + table, want + "what is above line 3"},
		{"When;;What;\n" + table, want + "what is above line 2"},
		{table + ";Total;;3\nClosing balance;;;99\n", want + `from line 4, "Total", on was taken for a footer`},
		{strings.Replace(table, "\n", "\n-;;;EUR\n", 1), want + "line 2 was taken for a row of units"},
		{"firm,sales\nShell,5\nTotal,7\n", "firm:T sales:I [Shell|5][Total|7]line 3 is labelled Total"},
		{"a,b\nx,y,z\np,q,r\n", "line 2 has more cells"},
		{"1,x\n2,y\n", "1:I x:T [2|y]line 1 names the columns, though it has numbers"},
		{"a,b\r1,\"x\ny\"\r", "a:I b:T [1|x\ny]"},
	})
	expect(t, Options{Skip: new(1), Footer: new(1)}, [][2]string{{"5\" disks\n" + table + "x;y;z;9\n", want}})
	expect(t, Options{Footer: new(0)}, [][2]string{{"a,b\nx,1\nTotal,1\n", "a:T b:I [x|1][Total|1]"}})
}

func TestEveryColumnThatChangesIsNamed(t *testing.T) {
	got := shown(strings.Repeat("a,", 29)+"last\n"+strings.Repeat("$1,", 29)+"$1\n", Options{})
	if !strings.HasSuffix(got, ", last") {
		t.Errorf("got %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Title\na;b;\n1.234,5;\"x\"\"\ny\"\n-;1e+5\n")
	f.Add("sep=,\r\na,b\r\n\"1,000\",.5\r\n")
	f.Fuzz(checkRows)
}

// checkRows checks that the rows of a file that is accepted fit its columns.
func checkRows(t *testing.T, text string) {
	s, err := Read([]byte(text), Options{}, nil)
	if err != nil {
		return
	}
	rows := 0
	err = s.Each(func(row []string) error {
		for i, c := range s.Columns {
			_, notInteger := strconv.ParseInt(row[i], 10, 64)
			_, notReal := strconv.ParseFloat(row[i], 64)
			if row[i] != "" && (c.Type == Integer && notInteger != nil || c.Type == Real && notReal != nil) {
				t.Errorf("%q does not fit %+v", row[i], c)
			}
		}
		rows++
		return nil
	})
	if err != nil || rows != s.Rows || len(s.Columns) == 0 {
		t.Errorf("%d of %d rows in %d columns: %v", rows, s.Rows, len(s.Columns), err)
	}
}

func TestEveryWayToWriteAnAmountOrADayReadsBackTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layouts := []string{"02/01/2006", "1/2/2006", "2.1.2006", "2006/01/02", "2 Jan 2006", "January 2, 2006", "02-Jan-06"}
	marks := [][2]string{{",", "."}, {".", ","}, {"\u00a0", ","}, {"'", "."}, {"", "."}, {"", ","}}
	negatives := []string{"-%s", "(%s)", "%s-", "-$%s", "-%s €", "\u2212%s"}
	for range 300 {
		layout := layouts[random.IntN(len(layouts))]
		mark := marks[random.IntN(len(marks))]
		negative := negatives[random.IntN(len(negatives))]
		file, want := "d;a\n", "d:T a:R "
		for _, dayOfMonth := range []int{13 + random.IntN(16), 1 + random.IntN(28)} {
			day := time.Date(1970+random.IntN(90), time.Month(1+random.IntN(12)), dayOfMonth, 0, 0, 0, 0, time.UTC)
			thousands, units, cents := 1+random.IntN(999), random.IntN(1000), random.IntN(100)
			written := fmt.Sprintf("%d%s%03d%s%02d", thousands, mark[0], units, mark[1], cents)
			file += day.Format(layout) + ";" + fmt.Sprintf(negative, written) + "\n"
			want += fmt.Sprintf("[%s|-%d%03d.%02d]", day.Format(time.DateOnly), thousands, units, cents)
		}
		expect(t, Options{}, [][2]string{{file, want}})
	}
}

func TestAnyMixOfCellsLoadsOrIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Split("1|0|12|2026|234|,|,|.|/|-|;|\n|\n| |$|%|(|)|e|+|Jan|:|年|é|\"|=|N/A|Total|PM|\r", "|")
	for range 20_000 {
		var file string
		for range 1 + random.IntN(14) {
			file += pieces[random.IntN(len(pieces))]
		}
		checkRows(t, file)
		checkRows(t, "a\tb\n1\t"+file)
	}
}
