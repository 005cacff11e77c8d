package app

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/lock"
	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/database"
	"wicket.example/wicket/internal/workspace/files"
)

// newJournal also finishes or undoes a commit of files that a crash interrupted.
func newJournal(dataDir string) *filetx.Journal {
	journal := filetx.New(dataDir)
	if err := journal.Start(); err != nil {
		slog.Warn("files cannot be written for now", "error", err)
	}
	return journal
}

func (a *App) fileOptions(cfg files.Config) files.Options {
	options := files.Options{
		Config:    cfg,
		DataDir:   a.DataDir,
		Guarded:   func() []files.Guarded { return slices.Concat(a.snapshot.Load().guarded(), a.guardedSpecs()) },
		Visible:   mayRead,
		HeldBack:  dispatch.HoldsBack,
		Store:     a.Store,
		Journal:   a.journal,
		Artifacts: artifacts.New(a.Store),
	}
	options.Artifacts.Admit = options.AdmitZip
	return options
}

// filesDomains returns files and artifacts, where the guard of files holds for a round trip's ZIP.
func (a *App) filesDomains(cfg files.Config) []*wicket.Domain {
	options := a.fileOptions(cfg)
	return []*wicket.Domain{a.afterRestore(files.New(options)), options.Artifacts.Domain()}
}

func (a *App) databaseDomain(cfg *config.Config) *wicket.Domain {
	return a.afterRestore(database.New(a.DataDir, cfg.Databases, a.tableSources(a.fileOptions(cfg.Files))))
}

// tableSources lets database read or write a file or an artifact only for a caller who could do so itself.
func (a *App) tableSources(options files.Options) database.Sources {
	refusal := func(domain string) error {
		return wicket.Errorf(wicket.Refused, "%s cannot be read here", domain).WithHint("insert the rows with exec")
	}
	return database.Sources{
		File: func(ctx context.Context, call *wicket.Call, path string) ([]byte, error) {
			if !mayRead(ctx, "files") {
				return nil, refusal("files")
			}
			return options.Read(ctx, call, path)
		},
		Artifact: func(ctx context.Context, call *wicket.Call, ref string) (*io.SectionReader, error) {
			if !mayRead(ctx, "artifacts") {
				return nil, refusal("artifacts")
			}
			return options.Artifacts.Open(ctx, call, ref)
		},
		MayExport: mayExport,
		SaveFile:  options.Write,
		SaveArtifact: func(ctx context.Context, call *wicket.Call, data []byte) (int64, error) {
			info := artifacts.Info{Title: "export.csv", MediaType: "text/csv"}
			ref, err := options.Artifacts.Put(ctx, call.Workspace, info, bytes.NewReader(data))
			return ref.ID, err
		},
		EnterScratch: a.scratchHomes().Enter,
	}
}

func mayExport(ctx context.Context, asFile bool) error {
	save := "artifacts/upsert"
	if asFile {
		save = "files/put"
	}
	for _, id := range []string{"database/query", save} {
		if !dispatch.MayRun(ctx, id) {
			const message = "export does the work of %s, which cannot run here without asking"
			return wicket.Errorf(wicket.Refused, message, id).
				WithHint("get the rows with query, and save them yourself")
		}
	}
	return nil
}

// afterRestore has a domain that uses the data folder first finish a restore that was killed.
func (a *App) afterRestore(domain *wicket.Domain) *wicket.Domain {
	for _, op := range domain.Operations {
		bind := op.Bind
		op.Bind = func(arguments jsontext.Value) (wicket.Func, error) {
			run, err := bind(arguments)
			return func(ctx context.Context, call *wicket.Call) (*wicket.Result, error) {
				if err := (backup.Data{Store: a.Store, Dir: a.DataDir}).Recover(ctx); err != nil {
					return nil, err
				}
				return run(ctx, call)
			}, err
		}
	}
	return domain
}

// guarded lists what files must not change, since that would start a program
// or go round a rule that holds elsewhere.
func guarded(cfg *config.Config) []files.Guarded {
	var all []files.Guarded
	add := func(readable bool, reason string, paths ...string) {
		for _, path := range paths {
			if absolute, err := filepath.Abs(path); path != "" && err == nil {
				all = append(all, files.Guarded{Path: absolute, Readable: readable, Reason: reason})
			}
		}
	}
	// The user's own config counts also while another is in use: the next start may read it.
	usual, _ := config.Path("")
	add(false, "is part of Wicket's config", append([]string{cfg.Path, usual}, cfg.Reads...)...)
	add(true, "lists the tools that the user has accepted", lock.PathFor(cfg.Path), lock.PathFor(usual))
	add(false, "is an MCP client's config, which starts programs", config.ClientFiles()...)
	program, _ := os.Executable()
	add(true, "is Wicket itself", program)
	for _, d := range cfg.Databases {
		if d.Path != "" {
			add(true, "is a database; change it with SQL", d.Path, d.Path+"-wal", d.Path+"-shm", d.Path+"-journal")
		}
	}
	if cfg.Model != nil {
		add(true, "is part of the model; change it with change_set", cfg.Model.Dir)
		packFolder := PackFolder(cfg.Model.Pack, filepath.Dir(cfg.Path))
		add(true, "is the model's pack, which only the user may change", packFolder)
	}
	return all
}
