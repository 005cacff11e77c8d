package model

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/fnv"
	"slices"
	"time"

	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/storage/db"
)

// keptBaselines is how many states of the model a workspace can still build on.
const keptBaselines = 100

// A baseline is what each element meant at one time. It lets a change set be
// refused only if an element that it addresses has changed since.
type baseline struct {
	model *graph.Model
	id    string
	table table
}

// A table is a version byte, then for each element 8 bytes of identity and 8 of meaning.
type table []byte

const tableVersion = 1

func identityOf(a graph.Address) uint64 {
	h := fnv.New64a()
	for _, part := range []string{a.Kind.Name, a.Kind.Identity.Fold(a.Namespace), a.Kind.Identity.Fold(a.Name)} {
		h.Write([]byte(part))
		h.Write([]byte{0})
	}
	return h.Sum64()
}

func (e *engine) baselineOf(m *graph.Model) *baseline {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.baseline != nil && e.baseline.model == m {
		return e.baseline
	}
	var rows [][2]uint64
	for _, element := range m.Elements() {
		a := graph.Address{Kind: element.Kind, Namespace: element.Namespace, Name: element.FullName()}
		rows = append(rows, [2]uint64{identityOf(a), element.Hash()})
	}
	slices.SortFunc(rows, func(a, b [2]uint64) int { return slices.Compare(a[:], b[:]) })
	t := table{tableVersion}
	for _, row := range rows {
		t = binary.BigEndian.AppendUint64(t, row[0])
		t = binary.BigEndian.AppendUint64(t, row[1])
	}
	sum := sha256.Sum256(t)
	e.baseline = &baseline{m, hex.EncodeToString(sum[:6]), t}
	return e.baseline
}

// meanings returns the hash of each element, by identity.
func (t table) meanings() map[uint64]uint64 {
	meanings := make(map[uint64]uint64, len(t)/16)
	for rest := t[1:]; len(rest) >= 16; rest = rest[16:] {
		meanings[binary.BigEndian.Uint64(rest)] = binary.BigEndian.Uint64(rest[8:])
	}
	return meanings
}

// saveBaseline returns the model's baseline, having stored it for any process to find.
func (e *engine) saveBaseline(ctx context.Context, workspace string, m *graph.Model) (string, error) {
	b := e.baselineOf(m)
	e.mu.Lock()
	saved := e.saved[workspace] == b.id
	e.mu.Unlock()
	if saved {
		return b.id, nil
	}
	err := e.Store.Write(ctx, scope(workspace), func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO model_baselines (workspace, id, elements, given) VALUES (?, ?, ?, ?)
			ON CONFLICT (workspace, id) DO UPDATE SET given = excluded.given`,
			workspace, b.id, []byte(b.table), time.Now().UnixMilli())
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `DELETE FROM model_baselines WHERE workspace = ? AND id NOT IN
			(SELECT id FROM model_baselines WHERE workspace = ? ORDER BY given DESC LIMIT ?)`,
			workspace, workspace, keptBaselines)
		return err
	})
	if err == nil {
		e.mu.Lock()
		e.saved[workspace] = b.id
		e.mu.Unlock()
	}
	return b.id, err
}

func scope(workspace string) string { return "/model/" + workspace }

// checkBaseline returns a fault for each operation on an element that has
// changed since the baseline.
func (e *engine) checkBaseline(
	ctx context.Context, workspace, id string, m *graph.Model, operations []change.Operation,
) ([]change.Fault, error) {
	if id == e.baselineOf(m).id {
		return nil, nil
	}
	var stored []byte
	const query = `SELECT elements FROM model_baselines WHERE workspace = ? AND id = ?`
	err := e.Store.Query(ctx, query, workspace, id).Scan(&stored)
	if errors.Is(err, db.ErrNoRows) || err == nil && (len(stored) == 0 || stored[0] != tableVersion) {
		const hint = "read again, and use the baseline of that reply"
		return []change.Fault{change.NewFault(staleBaseline, "the baseline is unknown or too old", hint)}, nil
	}
	if err != nil {
		return nil, err
	}
	return stale(table(stored).meanings(), m, operations), nil
}

const staleBaseline = "stale-baseline"

// stale returns a fault for each operation whose element no longer has the meaning that it had then.
func stale(then map[uint64]uint64, m *graph.Model, operations []change.Operation) (faults []change.Fault) {
	eachAddressed(m, operations, func(i int, a graph.Address, now uint64) {
		if was := then[identityOf(a)]; was != now {
			what := "changed"
			if was == 0 {
				what = "created"
			} else if now == 0 {
				what = "removed or renamed"
			}
			fault := change.NewFault(staleBaseline, "its element was "+what+" since the baseline",
				"read it again, and use the new baseline")
			fault.Operation, fault.Address = i+1, operations[i].At
			faults = append(faults, fault)
		}
	})
	return faults
}

// eachAddressed visits the element of each operation, with its hash or else 0.
func eachAddressed(m *graph.Model, operations []change.Operation, visit func(i int, a graph.Address, hash uint64)) {
	for i, op := range operations {
		if a, err := graph.ParseAddress(m.Contract, op.At); err == nil {
			var hash uint64
			if e := m.Lookup(a.Kind, a.Namespace, a.Name); e != nil {
				hash = e.Hash()
			}
			visit(i, a, hash)
		}
	}
}
