package model

import (
	"cmp"
	"context"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
)

type diffParams struct {
	Against string `json:"against,omitzero" alias:"revision,rev,ref,folder,dir" jsonschema:"a git revision or a folder; HEAD by default"`
	Paging
}

func (e *engine) diff(
	ctx context.Context, call *wicket.Call, in diffParams,
) (list wicket.List[change.Delta], err error) {
	m, err := e.existing(ctx)
	if err != nil {
		return list, err
	}
	other, err := e.Other(ctx, call, cmp.Or(in.Against, "HEAD"))
	if err != nil {
		return list, err
	}
	list, err = listOf(change.Compare(other, m), in.Paging, func(d change.Delta) change.Delta {
		switch call.Detail {
		case wicket.Minimal:
			d.Before, d.After = nil, nil
		case wicket.Standard:
			d = brief(d)
		}
		return d
	})
	if f := cmp.Or(m.Unreadable(""), other.Unreadable("")); f != nil {
		note := f.Path + " has a document that cannot be read on one side, and counts as missing there"
		list.Note = strings.TrimPrefix(list.Note+"; "+note, "; ")
	}
	return list, err
}
