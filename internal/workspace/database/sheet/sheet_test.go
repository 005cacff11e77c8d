package sheet

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// shown returns a file's columns with their types, its rows and its notes, or its error.
func shown(text string, options Options) string {
	s, err := Read([]byte(text), options)
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	for _, c := range s.Columns {
		fmt.Fprintf(&out, "%s:%c ", c.Name, "TIR"[c.Type])
	}
	_ = s.Each(func(row []string) error { fmt.Fprintf(&out, "[%s]", strings.Join(row, "|")); return nil })
	return out.String() + strings.Join(s.Notes, "; ")
}

func TestAFileGivesTheSameTableHoweverItWasSaved(t *testing.T) {
	const want = "name:T amount:R [é, b|1234.5][c|-2]"
	for _, text := range []string{
		"name,amount\n\"é, b\",1234.5\nc,-2",
		"\ufeffname,amount\r\n\"é, b\",\"1,234.5\"\r\n\r\n,\r\nc,-2\r\n",
		"name, amount\r\"é, b\", 1234.5\rc, -2\r",
		"name;amount;;\né, b;1.234,5;;\nc;-2;;\n",
		"sep=|\nname|amount\né, b|1234.5\nc|\u22122\n",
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
		"a\n1\n2\n$3\n":                               `a:T [1][2][$3]a is text, since line 4 has "$3"`,
		"a\n$1\n(2)\n":                                `a:T [$1][(2)]a is text, since line 2 has "$1"`,
		"a,b\n1.234,1e-05\n":                          "a:R b:R [1.234|1.0e-05]",
		"a;b\n1.234;x\n":                              "line 2: 1.234 in a is one number",
		"a,b\n\"1,234\",x\n":                          "line 2: 1,234 in a is one number",
		"a;b\n1.234;0,5\n":                            "a:I b:R [1234|0.5]a was read with a decimal comma",
		"a,A,\nx,y,z\nTotal\n":                        "a:T A_2:T column3:T [x|y|z][Total||]line 3 is labelled Total, and is a row like the others; rows with too few",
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
	if got := shown("1.234;1,10\n", Options{Header: new(false), Decimal: "comma", Text: []string{"column2"}}); got != "column1:I column2:T [1234|1,10]" {
		t.Errorf("got %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Title\na;b;\n1.234,5;\"x\"\"\ny\"\n-;1e+5\n")
	f.Add("sep=,\r\na,b\r\n\"1,000\",.5\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Read([]byte(text), Options{})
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
	})
}
