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
	in := &importer{Store: m, s: record.Open(ctx, m.table.Store, call), file: file, taken: map[int64]bool{}}
	for memories := range slices.Chunk(file.memories, batch) {
		if err := in.write(func() error { return in.saveMemories(memories) }); err != nil {
			return in.counts, err
		}
		call.Progress(float64(len(in.ids)), float64(len(file.memories)), "importing")
	}
	for links := range slices.Chunk(file.links, 10*batch) {
		if err := in.write(func() error { return in.saveLinks(links) }); err != nil {
			return in.counts, err
		}
	}
	for ids := range slices.Chunk(in.keyed, batch) {
		if err := in.write(func() error { return in.takeKeys(ids) }); err != nil {
			return in.counts, err
		}
	}
	return in.counts, nil
}

// An importer writes one file that has been checked.
type importer struct {
	*Store
	s      *record.Space
	file   *importFile
	counts Counts
	ids    []int64 // of the file's memories, in its order
	// taken holds the memories that a line with an id or a key stands for. A fact
	// that held twice has two such lines, which must stay two memories.
	taken map[int64]bool
	// keyed holds the memories of an export that have a key, which they take once their links are saved.
	keyed []int64
}

// write runs one transaction, and counts its work only if that lasts.
func (in *importer) write(fn func() error) error {
	before := in.counts
	err := in.s.Write(fn)
	if err != nil {
		in.counts = before
	}
	return err
}

func (in *importer) saveMemories(lines []*imported) error {
	for _, line := range lines {
		memory, known, err := in.saveMemory(line)
		if err != nil {
			return err
		}
		in.ids = append(in.ids, memory.ID)
		if line.ID != nil || memory.Key != "" {
			in.taken[memory.ID] = true
		}
		if known {
			in.counts.Known++
			continue
		}
		in.counts.Memories++
		switch {
		case memory.Key == "" || memory.ReplacedBy != 0:
		case line.ID != nil:
			in.keyed = append(in.keyed, memory.ID)
		default:
			if err := in.takeKey(in.s, memory, line.Pinned, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *importer) saveMemory(line *imported) (_ *Memory, known bool, err error) {
	fresh := &Memory{Head: record.Head{Created: line.Created, Updated: line.Updated}, Archived: line.Archived}
	if err := line.fill(in.s, fresh); err != nil {
		return nil, false, err
	}
	twins, err := in.twins(in.s, fresh)
	if err != nil {
		return nil, false, err
	}
	if line.ID != nil || fresh.Key != "" {
		twins = slices.DeleteFunc(twins, func(twin Memory) bool { return in.taken[twin.ID] })
	}
	if len(twins) == 0 {
		return fresh, false, in.table.Insert(in.s, fresh)
	}
	known = twins[0].Deleted == 0
	return &twins[0], known, in.merge(in.s, &twins[0], fresh, line.Importance)
}

func (in *importer) saveLinks(links []importedLink) error {
	var replaced []int64
	for _, named := range links {
		link := Link{in.ids[in.file.named[named.from]], named.kind, in.ids[in.file.named[named.to]]}
		link, added, err := saveLink(in.s, link)
		if err != nil {
			return err
		}
		if added {
			in.counts.Links++
		}
		if added && link.Type == supersedes {
			replaced = append(replaced, link.To)
		}
	}
	return followLinks(in.s, replaced...)
}

func (in *importer) takeKeys(ids []int64) error {
	for _, id := range ids {
		memory, err := in.table.Any(in.s, id, 0)
		if err == nil && memory.ReplacedBy == 0 && memory.Deleted == 0 {
			err = in.takeKey(in.s, memory, nil, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
