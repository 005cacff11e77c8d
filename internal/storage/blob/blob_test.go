package blob

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func read(t *testing.T, b *Bucket, workspace, hash string) ([]byte, error) {
	r, err := b.Open(t.Context(), workspace, hash)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func TestBlobsComeBackWholeAndByRange(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		b := New(store, "test")
		for _, size := range []int{0, 1, chunkSize, chunkSize + 1, maxInMemory + 7} {
			content := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(content)
			ref, err := b.Put(t.Context(), "w", bytes.NewReader(content), nil)
			if err != nil || ref != (Ref{fmt.Sprintf("%x", sha256.Sum256(content)), int64(size)}) {
				t.Fatal(size, ref, err)
			}
			if got, err := read(t, b, "w", ref.Hash); err != nil || !bytes.Equal(got, content) {
				t.Errorf("%d bytes came back as %d: %v", size, len(got), err)
			}
			r, _ := b.Open(t.Context(), "w", ref.Hash)
			tail := make([]byte, min(size, 9))
			if n, _ := r.ReadAt(tail, int64(size-len(tail))); n != len(tail) || !bytes.HasSuffix(content, tail) {
				t.Errorf("the end of %d bytes is wrong", size)
			}
			if _, err := read(t, b, "other", ref.Hash); err == nil {
				t.Error("another workspace read it")
			}
		}
	})
}

func TestDamageIsFoundAndMended(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		b := New(store, "test")
		ref, _ := b.Put(t.Context(), "w", strings.NewReader("hello"), nil)
		if _, err := store.Exec(t.Context(), `UPDATE blob_chunks SET data = ?`, []byte("jello")); err != nil {
			t.Fatal(err)
		}
		if _, err := read(t, b, "w", ref.Hash); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
		_, _ = b.Put(t.Context(), "w", strings.NewReader("hello"), nil)
		if got, err := read(t, b, "w", ref.Hash); string(got) != "hello" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestABlobGoesWithItsTransactionOrWhenDeleted(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		b := New(store, "test")
		failed, _ := b.Put(t.Context(), "w", strings.NewReader("a"), func(*db.Tx, Ref) error { return errors.New("no") })
		if _, err := read(t, b, "w", failed.Hash); err == nil {
			t.Error("a blob outlived its transaction")
		}
		ref, _ := b.Put(t.Context(), "w", strings.NewReader("b"), nil)
		if err := store.Write(t.Context(), "w", func(tx *db.Tx) error { return b.Delete(t.Context(), tx, "w", ref.Hash) }); err != nil {
			t.Fatal(err)
		}
		if _, err := read(t, b, "w", ref.Hash); err == nil {
			t.Error("a blob outlived its deletion")
		}
	})
}
