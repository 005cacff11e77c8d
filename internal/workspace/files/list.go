package files

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
)

type listParams struct {
	selection
	Recursive bool   `json:"recursive,omitzero" jsonschema:"also list subfolders, as a glob does"`
	Limit     int    `json:"limit,omitzero" jsonschema:"200 by default"`
	Cursor    string `json:"cursor,omitzero"`
}

// A listed is a row of list. A folder's path ends in a slash.
type listed struct {
	Path     string    `json:"path"`
	Size     *int64    `json:"size,omitzero"`
	Link     string    `json:"link,omitzero"`
	Mode     string    `json:"mode,omitzero"`
	Modified time.Time `json:"modified,omitzero"`
}

func (v *view) list(ctx context.Context, p listParams) (list wicket.List[listed], err error) {
	limit, err := pageSize(p.Limit, 200, maxFiles)
	if err != nil {
		return list, err
	}
	w, err := v.walker(p.selection)
	if err != nil {
		return list, err
	}
	w.from = p.Cursor
	shallow := w.glob == "" && !p.Recursive
	if shallow {
		w.depth = 1
	}
	room := v.listBudget(p.Limit)
	if w.start == (place{v.roots[0], "."}) && w.glob == "" && p.Cursor == "" {
		list.Note = v.describeRoots()
		room.Spend(list.Note)
	}
	err = w.walk(ctx, func(at place, entry fs.DirEntry) error {
		row := v.describe(at, entry)
		if len(list.Items) == 0 {
			room.Spend([]any{row, at.path}) // the cursor is about as long as a path
		} else if len(list.Items) == limit || !room.Take(row) {
			list.Next = at.path
			return fs.SkipAll
		}
		list.Items = append(list.Items, row)
		return nil
	})
	if list.Note == "" && len(list.Items) == 0 && !p.Ignored {
		list.Note = ignoredHint
	}
	list.Note = joinNotes(list.Note, w.note())
	if shallow && slices.ContainsFunc(list.Items, listed.isFolder) {
		list.Note = joinNotes(list.Note, "recursive lists the subfolders too")
	}
	return list, err
}

func (l listed) isFolder() bool { return strings.HasSuffix(l.Path, "/") }

const ignoredHint = "set ignored to include what .gitignore leaves out"

func (v *view) describe(at place, entry fs.DirEntry) listed {
	row := listed{Path: v.show(at)}
	if entry.IsDir() {
		row.Path += "/"
	}
	if v.call.Detail == wicket.Minimal {
		return row
	}
	info, err := entry.Info()
	switch {
	case err != nil:
		return row
	case info.Mode().IsRegular():
		row.Size = new(info.Size())
	case info.Mode().Type() == fs.ModeSymlink:
		row.Link, _ = at.root.Readlink(at.path)
	}
	if v.call.Detail == wicket.Full {
		row.Mode = info.Mode().String()
		row.Modified = info.ModTime().UTC().Truncate(time.Second)
	}
	return row
}
