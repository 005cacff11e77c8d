// Package model is the domain that edits a typed YAML model through discover,
// read and change_set. What a model may hold is a pack's business: see package
// pack, and docs/packs.md.
package model

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/folder"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

// Parts are what the domain is made with.
type Parts struct {
	Packs   []pack.Pack // the built-in ones
	Store   *db.Store
	Journal *filetx.Journal
	Files   FileAccess
}

type engine struct {
	Config
	Parts
	pack     pack.Pack
	commands []*wicket.Operation // the pack's

	mu       sync.Mutex
	text     string // of the contract, and the stamp of its imports
	contract *contract.Contract
	folder   *folder.Folder
	baseline *baseline         // of the latest model
	saved    map[string]string // the baseline that each workspace was last given
	latest   *staging          // kept so that its commit need not stage it again
}

// New returns the domain of the model in cfg.Dir. It does no I/O.
func New(cfg Config, parts Parts) *wicket.Domain {
	e := &engine{Config: cfg, Parts: parts, saved: map[string]string{}}
	if i := slices.IndexFunc(parts.Packs, func(p pack.Pack) bool { return p.Name == cfg.Pack }); i >= 0 {
		e.pack = parts.Packs[i]
	} else if filepath.IsAbs(cfg.Pack) {
		e.pack = pack.Pack{Name: cfg.Pack, Files: os.DirFS(cfg.Pack)}
	}
	operations := []*wicket.Operation{
		wicket.Op("discover", wicket.Read,
			"What the model may hold. Start here: an overview, or with `at` one kind's or field's types and rules.",
			e.discover),
		wicket.Op("read", wicket.Read,
			"Read the model, and get the baseline for change_set. No `at`: counts. A kind or list: its members.",
			e.read),
		wicket.Op("change_set", wicket.Write,
			"The only way to change the model. Stages operations in order, validates, shows the delta for review, "+
				"commits all or nothing. To add to a list, create at list/member. "+
				"With only `commit`: commits a staged id or tells its status.",
			e.changeSet),
		wicket.Op("validate", wicket.Read,
			"List the model's errors and warnings, each with its place and a way to repair it.", e.validate).Common(),
		wicket.Op("diff", wicket.Read, "Compare the model, by meaning, with a git revision or another folder.",
			e.diff).Common("against"),
		wicket.Op("impact", wicket.Read,
			"List what depends on an element or a part of one, nearest first, with the reference of each.",
			e.impact).Common(),
		wicket.Op("find", wicket.Read, "Find elements by words in their names and values.", e.find).Common(),
		wicket.Op("metrics", wicket.Read,
			"Count elements and references, and name the hubs, the isolated elements and the cycles.", e.metrics),
		wicket.Op("build", wicket.Write, e.describeBuild(), e.build),
	}
	if cfg.Terminal {
		start := wicket.Op("init", wicket.Write, "Start a model from the pack's starter files.", e.init)
		operations = append(operations, start)
	}
	if e.pack.Commands != nil {
		e.commands = e.pack.Commands(e)
	}
	for _, op := range e.commands {
		// The tool list is the same for every pack. help and discover name these.
		op.Unlisted = true
		if slices.Contains(e.pack.Proposing, op.Name) {
			e.allowCommit(op)
		}
	}
	return &wicket.Domain{
		Name:        "model",
		Description: "Check and analyse the model",
		Instructions: "An address is kind/name/field/…. " +
			"discover describes the model, read shows it, and change_set changes it.",
		Operations: append(operations, e.commands...),
	}
}

// open returns the model's folder under the pack's contract as that is now.
func (e *engine) open() (*folder.Folder, *contract.Contract, error) {
	var text []byte
	unread := fs.ErrNotExist
	if e.pack.Files != nil {
		text, unread = contract.ReadFile(e.pack.Files, contract.FileName)
	}
	if filetx.Missing(unread) {
		var names []string
		for _, p := range e.Packs {
			names = append(names, p.Name)
		}
		err := wicket.Errorf(wicket.Unavailable, "there is no pack %q", e.Pack)
		if e.Pack == "" {
			err.Message = "the model has no pack"
		}
		return nil, nil, err.WithHint("set model.pack or --pack to %s, or to a folder with a %s",
			strings.Join(names, ", "), contract.FileName)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.folder == nil || string(text)+e.pack.ImportsStamp(e.contract) != e.text {
		c, err := e.pack.Contract()
		if err != nil {
			return nil, nil, wicket.Errorf(wicket.Unavailable, "%v", err)
		}
		e.text = string(text) + e.pack.ImportsStamp(c)
		e.contract = c
		e.folder = folder.New(e.Dir, c, e.pack.Code)
	}
	return e.folder, e.contract, nil
}

// Model implements [pack.Host].
func (e *engine) Model(ctx context.Context) (*graph.Model, error) {
	if err := e.Journal.Recover(ctx); err != nil {
		return nil, err
	}
	f, _, err := e.open()
	if err != nil {
		return nil, err
	}
	return f.Load(ctx)
}

// existing is Model for work on which a mistyped folder must not pass as an empty model.
func (e *engine) existing(ctx context.Context) (*graph.Model, error) {
	m, err := e.Model(ctx)
	if err == nil && len(m.Files) == 0 {
		if _, err := os.Stat(e.Dir); err != nil {
			return nil, wicket.Errorf(wicket.NotFound, "the model's folder %s does not exist", e.Dir).
				WithHint("correct the path, or start a model there with `wicket model init`")
		}
	}
	return m, err
}
