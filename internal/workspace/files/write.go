package files

import (
	"context"
	"io/fs"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// A target is the file that a write is for.
type target struct {
	Path     string `json:"path" alias:"file,filePath"`
	IfSHA256 string `json:"ifSha256,omitzero" jsonschema:"go ahead only if the file has this hash, or with none, only if it does not exist"`
}

func (t target) check(now *filetx.Content) error {
	switch want := strings.ToLower(t.IfSHA256); {
	case want == "" || want == now.Sum() || (want == "none" && now == nil):
		return nil
	case now == nil:
		return wicket.Errorf(wicket.Conflict, "%s does not exist, and ifSha256 expects it to", t.Path)
	}
	return wicket.Errorf(wicket.Conflict, "%s is not what ifSha256 expects; nothing was changed", t.Path).
		WithHint("get it again")
}

// A written is the reply to a write. Undo is absent if nothing had to change.
type written struct {
	Path    string `json:"path"`
	SHA256  string `json:"sha256,omitzero"`
	Size    *int   `json:"size,omitzero"`
	Created bool   `json:"created,omitzero"`
	Deleted int    `json:"deleted,omitzero"`
	Undo    int64  `json:"undo,omitzero"`
	Diff    string `json:"diff,omitzero"`
}

// replace gives one file the data that next makes of its content. Since that
// runs under the lock, parallel calls each build on the one before.
func (v *view) replace(ctx context.Context, t target, next rewriter) (change filetx.Change, undo int64, err error) {
	if strings.HasSuffix(t.Path, "/") {
		return change, 0, wicket.Errorf(wicket.Invalid, "%s names a folder", t.Path).
			WithHint("add the file's name, or use mkdir")
	}
	undo, err = v.commit(ctx, func() ([]filetx.Change, error) {
		at, err := v.resolve(t.Path, write)
		if err != nil {
			return nil, err
		}
		old, err := v.file(at)
		if err != nil {
			return nil, err
		}
		if err := t.check(old); err != nil {
			return nil, err
		}
		data, err := next(at, old)
		change = at.change(old, filetx.File(data))
		return []filetx.Change{change}, err
	})
	return change, undo, err
}

// rewrite replaces a file and makes the reply.
func (v *view) rewrite(
	ctx context.Context, t target, encoding textfile.Encoding, next rewriter,
) (*wicket.Result, error) {
	var path string
	change, undo, err := v.replace(ctx, t, func(at place, old *filetx.Content) ([]byte, error) {
		path = v.show(at)
		return next(at, old)
	})
	if err != nil {
		return nil, err
	}
	reply := written{
		Path:    path,
		SHA256:  change.New.Sum(),
		Size:    new(len(change.New.Data)),
		Created: change.Old == nil,
		Undo:    undo,
	}
	if v.call.Detail == wicket.Full && !v.hidesContent {
		reply.Diff = diffOf(change, encoding)
	}
	result := &wicket.Result{Data: reply}
	if encoding == "" && becameUTF8(change) {
		result.Note = becameUTF8Note(reply.Path)
	}
	return result, nil
}

// A rewriter returns a file's new data. Old is nil if the file is not there.
type rewriter func(at place, old *filetx.Content) ([]byte, error)

type putParams struct {
	target
	Content  string            `json:"content" alias:"body,text,contents"`
	Encoding textfile.Encoding `json:"encoding,omitzero" jsonschema:"such as shift_jis, or base64 for bytes; UTF-8 by default"`
}

func (v *view) put(ctx context.Context, p putParams) (*wicket.Result, error) {
	return v.rewrite(ctx, p.target, p.Encoding, func(_ place, old *filetx.Content) ([]byte, error) {
		return encodeOver(old, p.Content, p.Encoding)
	})
}

type editParams struct {
	target
	Old      string            `json:"old,omitzero" alias:"oldText,oldString,oldStr,find" jsonschema:"exact text that occurs once"`
	New      *string           `json:"new,omitzero" alias:"newText,newString,newStr,replace"`
	All      bool              `json:"all,omitzero" alias:"replaceAll" jsonschema:"replace every match"`
	Edits    []edit            `json:"edits,omitzero" jsonschema:"several edits in place of old and new, made in order, all or nothing"`
	Encoding textfile.Encoding `json:"encoding,omitzero" jsonschema:"such as shift_jis or windows-1252; UTF-8 by default"`
}

func (v *view) edit(ctx context.Context, p editParams) (*wicket.Result, error) {
	if err := checkEncoding(p.Encoding); err != nil {
		return nil, err
	}
	single := p.Old != "" || p.New != nil
	if single == (len(p.Edits) > 0) {
		return nil, wicket.Errorf(wicket.Invalid, "give either old and new, or edits")
	}
	if single {
		p.Edits = []edit{{Old: p.Old, New: p.New}}
	}
	for i := range p.Edits {
		p.Edits[i].All = p.Edits[i].All || p.All
	}
	return v.rewrite(ctx, p.target, p.Encoding, func(at place, old *filetx.Content) ([]byte, error) {
		if old == nil {
			return nil, v.notFound(at)
		}
		return applyEdits(p.Path, old.Data, p.Edits, p.Encoding)
	})
}

type mkdirParams struct {
	Path string `json:"path" alias:"dir,directory,folder"`
}

func (v *view) mkdir(ctx context.Context, p mkdirParams) (reply written, err error) {
	reply.Undo, err = v.commit(ctx, func() ([]filetx.Change, error) {
		at, err := v.resolve(p.Path, write)
		if err != nil {
			return nil, err
		}
		reply.Path = v.show(at)
		switch info, err := at.root.Lstat(at.path); {
		case filetx.Missing(err):
			reply.Created = true
			return []filetx.Change{at.change(nil, &filetx.Content{Mode: fs.ModeDir})}, nil
		case err != nil || info.IsDir():
			return nil, err
		}
		return nil, wicket.Errorf(wicket.Conflict, "%s exists, and is not a folder", p.Path)
	})
	return reply, err
}
