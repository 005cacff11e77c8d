package vectors

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, store *db.Store, provider embed.Provider) *Store {
	s := New(store, provider)
	t.Cleanup(func() { s.Close() })
	return s
}

// notes returns the collection of a table of notes, as one process sees it.
func notes(t *testing.T, store *db.Store, provider embed.Provider) *Collection {
	must(store.Exec(t.Context(), `CREATE TABLE IF NOT EXISTS notes (workspace TEXT, text_key BIGINT, body TEXT)`))
	must(store.Exec(t.Context(), `CREATE INDEX IF NOT EXISTS notes_by_key ON notes (workspace, text_key)`))
	return open(t, store, provider).Collection(Source{Table: "notes", Text: "body"})
}

func write(t *testing.T, store *db.Store, workspace string, texts ...string) {
	err := store.Write(t.Context(), workspace, func(tx *db.Tx) error {
		for _, text := range texts {
			must(tx.Exec(t.Context(), `INSERT INTO notes VALUES (?, ?, ?)`, workspace, int64(KeyOf(text)), text))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// settle waits for the background work that a search starts.
func settle(c *Collection, workspace string) {
	if j := c.shard(workspace).wake(); j != nil {
		<-j.done
	}
}

func wantNearest(t *testing.T, c *Collection, workspace, query, want string) {
	t.Helper()
	settle(c, workspace)
	near, note := c.Search(t.Context(), workspace, Query{Text: query, Limit: 1})
	if near[KeyOf(want)] < c.Floor() || note != "" {
		t.Errorf("%q did not find %.30q: %v %s", query, want, near, note)
	}
}

func count(t *testing.T, store *db.Store) int {
	return must(db.Column[int](store.Query(t.Context(), `SELECT count(*) FROM vectors`)))[0]
}

func TestTextsAreEmbeddedOnceAndSeenByEveryProcess(t *testing.T) {
	dbtest.EachShared(t, func(t *testing.T, open func() *db.Store) {
		service, store := embedtest.Start(t, "car vehicle", "dog puppy"), open()
		first, second := notes(t, store, service.Provider()), notes(t, open(), service.Provider())
		write(t, store, "w", "my car", "my car", "tea")
		write(t, store, "other", "a vehicle")
		wantNearest(t, first, "w", "vehicle", "my car")
		wantNearest(t, second, "w", "vehicle", "my car")
		write(t, store, "w", "the dog")
		first.Add("w", "the dog")
		settle(first, "w")
		wantNearest(t, second, "w", "puppy", "the dog")
		if got := service.Texts.Load(); got != 3+3 {
			t.Errorf("%d texts were embedded, want 3 notes and 3 queries", got)
		}
	})
}

func TestALongTextIsFoundByAnyPassage(t *testing.T) {
	store := dbtest.SQLite(t)
	c := notes(t, store, embedtest.Start(t, "dog puppy").Provider())
	long := strings.Repeat("Rain fell on the hills all day. ", 45) + "\n\nThe dog."
	write(t, store, "w", long, "", "rain")
	wantNearest(t, c, "w", "puppy", long)
}

func TestWithinAndAlsoChooseTheKeys(t *testing.T) {
	store := dbtest.SQLite(t)
	c := notes(t, store, embedtest.Start(t).Provider())
	write(t, store, "w", "red", "red apple", "red apple pie", "stone")
	must(c.Complete(t.Context(), "w", nil))
	near, _ := c.Search(t.Context(), "w", Query{Text: "red", Limit: 1,
		Within: []Key{KeyOf("red apple pie"), KeyOf("red apple"), 7}, Also: []Key{KeyOf("stone"), 8}})
	want := []Key{KeyOf("red apple"), KeyOf("stone")}
	if slices.Sort(want); !slices.Equal(slices.Sorted(maps.Keys(near)), want) {
		t.Errorf("got %v, want %v", near, want)
	}
}

func TestAnotherModelEmbedsAgainAndNeverMixes(t *testing.T) {
	store, service := dbtest.SQLite(t), embedtest.Start(t)
	model := embed.NewService(service.Config)
	c := notes(t, store, func() embed.Model { return model })
	write(t, store, "w", "tea", "coffee")
	must(c.Complete(t.Context(), "w", nil))
	service.Config.Model = "another"
	model = embed.NewService(service.Config)
	if missing := must(c.Missing(t.Context(), "w")); missing != 2 {
		t.Errorf("%d are missing, want 2", missing)
	}
	wantNearest(t, c, "w", "tea", "tea")
}

func TestAFailingServiceIsNamedAndTriedAgain(t *testing.T) {
	store, service := dbtest.SQLite(t), embedtest.Start(t)
	c := notes(t, store, service.Provider())
	write(t, store, "w", "tea")
	service.Down.Store(true)
	if near, note := c.Search(t.Context(), "w", Query{Text: "tea", Limit: 1}); near != nil || !strings.Contains(note, "out of order") {
		t.Errorf("got %v, %q", near, note)
	}
	settle(c, "w")
	service.Down.Store(false)
	wantNearest(t, c, "w", "tea", "tea")
}

func TestErasedTextsLeaveNoVector(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		ctx, c := t.Context(), notes(t, store, embedtest.Start(t).Provider())
		write(t, store, "w", "secret", "first wording", "tea")
		wantNearest(t, c, "w", "secret", "secret")
		must(store.Exec(ctx, `DELETE FROM notes WHERE body = 'first wording'`))
		must(0, store.Write(ctx, "w", func(tx *db.Tx) error {
			must(tx.Exec(ctx, `DELETE FROM notes WHERE body = 'secret'`))
			return Forget(ctx, tx, "w", "notes", KeyOf("secret"))
		}))
		must(0, c.Embed(ctx, "w", "secret")) // as if it had been in the queue
		if near, _ := c.Search(ctx, "w", Query{Text: "secret", Limit: 5}); near[KeyOf("secret")] != 0 || count(t, store) != 1 {
			t.Errorf("found %v among %d vectors", near, count(t, store))
		}

		for i := range maxStale + 1 {
			write(t, store, "w", fmt.Sprint("draft ", i))
		}
		must(c.Complete(ctx, "w", nil))
		must(store.Exec(ctx, `DELETE FROM notes WHERE body <> 'tea'`))
		if must(c.Complete(ctx, "w", nil)); count(t, store) != 1 {
			t.Errorf("%d vectors are left of one note", count(t, store))
		}
	})
}

func TestWithNoModelNothingHappensAndEmbedSaysWhy(t *testing.T) {
	for _, c := range []*Collection{nil, (*Store)(nil).Collection(Source{}), open(t, nil, embed.NewProvider(embed.Config{}, t.TempDir())).Collection(Source{})} {
		c.Add("w", "tea")
		if near, note := c.Search(t.Context(), "w", Query{Text: "tea", Limit: 1}); near != nil || note != "" {
			t.Errorf("got %v, %q", near, note)
		}
		if _, err := c.Complete(t.Context(), "w", nil); err == nil || !strings.Contains(err.Error(), "embedder pull") {
			t.Errorf("got %v", err)
		}
	}
}

func TestASetIsEmbeddedInTheBackgroundAndSaved(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		service, texts, wanted := embedtest.Start(t, "car vehicle"), []string{"tea", "car", "vehicle"}, []bool{true, true, false}
		newSet := func() *Set {
			return open(t, store, service.Provider()).Set("things", len(texts), func(i int) string { return texts[i] }).(*Set)
		}
		first := newSet()
		first.Match(t.Context(), "vehicle", wanted)
		<-first.job.done
		before := service.Texts.Load()
		match := newSet().Match(t.Context(), "vehicle", wanted)
		if c := match.Cosines; c == nil || c[0] > match.Floor || c[1] < 0.99 || c[2] != fusion.Unknown || service.Texts.Load() != before+1 {
			t.Errorf("got %+v after %d more texts", match, service.Texts.Load()-before)
		}
	})
}

func TestPgvectorSearchesALargeCollection(t *testing.T) {
	ctx, store := t.Context(), dbtest.Postgres(t)
	if store.Query(ctx, `SELECT 1 FROM pg_available_extensions WHERE name = 'vector'`).Scan(new(int)) != nil {
		t.Skip("the server has no pgvector")
	}
	c := notes(t, store, embedtest.Start(t, "dog puppy").Provider())
	texts := []string{"dog topic7"}
	for i := range minIndexed {
		texts = append(texts, fmt.Sprintf("topic%d item%d", i%50, i))
	}
	write(t, store, "w", texts...)
	write(t, store, "other", "puppy topic7")
	must(c.Complete(ctx, "other", nil))
	must(c.Complete(ctx, "w", nil))
	wantNearest(t, c, "w", "puppy topic7", "dog topic7")
	write(t, store, "w", "topic9 late")
	c.Add("w", "topic9 late")
	wantNearest(t, c, "w", "topic9 late", "topic9 late")
	if s := c.shard("w"); s.pgvector.search.Load() == nil || s.texts != nil {
		t.Error("the search was done in memory")
	}
	must(store.Exec(ctx, `DROP FUNCTION vector_numbers CASCADE`))
	wantNearest(t, c, "w", "puppy topic7", "dog topic7")
}

func TestBytesKeepCosines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		a, b := make([]float32, 300), make([]float32, 300)
		var ab, aa, bb float64
		for i := range a {
			x := random.NormFloat64()
			y := x + random.NormFloat64()
			a[i], b[i], ab, aa, bb = float32(x), float32(y), ab+x*y, aa+x*x, bb+y*y
		}
		if got, want := must(quantize(a).similarity([]vector{quantize(b)})), ab/math.Sqrt(aa*bb); math.Abs(float64(got)-want) > 0.002 {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	if _, err := quantize(make([]float32, 32)).similarity([]vector{quantize(make([]float32, 64))}); err == nil {
		t.Error("vectors of two lengths were compared")
	}
}

func FuzzPassages(f *testing.F) {
	for _, seed := range []string{"", " \n", strings.Repeat("字", 400), strings.Repeat("One. Two\n", 99), strings.Repeat("\x80", 999)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pieces := passages(text)
		for _, piece := range pieces {
			if piece == "" || len(piece) > passageSize || !utf8.ValidString(piece) {
				t.Fatalf("unfit passage %q", piece)
			}
		}
		bare := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if utf8.ValidString(text) && bare(text) != "" && len(pieces) < maxPassages && bare(strings.Join(pieces, "")) != bare(text) {
			t.Fatalf("text was lost: %q", pieces)
		}
	})
}
