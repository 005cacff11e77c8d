package database

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/database/sheet"
)

// Sources are what the domain reaches outside itself, chiefly the files and
// artifacts that import reads and export writes.
type Sources struct {
	// EnterScratch, if set, refuses the use of a scratch database that another replica has.
	EnterScratch func(ctx context.Context, workspace string, write bool) error
	// File and Artifact refuse a caller who may not read there.
	File     func(ctx context.Context, call *wicket.Call, path string) ([]byte, error)
	Artifact func(ctx context.Context, call *wicket.Call, ref string) (*io.SectionReader, error)
	// MayExport refuses a caller who could not query the rows and then save them, as a file or as an artifact.
	MayExport    func(ctx context.Context, asFile bool) error
	SaveFile     func(ctx context.Context, call *wicket.Call, path string, data []byte) (undo int64, err error)
	SaveArtifact func(ctx context.Context, call *wicket.Call, data []byte) (id int64, err error)
}

type importParams struct {
	Table    string `json:"table" alias:"name,tableName" jsonschema:"the table to create"`
	Path     string `json:"path,omitzero" alias:"file,filePath" jsonschema:"a CSV file, as files names it"`
	Artifact string `json:"artifactId,omitzero" alias:"artifact" jsonschema:"in place of path"`
	Append   bool   `json:"append,omitzero" jsonschema:"add the rows to a table that exists"`
	target
	sheet.Options
}

type importReply struct {
	Rows int `json:"rows"`
	// SQL is the statement that made the table.
	SQL string `json:"sql,omitzero"`
	// First shows how the values are stored.
	First []string `json:"first,omitzero"`
}

// A load is the rows of a sheet on their way into a table.
type load struct {
	*sheet.Sheet
	table  string
	append bool
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// columns returns the table and its columns, each with the name of its type if those are given.
func (l load) columns(types map[sheet.Type]string) string {
	var columns []string
	for _, c := range l.Columns {
		columns = append(columns, strings.TrimSuffix(quoted(c.Name)+" "+types[c.Type], " "))
	}
	return quoted(l.table) + " (" + strings.Join(columns, ", ") + ")"
}

// create returns the statement that makes the table, or "" if it is to exist.
func (l load) create(integer, fraction string) string {
	if l.append {
		return ""
	}
	types := map[sheet.Type]string{sheet.Text: "TEXT", sheet.Integer: integer, sheet.Real: fraction}
	return "CREATE TABLE " + l.columns(types)
}

func (d *domain) importCSV(ctx context.Context, call *wicket.Call, p importParams) (*wicket.Result, error) {
	if p.Table == "" || len(p.Table) > 63 || strings.ContainsRune(p.Table, 0) {
		return nil, wicket.Errorf(wicket.Invalid, "table: must be a name of 1 to 63 bytes")
	}
	data, err := d.source(ctx, call, p)
	if err != nil {
		return nil, err
	}
	var existing map[string]sheet.Type
	if p.Append {
		if existing, err = d.typesOf(ctx, call, p); err != nil {
			return nil, err
		}
	}
	rows, err := sheet.Read(data, p.Options, existing)
	if err != nil {
		return nil, err
	}
	reply := importReply{Rows: rows.Rows}
	err = d.run(ctx, call, p.target, true, func(ctx context.Context, s session) (err error) {
		reply.SQL, err = s.load(ctx, load{rows, p.Table, p.Append})
		return err
	})
	if failure, ok := errors.AsType[*wicket.Error](err); ok && strings.HasSuffix(failure.Message, "already exists") {
		err = wicket.Errorf(wicket.Conflict, "the table %s exists", p.Table).WithHint("name another, or set append")
	}
	if err != nil {
		return nil, err
	}
	_ = rows.Each(func(row []string) error {
		reply.First = slices.Clone(row)
		return io.EOF
	})
	if call.Detail == wicket.Minimal || !replyBudget(call).Part(2).Take(reply.First) {
		reply.First = nil
	}
	return &wicket.Result{Data: reply, Note: rows.Note()}, nil
}

// typesOf returns which columns of a table hold text and which numbers, since the
// engine would otherwise convert a value to its column's type in silence.
func (d *domain) typesOf(ctx context.Context, call *wicket.Call, p importParams) (map[string]sheet.Type, error) {
	columns := allRows(maxReplyBytes)
	err := d.use(ctx, call, p.target, true, func(ctx context.Context, s session) error {
		return s.columnTypes(ctx, p.Table, columns)
	})
	types := map[string]sheet.Type{}
	for i := 0; err == nil && i < len(columns.Rows); i++ {
		var name, declared string
		err = columns.scan(i, &name, &declared)
		declared, _, _ = strings.Cut(strings.ToLower(declared), "(")
		switch strings.TrimSpace(declared) {
		case "text", "char", "character", "character varying", "varchar", "nchar", "nvarchar", "clob":
			types[strings.ToLower(name)] = sheet.Text
		case "int", "integer", "tinyint", "smallint", "mediumint", "bigint":
			types[strings.ToLower(name)] = sheet.Integer
		case "real", "float", "double", "double precision", "numeric", "decimal":
			types[strings.ToLower(name)] = sheet.Real
		}
	}
	return types, err
}

func (d *domain) source(ctx context.Context, call *wicket.Call, p importParams) ([]byte, error) {
	switch {
	case (p.Path == "") == (p.Artifact == ""):
		return nil, wicket.Errorf(wicket.Invalid, "give either path or artifactId")
	case p.Path != "":
		return d.sources.File(ctx, call, p.Path)
	}
	artifact, err := d.sources.Artifact(ctx, call, p.Artifact)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(artifact, sheet.MaxBytes+1))
}
