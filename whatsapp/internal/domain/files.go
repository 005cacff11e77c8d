package domain

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

type fileParams struct {
	target
	Path     string     `json:"path"`
	Caption  string     `json:"caption,omitzero" alias:"text"`
	As       store.Kind `json:"as,omitzero" enum:"document,voice" jsonschema:"by default its name decides: .opus is a voice note, and .webp a sticker"`
	ViewOnce bool       `json:"view_once,omitzero"`
	ReplyTo  store.ID   `json:"reply_to,omitzero"`
}

func (d *Domain) sendFile(ctx context.Context, call *wicket.Call, in fileParams) (row, error) {
	message, err := reading(d, addressing(func(v view, to store.Party, in fileParams) account.Send {
		return account.Send{Text: in.Caption, ReplyTo: v.quote(in.ReplyTo, to)}
	}))(ctx, call, in)
	if err != nil {
		return row{}, err
	}
	content, size, err := d.openOutgoing(in.Path)
	if err != nil {
		return row{}, err
	}
	defer content.Close()
	name := filepath.Base(in.Path)
	kind := cmp.Or(in.As, store.KindOf(store.Attachment{Name: name, MIME: store.TypeOf(name)}))
	_, isOpus := account.OpusLength(content, size)
	switch {
	case kind == store.Voice && !isOpus:
		return row{}, wicket.Errorf(wicket.Invalid, "a voice note must be Opus in Ogg").
			WithHint("convert it, as with ffmpeg -i IN -ac 1 OUT.opus")
	case in.Caption != "" && !slices.Contains([]store.Kind{store.Image, store.Video, store.Document}, kind):
		return row{}, wicket.Errorf(wicket.Invalid, "caption: a file of the kind %s has none", kind)
	case in.ViewOnce && !slices.Contains([]store.Kind{store.Image, store.Video, store.Voice}, kind):
		return row{}, wicket.Errorf(wicket.Invalid, "view_once: only for an image, a video or a voice note")
	}
	// The copy is what is sent, so the process that holds the connection opens no path of a caller's.
	kept, err := d.Account.Store.Keep(name, "", content)
	if err != nil {
		return row{}, err
	}
	message.File = &account.File{Attachment: kept, Kind: kind, ViewOnce: in.ViewOnce}
	return d.send(ctx, call, message, account.SendOptions{Again: in.Again})
}

// openOutgoing opens a file in one of the named folders, from which a relative path starts. It follows no
// link out of them, and opens nothing that is hidden or is the data folder's, where the account's keys are.
func (d *Domain) openOutgoing(path string) (file *os.File, size int64, err error) {
	if d.Folders == nil {
		return nil, 0, wicket.Errorf(wicket.Refused, "no folder is named from which files may be sent").
			WithHint("the owner can start the server with --files DIR")
	}
	for _, folder := range d.Folders {
		whole := path
		if !filepath.IsAbs(path) {
			whole = filepath.Join(folder, path)
		}
		inner, ok := within(folder, whole)
		_, isOurs := within(d.Account.Store.Dir, whole)
		if ok && !isOurs && !strings.Contains("/"+filepath.ToSlash(inner), "/.") {
			return openPlainFile(folder, inner)
		}
	}
	return nil, 0, wicket.Errorf(wicket.Refused, "%.200q is no file that may be sent", path).
		WithHint("it must be in %s, and be neither hidden nor a link to elsewhere", strings.Join(d.Folders, " or "))
}

// within returns the path from a folder to what is in it, after following the links of both.
func within(folder, path string) (inner string, ok bool) {
	top, err := os.Stat(folder)
	if err != nil {
		return "", false
	}
	path, err = filepath.EvalSymlinks(path)
	// Folders are compared as files, since names may differ in case and still be the same.
	for err == nil && path != filepath.Dir(path) {
		inner = filepath.Join(filepath.Base(path), inner)
		path = filepath.Dir(path)
		if parent, err := os.Stat(path); err == nil && os.SameFile(parent, top) {
			return inner, true
		}
	}
	return "", false
}

// openPlainFile goes through an [os.Root], which holds even if a link is swapped in after the check.
func openPlainFile(folder, name string) (*os.File, int64, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil, 0, wicket.Errorf(wicket.Invalid, "%s is empty, or is no plain file", name)
	case info.Size() > store.MaxFile:
		return nil, 0, wicket.Errorf(wicket.TooLarge, "%s is larger than %d GiB", name, store.MaxFile>>30)
	}
	file, err := root.Open(name)
	return file, info.Size(), err
}
