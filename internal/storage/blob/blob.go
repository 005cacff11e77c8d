// Package blob keeps bytes under their SHA-256 hash, once for each workspace.
//
// Blobs live in the store as checksummed chunks, so they are as durable as any
// row, every replica sees them, and a range is read and checked without the rest.
package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

const (
	// MaxSize is the size of the largest blob.
	MaxSize = 256 << 20
	// chunkSize is part of the stored format.
	chunkSize = 256 << 10
	// maxInMemory is the size past which an upload waits in a temporary file.
	maxInMemory = 4 << 20
)

// A Bucket holds the blobs of one feature, which alone decides when they go.
type Bucket struct {
	store *db.Store
	name  string
}

// New returns the named bucket. It does no I/O.
func New(store *db.Store, name string) *Bucket { return &Bucket{store, name} }

// A Ref names a blob.
type Ref struct {
	Hash string // SHA-256, in lower-case hexadecimal
	Size int64
}

// Put stores what r holds. If then is not nil it runs in the same transaction,
// so that a blob and the row that refers to it are saved together or not at all.
func (b *Bucket) Put(ctx context.Context, workspace string, r io.Reader, then func(*db.Tx, Ref) error) (Ref, error) {
	// The content is taken in first, so that a slow reader never holds the write lock.
	hash := sha256.New()
	content, size, done, err := spool(io.TeeReader(io.LimitReader(r, MaxSize+1), hash))
	if err != nil {
		return Ref{}, err
	}
	defer done()
	if size > MaxSize {
		return Ref{}, wicket.Errorf(wicket.TooLarge, "the content is over %d MiB", MaxSize>>20)
	}
	ref := Ref{hex.EncodeToString(hash.Sum(nil)), size}
	return ref, b.store.Write(ctx, workspace, func(tx *db.Tx) error {
		if err := b.save(ctx, tx, workspace, ref, content); err != nil || then == nil {
			return err
		}
		return then(tx, ref)
	})
}

// save writes only the chunks that are missing or differ, so saving a damaged blob again mends it.
func (b *Bucket) save(ctx context.Context, tx *db.Tx, workspace string, ref Ref, content io.Reader) error {
	_, err := tx.Exec(ctx, `INSERT INTO blobs (workspace, bucket, hash, size, saved) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (workspace, bucket, hash) DO UPDATE SET saved = excluded.saved`,
		workspace, b.name, ref.Hash, ref.Size, time.Now().UnixMilli())
	if err != nil {
		return err
	}
	buffer := make([]byte, min(chunkSize, ref.Size))
	for number := int64(0); number*chunkSize < ref.Size; number++ {
		data := buffer[:min(chunkSize, ref.Size-number*chunkSize)]
		if _, err := io.ReadFull(content, data); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO blob_chunks (workspace, bucket, hash, number, checksum, data)
			VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (workspace, bucket, hash, number)
			DO UPDATE SET checksum = excluded.checksum, data = excluded.data
			WHERE blob_chunks.data <> excluded.data OR blob_chunks.checksum <> excluded.checksum`,
			workspace, b.name, ref.Hash, number, checksum(ref.Hash, number, data), data)
		if err != nil {
			return err
		}
	}
	return nil
}

// spool reads r to its end, and returns a reader of the same bytes. Call done once that has been read.
func spool(r io.Reader) (content io.Reader, size int64, done func(), err error) {
	head, err := io.ReadAll(io.LimitReader(r, maxInMemory))
	if err != nil || len(head) < maxInMemory {
		return bytes.NewReader(head), int64(len(head)), func() {}, err
	}
	file, err := os.CreateTemp("", "wicket-blob-")
	if err != nil {
		return nil, 0, nil, err
	}
	os.Remove(file.Name()) // where the system allows it, a crash then leaves nothing behind
	done = func() {
		file.Close()
		os.Remove(file.Name())
	}
	rest, err := io.Copy(file, r)
	if err != nil {
		done()
		return nil, 0, nil, err
	}
	return io.MultiReader(bytes.NewReader(head), io.NewSectionReader(file, 0, rest)), maxInMemory + rest, done, nil
}

// Open returns a reader that checks each chunk as it reads it, and that works
// until ctx ends. An unknown hash is a [wicket.NotFound].
func (b *Bucket) Open(ctx context.Context, workspace, hash string) (*io.SectionReader, error) {
	return b.OpenIn(ctx, b.store, workspace, hash)
}

// OpenIn is like Open within a transaction.
func (b *Bucket) OpenIn(ctx context.Context, from db.Querier, workspace, hash string) (*io.SectionReader, error) {
	r := &reader{ctx: ctx, from: from, bucket: b.name, workspace: workspace, hash: hash, number: -1}
	const query = `SELECT size FROM blobs WHERE workspace = ? AND bucket = ? AND hash = ?`
	err := from.Query(ctx, query, workspace, b.name, hash).Scan(&r.size)
	if errors.Is(err, db.ErrNoRows) {
		return nil, wicket.Errorf(wicket.NotFound, "nothing is stored under the hash %.64s", hash)
	}
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(r, 0, r.size), nil
}

// Delete removes a blob, if it is there, as part of a write to its workspace.
func (b *Bucket) Delete(ctx context.Context, tx *db.Tx, workspace, hash string) error {
	for _, table := range []string{"blobs", "blob_chunks"} {
		statement := `DELETE FROM ` + table + ` WHERE workspace = ? AND bucket = ? AND hash = ?`
		if _, err := tx.Exec(ctx, statement, workspace, b.name, hash); err != nil {
			return err
		}
	}
	return nil
}
