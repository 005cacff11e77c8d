package database

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/database/sheet"
)

type exportParams struct {
	SQL  string    `json:"sql" alias:"query,statement" jsonschema:"one statement that reads"`
	Args arguments `json:"args,omitzero" alias:"params,parameters,values" jsonschema:"as for query"`
	Path string    `json:"path,omitzero" alias:"file,filePath,to" jsonschema:"the file to write, as files names it; an artifact by default"`
	target
	Decimal string `json:"decimal,omitzero" enum:"point,comma" jsonschema:"comma also puts semicolons between the cells"`
}

type exportReply struct {
	Rows     int    `json:"rows"`
	Path     string `json:"path,omitzero"`
	Undo     int64  `json:"undo,omitzero"` // for the command undo of files
	Artifact int64  `json:"artifactId,omitzero"`
}

func (d *domain) exportCSV(ctx context.Context, call *wicket.Call, p exportParams) (*wicket.Result, error) {
	if err := d.sources.MayExport(ctx, p.Path != ""); err != nil {
		return nil, err
	}
	rows := allRows(sheet.MaxBytes)
	rows.forCSV = true
	err := d.read(ctx, call, sqlParams{SQL: p.SQL, Args: p.Args, target: p.target}, rows)
	if err != nil {
		return nil, err
	}
	if rows.Truncated {
		return nil, wicket.Errorf(wicket.TooLarge, "the rows are over %d MiB; nothing was saved", sheet.MaxBytes>>20).
			WithHint("export them in parts")
	}
	file := &csvFile{decimalComma: p.Decimal == "comma"}
	file.write(rows)
	reply := exportReply{Rows: len(rows.Rows), Path: p.Path}
	if p.Path != "" {
		reply.Undo, err = d.sources.SaveFile(ctx, call, p.Path, file.text.Bytes())
	} else {
		reply.Artifact, err = d.sources.SaveArtifact(ctx, call, file.text.Bytes())
	}
	if err != nil {
		return nil, err
	}
	return &wicket.Result{Data: reply, Note: file.note()}, nil
}

// A csvFile is rows in the form that spreadsheets open right. It does its own quoting,
// since encoding/csv changes the line ends inside a value and cannot tell NULL from empty text.
type csvFile struct {
	decimalComma bool
	text         bytes.Buffer
	defused      int // texts that a spreadsheet would have run
	blobs        int
}

func (f *csvFile) write(rows *table) {
	f.text.WriteString("\ufeff") // without it, Excel does not take the file for UTF-8
	header := make([]jsontext.Value, len(rows.Columns))
	for i, name := range rows.Columns {
		header[i] = textCell([]byte(name))
	}
	f.writeRow(header)
	for _, row := range rows.Rows {
		f.writeRow(row)
	}
}

func (f *csvFile) writeRow(row []jsontext.Value) {
	delimiter := byte(',')
	if f.decimalComma {
		delimiter = ';'
	}
	for i, value := range row {
		if i > 0 {
			f.text.WriteByte(delimiter)
		}
		cell := f.cell(value)
		if cell == "" && len(row) == 1 {
			cell = `""` // readers skip an empty line
		}
		f.text.WriteString(cell)
	}
	f.text.WriteString("\r\n")
}

func (f *csvFile) cell(value jsontext.Value) string {
	switch value.Kind() {
	case 'n':
		return ""
	case '0':
		if f.decimalComma {
			return strings.Replace(string(value), ".", ",", 1)
		}
		return string(value)
	}
	text, data, _ := argument(value) // Every object here is from blobCell, so its base64 is valid.
	if data != nil {
		f.blobs++
		text = base64.StdEncoding.EncodeToString(data)
	}
	if startsFormula(text) {
		f.defused++
		text = "'" + text
	}
	if text == "" || strings.ContainsAny(text, "\",;\t\r\n") || strings.TrimSpace(text) != text {
		text = quoted(text)
	}
	return text
}

// startsFormula reports whether a spreadsheet may run a text. It takes one such as -19.90 for a number.
func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if first == '-' && strings.Trim(text[1:], "0123456789.") == "" {
		_, err := strconv.ParseFloat(text, 64)
		return err != nil && text != "-"
	}
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func (f *csvFile) note() string {
	var notes []string
	if f.defused > 0 {
		notes = append(notes, fmt.Sprintf("texts that could run as formulas now start with ': %d", f.defused))
	}
	if f.blobs > 0 {
		notes = append(notes, fmt.Sprintf("blobs are written as base64: %d", f.blobs))
	}
	return strings.Join(notes, "; ")
}
