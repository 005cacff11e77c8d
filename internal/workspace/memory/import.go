package memory

import (
	"context"
	"errors"
	"io"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/record"
)

const (
	maxImport, maxLine = 256 << 20, 8 << 20
	// maxImported bounds the memories, and the links, that are held while a file is checked.
	maxImported = 500_000
	// batch is how many memories one transaction imports, so that other writers get their turns.
	batch = 500
)

// Import adds the memories in JSON Lines: an export, the parameters of add, or
// the file of @modelcontextprotocol/server-memory. It checks every line before
// it writes any, and since it keeps one of each memory it may be repeated.
func (m *Store) Import(ctx context.Context, call *wicket.Call, r io.Reader) (counts Counts, err error) {
	data, err := textfile.ReadAll(r, maxImport)
	if _, tooLarge := errors.AsType[*textfile.SizeError](err); tooLarge {
		return counts, wicket.Errorf(wicket.TooLarge, "the file is %v", err).WithHint("split it")
	}
	if err != nil {
		return counts, err
	}
	file, err := parseImport(textfile.Decode(data))
	if err != nil {
		return counts, err
	}
	s := record.Open(ctx, m.table.Store, call)
	ids := make([]int64, 0, len(file.memories))
	for memories := range slices.Chunk(file.memories, batch) {
		err := s.Write(func() error {
			for _, in := range memories {
				memory, known, err := m.keep(s, in.addParams, Memory{Head: record.Head{Created: in.Created, Updated: in.Updated}, Archived: in.Archived})
				if err != nil {
					return err
				}
				if ids = append(ids, memory.ID); known {
					counts.Known++
				}
			}
			return nil
		})
		if err != nil {
			return counts, err
		}
		counts.Memories = len(ids) - counts.Known
		call.Progress(float64(len(ids)), float64(len(file.memories)), "importing")
	}
	for links := range slices.Chunk(file.links, 10*batch) {
		err := s.Write(func() error {
			for _, link := range links {
				_, added, err := saveLink(s, Link{ids[file.named[link.from]], link.kind, ids[file.named[link.to]]})
				if err != nil {
					return err
				}
				if added {
					counts.Links++
				}
			}
			return nil
		})
		if err != nil {
			return counts, err
		}
	}
	return counts, nil
}
