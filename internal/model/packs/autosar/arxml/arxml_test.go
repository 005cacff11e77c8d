package arxml

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const sample = `<?xml version="1.0" encoding="UTF-8"?>
<AUTOSAR xmlns="http://autosar.org/schema/r4.0"><AR-PACKAGES><AR-PACKAGE>
  <SHORT-NAME>P</SHORT-NAME>
  <REFERENCE-BASES>
    <REFERENCE-BASE><SHORT-LABEL>Units</SHORT-LABEL><PACKAGE-REF DEST="AR-PACKAGE">/Far/Units</PACKAGE-REF></REFERENCE-BASE>
    <REFERENCE-BASE><SHORT-LABEL>Here</SHORT-LABEL><IS-DEFAULT>true</IS-DEFAULT><BASE-IS-THIS-PACKAGE>1</BASE-IS-THIS-PACKAGE></REFERENCE-BASE>
  </REFERENCE-BASES>
  <ELEMENTS><UNIT T="2020"><SHORT-NAME> U </SHORT-NAME><DISPLAY-NAME>°C &amp; <![CDATA[<]]></DISPLAY-NAME>
    <A-REF DEST="UNIT" BASE="Units">K</A-REF><B-REF DEST="UNIT">V</B-REF><EMPTY><TOO/></EMPTY>
  </UNIT></ELEMENTS>
</AR-PACKAGE></AR-PACKAGES></AUTOSAR>`

func TestAFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	latin, _ := charmap.ISO8859_1.NewEncoder().String(strings.Replace(sample, "UTF-8", "ISO-8859-1", 1))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(sample, "UTF-8", "UTF-16", 1))
	for name, text := range map[string]string{
		"plain": sample, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), "Latin-1": latin, "UTF-16": wide,
		"prefixed": regexp.MustCompile(`<(/?)([A-Z])`).ReplaceAllString(strings.Replace(sample, "xmlns", "xmlns:ar", 1), "<${1}ar:$2"),
	} {
		root, err := new(Reader).Read(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		MakeAbsolute([]*Node{root})
		unit := root.Child("AR-PACKAGES", "AR-PACKAGE", "ELEMENTS", "UNIT")
		got := []string{unit.Name(), unit.Child("DISPLAY-NAME").String(), unit.Child("A-REF").String(), unit.Child("B-REF").String()}
		if !slices.Equal(got, []string{"U", "°C & <", "/Far/Units/K", "/P/V"}) || unit.Line != 8 {
			t.Errorf("%s: %q at line %d", name, got, unit.Line)
		}
	}
}

func TestWhatIsNotTakenIsLeft(t *testing.T) {
	root, _ := new(Reader).Read(strings.NewReader(sample))
	root.Packages(func(_ string, pkg *Node) { pkg.Take("ELEMENTS", "UNIT").Take("SHORT-NAME") })
	var left []string
	root.Left(func(what string, _ *Node) { left = append(left, what) })
	if want := []string{"AUTOSAR/@xmlns", "AR-PACKAGE/REFERENCE-BASES", "UNIT/@T", "UNIT/DISPLAY-NAME", "UNIT/A-REF", "UNIT/B-REF"}; !slices.Equal(left, want) {
		t.Errorf("got %q, want %q", left, want)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "no XML element",
		"<html/>":                 "<html>",
		"<AUTOSAR>\n<A>":          "line 2: the file ends inside <A>",
		"<AUTOSAR><A></B>":        "</B>",
		"<AUTOSAR/><AUTOSAR/>":    "second document",
		"<AUTOSAR>\xb0</AUTOSAR>": "UTF-8",
		"<AUTOSAR><TOP-LEVEL-PACKAGES/></AUTOSAR>":             "AUTOSAR 3",
		`<!DOCTYPE a [<!ENTITY e "x">]><AUTOSAR>&e;</AUTOSAR>`: "&e;",
		strings.Repeat("<A>", maxDepth+1):                      "nested",
	} {
		if _, err := new(Reader).Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`<AUTOSAR><A X="&quot;">a<B/>b</A></AUTOSAR>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := new(Reader).Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		if why := Differ(root, root); why != "" {
			t.Fatal(why)
		}
		root.Packages(func(string, *Node) {})
		root.Left(func(string, *Node) {})
		if again, err := Parse(root.XML(nil)); err != nil || !Equal(root, again) {
			t.Fatalf("%v: %s", err, root.XML(nil))
		}
	})
}

func TestTheElementsOfAllFilesAreCounted(t *testing.T) {
	reader := Reader{elements: maxElements - 3}
	if _, err := reader.Read(strings.NewReader("<AUTOSAR><A/><A/></AUTOSAR>")); err != nil {
		t.Fatal(err)
	}
	if _, err := reader.Read(strings.NewReader("<AUTOSAR/>")); err == nil || !strings.Contains(err.Error(), "XML elements") {
		t.Errorf("got %v", err)
	}
}
