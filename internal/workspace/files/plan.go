package files

import (
	"archive/zip"
	"io/fs"
	"os"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/pager"
)

// A planner works out what a round trip's commit would do now.
type planner struct {
	*view
	manifest
	proposals []proposal
	mode      mode
	merge     bool
	members   func() (map[string]*zip.File, error)
	held      map[string]*heldFile
	claimed   map[string]string // the paths that proposals have named, by their folded form
	size      commitSize

	outcomes  []outcome
	changes   []filetx.Change
	conflicts []*conflict
	leftAlone
}

// An outcome is what comes of one proposal, as a reply shows it.
type outcome struct {
	filetx.Change
	to       string // set for a move
	encoding textfile.Encoding
	edited   bool // by edits, and not by a whole new content
}

func (o outcome) action() string {
	switch {
	case o.to != "":
		return "move"
	case o.Old == nil:
		return "create"
	case o.New == nil:
		return "delete"
	}
	return "update"
}

// commands names the commands that make such a change by themselves.
func (o outcome) commands() []string {
	var commands []string
	if o.to != "" {
		commands = append(commands, "move")
	}
	switch {
	case o.New == nil:
		return append(commands, "delete")
	case o.Old.Equal(o.New):
		return commands
	case o.edited:
		return append(commands, "edit")
	}
	return append(commands, "put")
}

type leftAlone struct {
	Merged    []string `json:"merged,omitzero"`  // changed meanwhile, and those changes stay
	Skipped   []string `json:"skipped,omitzero"` // because of the mode
	Unchanged int      `json:"unchanged,omitzero"`
}

func (l leftAlone) shortened(room *pager.Budget) leftAlone {
	l.Merged = pager.Fitting(room, l.Merged)
	l.Skipped = pager.Fitting(room, l.Skipped)
	return l
}

// workOut fills in the outcomes, changes and conflicts.
func (p *planner) workOut() error {
	p.compareWithDisk()
	for _, proposed := range p.proposals {
		add := p.addFile
		if proposed.To != "" {
			add = p.addMove
		}
		if err := add(proposed); err != nil {
			return err
		}
	}
	if p.merge {
		p.conflicts = slices.DeleteFunc(p.conflicts, func(c *conflict) bool {
			if c.Mergeable {
				p.Merged = append(p.Merged, c.Path)
			}
			return c.Mergeable
		})
	}
	return nil
}

// claim refuses a place outside the manifest's root, and one that another proposal has named.
func (p *planner) claim(at place) error {
	if at.root != p.root {
		return wicket.Errorf(wicket.Refused, "%s is outside the manifest's root, %s", p.show(at), p.root.given)
	}
	exists := func(path string) bool { return p.held[path] != nil && p.held[path].now != nil }
	// Names that differ only in case are one file on some disks, unless both are known to exist.
	first, twice := p.claimed[fold(at.path)]
	if twice && (first == at.path || !exists(at.path) || !exists(first)) {
		return wicket.Errorf(wicket.Invalid, "%s is given twice, as %s too", at.path, first)
	}
	p.claimed[fold(at.path)] = at.path
	return nil
}

// addFile asks for the right to write only once a file turns out to change: a
// ZIP brings back unchanged the files that may not be written, too.
func (p *planner) addFile(proposed proposal) error {
	at, err := p.resolveIn(p.root, proposed.Path, read)
	if err != nil {
		return err
	}
	if err := p.claim(at); err != nil {
		return err
	}
	var old *filetx.Content
	file := p.held[at.path]
	if file != nil {
		old = file.now
	} else if old, err = p.file(at); err != nil {
		return err
	}
	if p.mode.skips(proposed, old != nil) {
		p.Skipped = append(p.Skipped, at.path)
		return nil
	}
	now, ready, unfit := p.resultOf(proposed, file, old)
	switch {
	case !ready:
		return nil
	case unfit == nil && now.Equal(old):
		p.Unchanged++
		return nil
	}
	if _, err := p.resolveIn(p.root, proposed.Path, write); err != nil {
		return err
	}
	switch {
	case old != nil && file == nil:
		p.conflicts = append(p.conflicts, &conflict{Path: at.path, Reason: notHeld})
		return nil
	case unfit != nil:
		return unfit
	case proposed.Delete && p.isLink(proposed.Path):
		return wicket.Errorf(wicket.Refused, "%s is a link", proposed.Path).
			WithHint("remove it with delete, or name the file that it leads to")
	}
	change := at.change(old, now)
	return p.record(outcome{Change: change, encoding: proposed.Encoding, edited: proposed.Edits != nil}, change)
}

// resultOf returns what a proposal makes of a file, and reports false if a conflict stands in its way.
func (p *planner) resultOf(proposed proposal, file *heldFile, old *filetx.Content) (*filetx.Content, bool, error) {
	if file == nil || file.conflict == nil {
		now, err := proposed.result(old)
		return now, true, err
	}
	now, mergeable := p.reconcile(file, proposed)
	return now, mergeable && p.merge, nil
}

func (p *planner) isLink(name string) bool {
	given, _ := pathOf(p.root, name) // it has been resolved before
	given, _ = p.respell(given)
	info, err := os.Lstat(given)
	return err == nil && info.Mode().Type() == fs.ModeSymlink
}

func (p *planner) addMove(proposed proposal) error {
	from, err := p.resolveIn(p.root, proposed.Path, remove)
	if err != nil {
		return err
	}
	if p.mode.skips(proposed, true) {
		p.Skipped = append(p.Skipped, from.path)
		return nil
	}
	file := p.held[from.path]
	if file != nil && file.conflict != nil && file.now == nil {
		file.conflict.Mergeable = false
		return nil
	}
	m, err := p.planMove(p.root, proposed.Path, proposed.To)
	if err != nil {
		return err
	}
	if free, err := p.claimMove(m); err != nil || !free {
		return err
	}
	old := m.removed[0].Old
	if proposed.writes() && !old.Mode.IsRegular() {
		return wicket.Errorf(wicket.Invalid, "changes: %s is not a file, so it can only move", proposed.Path)
	}
	now, ready, err := p.resultOf(proposed, file, old)
	if err != nil || !ready {
		return err
	}
	shown := from.change(old, now)
	if err := checkChange(shown); err != nil {
		return err
	}
	if !now.Equal(old) {
		m.created[0].New = m.created[0].New.WithData(now.Data)
	}
	return p.record(outcome{shown, m.to.path, proposed.Encoding, proposed.Edits != nil}, m.changes()...)
}

// claimMove claims both sides of a move, and reports whether no conflict stands in its way.
func (p *planner) claimMove(m *relocation) (free bool, err error) {
	before := len(p.conflicts)
	if m.taken {
		p.conflicts = append(p.conflicts, &conflict{Path: m.to.path, Reason: "exists, and a move overwrites nothing"})
	}
	respelled := fold(m.from.path) == fold(m.to.path)
	for i, gone := range m.removed {
		if gone.Old.Mode.IsRegular() && p.held[gone.Path] == nil {
			p.conflicts = append(p.conflicts, &conflict{Path: gone.Path, Reason: notHeld})
		}
		if err := p.claim(place{m.from.root, gone.Path}); err != nil {
			return false, err
		}
		if respelled && m.to.root == m.from.root {
			continue
		}
		if err := p.claim(place{m.to.root, m.created[i].Path}); err != nil {
			return false, err
		}
	}
	return len(p.conflicts) == before, nil
}

func (p *planner) record(o outcome, changes ...filetx.Change) error {
	p.outcomes = append(p.outcomes, o)
	p.changes = append(p.changes, changes...)
	for _, c := range changes {
		if err := checkChange(c); err != nil {
			return err
		}
		size := 0
		if c.New != nil {
			size = len(c.New.Data)
		} else if o.to != "" {
			continue // a file that moves counts once
		}
		if err := p.size.add(size); err != nil {
			return err
		}
	}
	return nil
}
