package files

import (
	"errors"
	"fmt"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/pager"
)

// A conflict is a path that stops a round trip's commit.
type conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Mergeable says that the parameter merge would resolve it.
	Mergeable bool `json:"mergeable,omitzero"`
	// Diff shows what has changed since the manifest.
	Diff string `json:"diff,omitzero"`

	drifted  *heldFile // nil unless the file has changed since
	encoding textfile.Encoding
}

const notHeld = "exists, and the manifest does not hold it"

// A heldFile is a path of the manifest, as it is on the disk now.
type heldFile struct {
	entry
	now *filetx.Content
	// conflict is set if it differs from its entry.
	conflict *conflict
	// comparable says that it is a file or nothing, and that the caller may still read it.
	comparable bool
}

// compareWithDisk compares the manifest with the disk. Every file of it counts, changed
// by the caller or not: the change may rest on it.
func (p *planner) compareWithDisk() {
	for _, e := range p.entries {
		now, err := filetx.Read(p.root.Root, e.Path)
		file := &heldFile{entry: e, now: now}
		p.held[e.Path] = file
		reason := e.drift(now, err)
		if reason == "" {
			continue
		}
		at, refusal := p.resolveRecorded(p.root, e.Path, read)
		file.comparable = err == nil && refusal == nil && at.path == e.Path && (now == nil || now.Mode.IsRegular())
		file.conflict = &conflict{Path: e.Path, Reason: reason, Mergeable: true, drifted: file}
		p.conflicts = append(p.conflicts, file.conflict)
	}
}

// original returns a held file as it was at the start, which is nil if it was not there.
func (p *planner) original(file *heldFile) (*filetx.Content, error) {
	if file.SHA256 == "" {
		return nil, nil
	}
	members, err := p.members()
	if err != nil {
		return nil, err
	}
	if members[file.Path] == nil {
		return nil, errNoSnapshot
	}
	return inflate(members[file.Path])
}

// reconcile returns what a proposal makes of a file that has changed since the manifest.
// If the two cannot be merged, it says why in the file's conflict and reports false.
func (p *planner) reconcile(file *heldFile, proposed proposal) (*filetx.Content, bool) {
	file.conflict.encoding = proposed.Encoding
	merged, err := p.merged(file, proposed)
	if err == nil {
		return merged, true
	}
	file.conflict.Mergeable = false
	if !errors.Is(err, errIrreconcilable) {
		file.conflict.Reason += "; no merge, since " + err.Error()
	}
	return nil, false
}

// errIrreconcilable needs no words besides the conflict's own reason.
var errIrreconcilable = errors.New("irreconcilable")

func (p *planner) merged(file *heldFile, proposed proposal) (*filetx.Content, error) {
	switch {
	case !file.comparable, proposed.Delete && file.now != nil, proposed.To != "" && file.now == nil:
		return nil, errIrreconcilable
	case !proposed.writes():
		return file.now, nil
	case proposed.unpacked != nil && proposed.unpacked.Sum() == file.SHA256: // a ZIP brings it back untouched
		return file.now, nil
	}
	base, err := p.original(file)
	if err != nil {
		return nil, err
	}
	wanted, err := proposed.result(base)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the change does not fit the file as it was at the start: %w", err)
	case wanted.Equal(base), wanted.Equal(file.now):
		return file.now, nil
	case base == nil, file.now == nil:
		return nil, errIrreconcilable
	}
	data, err := mergeFile(file.Path, base.Data, wanted.Data, file.now.Data, proposed.Encoding)
	return filetx.File(data), err
}

// shownConflicts returns the conflicts that a reply has room for, with as many diffs as fit.
func (p *planner) shownConflicts(room *pager.Budget, conflicts []*conflict) []*conflict {
	shown := pager.Fitting(room, conflicts)
	if p.hidesContent {
		return shown
	}
	for _, c := range shown {
		if c.drifted == nil || !c.drifted.comparable || c.drifted.now == nil || p.call.Detail == wicket.Minimal {
			continue
		}
		base, err := p.original(c.drifted)
		if err != nil {
			continue // the reason alone has to do
		}
		diff := diffOf(filetx.Change{Path: c.Path, Old: base, New: c.drifted.now}, c.encoding)
		if pager.TakeText(room, diff) {
			c.Diff = diff
		}
	}
	return shown
}

// refusal returns the error of a commit that has conflicts, or nil.
func (p *planner) refusal() error {
	if len(p.conflicts) == 0 {
		return nil
	}
	var paths []string
	for _, c := range p.conflicts {
		paths = append(paths, c.Path)
	}
	room := p.replyBudget()
	failure := wicket.Errorf(wicket.Conflict, "nothing was written, because of conflicts in %s", some(paths))
	room.Spend(failure)
	failure.Data = p.shownConflicts(room, p.conflicts)
	hint := "set merge to keep both what changed meanwhile and your changes"
	if slices.ContainsFunc(p.conflicts, func(c *conflict) bool { return !c.Mergeable }) {
		hint = "call roundtrip_start again with every file that you change, and read what differs"
	}
	return failure.WithHint("%s", joinNotes(hint, noteIfCut(room, readWasCut)))
}
