package files

import (
	"cmp"
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/pager"
)

type previewReply struct {
	Changes   []previewed `json:"changes"`
	Conflicts []*conflict `json:"conflicts"`
	leftAlone
}

type previewed struct {
	Path   string `json:"path"`
	Action string `json:"action"`
	To     string `json:"to,omitzero"`
	Diff   string `json:"diff,omitzero"`
}

func (v *view) previewRoundTrip(ctx context.Context, p returnParams) (*wicket.Result, error) {
	plan, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := plan.workOut(); err != nil {
		return nil, err
	}
	room := v.replyBudget()
	reply := previewReply{Conflicts: plan.shownConflicts(room, plan.conflicts), leftAlone: plan.shortened(room)}
	for _, o := range plan.outcomes {
		reply.Changes = append(reply.Changes, previewed{Path: o.Path, Action: o.action(), To: o.to})
	}
	reply.Changes = pager.Fitting(room, reply.Changes)
	for i, o := range plan.outcomes[:len(reply.Changes)] {
		if v.call.Detail == wicket.Minimal || v.hidesContent || o.Old.Equal(o.New) {
			continue
		}
		if diff := diffOf(o.Change, o.encoding); pager.TakeText(room, diff) {
			reply.Changes[i].Diff = diff
		}
	}
	return &wicket.Result{Data: reply, Count: new(len(plan.outcomes)), Note: noteIfCut(room, readWasCut)}, nil
}

type commitReply struct {
	Undo    int64    `json:"undo,omitzero"`
	Created []string `json:"created,omitzero"`
	Updated []string `json:"updated,omitzero"`
	Moved   []string `json:"moved,omitzero"` // by their new paths
	Deleted []string `json:"deleted,omitzero"`
	leftAlone
}

func (v *view) commitRoundTrip(ctx context.Context, p returnParams) (*wicket.Result, error) {
	plan, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	undo, err := v.commit(ctx, func() ([]filetx.Change, error) {
		if err := plan.workOut(); err != nil {
			return nil, err
		}
		for _, o := range plan.outcomes {
			for _, command := range o.commands() {
				if v.HeldBack(ctx, "files/"+command) {
					return nil, heldBack(command)
				}
			}
		}
		return plan.changes, plan.refusal()
	})
	if err != nil {
		return nil, err
	}
	v.dropCopies(ctx, plan.manifest, p.Zip != "")

	room := v.replyBudget()
	reply := commitReply{Undo: undo, leftAlone: plan.shortened(room)}
	lists := map[string]*[]string{
		"create": &reply.Created,
		"update": &reply.Updated,
		"move":   &reply.Moved,
		"delete": &reply.Deleted,
	}
	var recoded []string
	for _, o := range plan.outcomes {
		path := cmp.Or(o.to, o.Path)
		if v.call.Detail != wicket.Minimal && room.Take(path) {
			list := lists[o.action()]
			*list = append(*list, path)
		}
		if o.encoding == "" && becameUTF8(o.Change) {
			recoded = append(recoded, path)
		}
	}
	note := joinNotes(noteIfCut(room, writeWasCut), becameUTF8Note(recoded...))
	return &wicket.Result{Data: reply, Count: new(len(plan.outcomes)), Note: note}, nil
}
