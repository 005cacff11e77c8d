package script

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/run"
	"wicket.example/wicket/internal/storage/db"
)

const (
	// lifetime is as long as an approval's.
	lifetime = 24 * time.Hour
	// maxPaused is how many scripts one owner keeps. The oldest goes first.
	maxPaused = 50
)

// A state is all that it takes to go on with a script.
type state struct {
	ID      string          `json:"id"` // empty until it first stops
	Journal *run.Journal    `json:"journal"`
	Rights  dispatch.Rights `json:"rights"`
}

// pausedScripts are those of one owner. Nobody else may go on with them: in another
// project, or under another config, the remaining calls would act on other things.
type pausedScripts struct {
	db               *db.Store
	workspace, owner string
}

func (r *Runner) paused(session dispatch.Session) pausedScripts {
	owner := digest(session.Key(), session.Grant.Name(), r.ConfigPath, session.Dir)
	return pausedScripts{db: r.Store, workspace: session.Workspace, owner: owner}
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:16])
}

func sourceDigest(journal *run.Journal) string { return digest(journal.Source, string(journal.Args)) }

func oldestKept() int64 { return time.Now().Add(-lifetime).UnixMilli() }

func (p pausedScripts) scope() string { return "/scripts/" + p.workspace }

func (p pausedScripts) put(ctx context.Context, s *state) error {
	encoded, err := json.Marshal(s, rawjson.Lenient(), jsontext.PreserveRawStrings(true))
	if err != nil {
		return err
	}
	source := ""
	if len(s.Journal.Writes) > 0 {
		source = sourceDigest(s.Journal)
	}
	return p.db.Write(ctx, p.scope(), func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM paused_scripts WHERE workspace = ? AND (saved < ? OR owner = ? AND id NOT IN
			(SELECT id FROM paused_scripts WHERE workspace = ? AND owner = ? ORDER BY saved DESC LIMIT ?))`,
			p.workspace, oldestKept(), p.owner, p.workspace, p.owner, maxPaused-1)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO paused_scripts (workspace, owner, id, digest, saved, state)
			VALUES (?, ?, ?, ?, ?, ?)`, p.workspace, p.owner, s.ID, source, time.Now().UnixMilli(), encoded)
		return err
	})
}

// take removes a script before it goes on, so that it goes on once: also if two
// processes are asked at the same time, or one dies. Too few rights leave it in place.
func (p pausedScripts) take(ctx context.Context, id string, rights dispatch.Rights) (*state, error) {
	var taken state
	err := p.db.Write(ctx, p.scope(), func(tx *db.Tx) error {
		var encoded []byte
		err := tx.Query(ctx, `DELETE FROM paused_scripts WHERE workspace = ? AND owner = ? AND id = ? AND saved >= ?
			RETURNING state`, p.workspace, p.owner, id, oldestKept()).Scan(&encoded)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(encoded, &taken, rawjson.Lenient()); err != nil {
			return err
		}
		if !rights.Cover(taken.Rights) {
			return wicket.Errorf(wicket.Refused, "the script %s may do more than this tool allows", id).
				WithHint("resume it with call_tool")
		}
		return nil
	})
	if errors.Is(err, db.ErrNoRows) {
		return nil, wicket.Errorf(wicket.NotFound, "no script waits as %.40q here", id).
			WithHint("it has gone on already, has expired, or began in another folder; " +
				"see what it has written before you send it again")
	}
	return &taken, err
}

// refuseRepeat fails if the same script has written something and waits to go on.
func (p pausedScripts) refuseRepeat(ctx context.Context, journal *run.Journal) error {
	var id string
	err := p.db.Query(ctx, `SELECT id FROM paused_scripts WHERE workspace = ? AND owner = ? AND digest = ?
		AND saved >= ? LIMIT 1`, p.workspace, p.owner, sourceDigest(journal), oldestKept()).Scan(&id)
	if errors.Is(err, db.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	refusal := wicket.Errorf(wicket.Conflict, "this script has begun already, and would repeat its writes")
	refusal.Data = details{Resume: id}
	return refusal.WithHint(`go on with call_tool {"resume":%q}, or change its text to start anew`, id)
}
