package artifacts

import (
	"bytes"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

type object = map[string]any

func each(t *testing.T, test func(*testing.T, *domaintest.Client, *Store)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		artifacts := New(store)
		test(t, domaintest.New(t, artifacts.Domain()), artifacts)
	})
}

func TestTheSameBytesAreOneArtifactUnderEitherTitle(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client, _ *Store) {
		const hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
		c.Text("upsert", `{"title":"first","content":"abc"}`)
		if again := domaintest.Run[Artifact](c, "upsert", `{"title":"second","base64":"YWJj\n"}`).Data; again.ID != 1 || again.Hash != hash {
			t.Errorf("got %+v", again)
		}
		for _, query := range []string{"first", "second", "abc"} {
			if found := domaintest.Run[[]Artifact](c, "search", object{"query": query}); *found.Count != 1 {
				t.Errorf("%s found %d", query, *found.Count)
			}
		}
		for _, ref := range []any{1, hash, "SHA256:" + hash[:10]} {
			if got := domaintest.Run[Artifact](c, "get", object{"id": ref}).Data; got.Content != "abc" {
				t.Errorf("%v gave %+v", ref, got)
			}
		}
		c.Fail("upsert", `{"id":1,"content":"other"}`, wicket.Refused)
		c.Fail("upsert", `{"base64":"not*base64"}`, wicket.Invalid)
		c.Fail("get", `{"id":1,"offset":4}`, wicket.Invalid)
	})
}

func TestPagesAddUpToTheContent(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client, _ *Store) {
		for _, content := range [][]byte{nil, []byte("a" + strings.Repeat("é€", 6000)), bytes.Repeat([]byte{0, 255, 7}, 3000)} {
			id := domaintest.Run[Artifact](c, "upsert", object{"base64": base64.StdEncoding.EncodeToString(content)}).Data.ID
			var got []byte
			for cursor := "0"; cursor != ""; {
				page := domaintest.Run[Artifact](c, "get", object{"id": id, "cursor": cursor})
				if got, cursor = append(append(got, page.Data.Content...), page.Data.Base64...), page.Next; id == 2 && page.Data.Base64 != nil {
					t.Error("text came as base64")
				}
			}
			if !bytes.Equal(got, content) {
				t.Errorf("%d bytes came back as %d", len(content), len(got))
			}
		}
	})
}

func TestAStreamIsSearchedDeletedAndErased(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client, artifacts *Store) {
		text := strings.Repeat(".", partSize-3) + "needle" + strings.Repeat(".", partSize)
		ref, err := artifacts.Put(t.Context(), "default", Info{Title: "log"}, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if hits := domaintest.Run[[]Artifact](c, "search", `{"query":"needle"}`).Data; len(hits) != 1 || !strings.Contains(text[hits[0].Offset:][:240], "needle") {
			t.Errorf("got %+v", hits)
		}
		c.Text("delete", `{"id":1}`)
		c.Fail("get", `{"id":1}`, wicket.NotFound)
		c.Text("restore", object{"hash": ref.Hash})
		r, err := artifacts.Open(t.Context(), &wicket.Call{Workspace: "default"}, "1")
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(r); string(got) != text {
			t.Error("the content changed")
		}
		c.Text("purge", `{"id":1}`)
		if _, err := artifacts.blobs.Open(t.Context(), "default", ref.Hash); err == nil {
			t.Error("the bytes outlived the purge")
		}
	})
}

func TestAHashOfDigitsIsNotTakenForAnID(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client, _ *Store) {
		c.Text("upsert", `{"content":"47"}`)
		if got := domaintest.Run[Artifact](c, "get", `{"id":"31489056"}`).Data; got.ID != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestOnlyTheNewestPassingCopiesStayUnlessSomeoneKeepsOne(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client, a *Store) {
		put := func(content string) {
			if _, err := a.Put(t.Context(), "default", Info{Lifetime: time.Hour}, strings.NewReader(content)); err != nil {
				t.Fatal(err)
			}
		}
		c.Text("upsert", `{"content":"0"}`)
		for i := range maxTemporary + 3 {
			if put(strconv.Itoa(i)); i == 1 {
				c.Text("upsert", `{"id":2,"title":"mine"}`)
			}
		}
		c.Fail("get", `{"id":3}`, wicket.NotFound)
		for id, expires := range map[int]bool{1: false, 2: false, 4: true} {
			if got := c.Text("get", object{"id": id}); strings.Contains(got, "expiresAt") != expires {
				t.Errorf("got %s", got)
			}
		}
	})
}

func TestATitleTellsKindsOfTextApart(t *testing.T) {
	for content, want := range map[string]string{"a,b": "text/csv", "%PDF-1.7": "application/pdf"} {
		if got := mediaType([]byte(content), "x.CSV"); got != want {
			t.Errorf("%s is %s", content, got)
		}
	}
}
