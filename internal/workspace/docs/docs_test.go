package docs

import (
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/pager"
)

const guide = "---\nkind: guide\n---\n# Guide\nWelcome.\n## Set-up ##\n```sh\n# not a heading\n```\n### Linux\nUse apt.\n\nRemoval\n-------\n- item\n---\n<!--\n# hidden\n-->\n### Linux\nPurge the car.\n"

type object = map[string]any

func each(t *testing.T, test func(*testing.T, *domaintest.Client)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		c := domaintest.New(t, New(store, nil).Domain())
		c.Text("upsert", object{"key": "guide", "body": guide})
		test(t, c)
	})
}

func get(c *domaintest.Client, params string) Doc { return domaintest.Run[Doc](c, "get", params).Data }

func hits(c *domaintest.Client, query string) (found string) {
	for _, hit := range domaintest.Run[[]Doc](c, "search", object{"query": query}).Data {
		found += hit.Section + ": " + hit.Passage + ";"
	}
	return found
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHeadingsAreFoundHoweverTheFileWasSaved(t *testing.T) {
	for _, text := range []string{guide, "\ufeff" + strings.ReplaceAll(guide, "\n", "\r\n")} {
		same(t, strings.Join(outline(pager.OfBytes(1<<20), sectionsOf(text)), "|"), "# Guide|## Set-up|### Linux|## Removal|### Linux")
	}
}

func TestAHitIsThePassage(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		same(t, hits(c, "how is apt used?"), "Guide > Set-up > Linux: Use apt.;")
		same(t, strings.SplitAfter(hits(c, "removal on linux"), ";")[0][:15], "Guide > Removal")
		c.Text("delete", `{"id":"guide"}`)
		same(t, hits(c, "apt"), "")
		c.Text("restore", `{"id":1}`)
		c.Text("upsert", `{"id":1,"section":"set up > linux","body":"Use dnf."}`)
		same(t, hits(c, "apt dnf"), "Guide > Set-up > Linux: Use dnf.;")
	})
}

func TestASectionIsReadAndChangedAlone(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		same(t, get(c, `{"id":1,"section":"§5"}`).Body, "### Linux\nPurge the car.\n")
		c.Fail("get", `{"id":1,"section":"Linux"}`, wicket.Invalid)
		c.Fail("upsert", `{"id":1,"section":"Windows","body":"x"}`, wicket.NotFound)
		c.Text("upsert", `{"id":1,"section":"#set-up","body":"## Install\nRun it."}`)
		c.Text("upsert", `{"key":"GUIDE","section":"Install","append":true,"body":"Twice."}`)
		same(t, get(c, `{"id":1}`).Body, guide[:strings.Index(guide, "## Set-up")]+"\n## Install\nRun it.\n\nTwice.\n\n"+guide[strings.Index(guide, "Removal"):])
	})
}

func TestEarlierVersionsAreKeptAndATitleOverwritesNothing(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		c.Text("pin", `{"id":1}`)
		c.Text("upsert", `{"id":1,"body":"Second","ifVersion":2}`)
		c.Fail("upsert", `{"id":1,"body":"Stale","ifVersion":2}`, wicket.Conflict)
		c.Text("upsert", `{"title":"Guide","body":"Another"}`)
		same(t, get(c, `{"id":1,"version":2}`).Body, guide)
		same(t, get(c, `{"key":"guide"}`).Body, "Second")
		if versions := domaintest.Run[[]revision](c, "history", `{"id":1}`).Data; len(versions) != 2 || versions[0].Version != 3 {
			t.Errorf("got %+v", versions)
		}
		c.Text("purge", `{"id":1}`)
		c.Fail("get", `{"id":1,"version":1}`, wicket.NotFound)
	})
}

func TestThePagesOfALongDocAreOfOneVersion(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		long := strings.Repeat("é", 20000) + " end"
		c.Text("upsert", object{"id": 1, "body": long})
		first := domaintest.Run[Doc](c, "get", `{"id":1}`)
		c.Text("upsert", `{"id":1,"body":"short"}`)
		if second := domaintest.Run[Doc](c, "get", object{"id": 1, "cursor": first.Next}); first.Data.Body+second.Data.Body != long || second.Next != "" {
			t.Error("the pages do not add up")
		}
	})
}

func TestPassagesAreFoundByMeaning(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		dense := vectors.New(store, embedtest.Start(t, "car vehicle").Provider())
		defer dense.Close()
		c := domaintest.New(t, New(store, dense).Domain())
		c.Text("upsert", `{"body":"# Fruit\nbanana\n# Mine\ncar"}`)
		c.Text("embed", `{"id":1}`)
		same(t, hits(c, "vehicle"), "Mine: car;")
	})
}

func TestEmbedNamesTheDocsWithARejectedPassage(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		dense := vectors.New(store, embedtest.Start(t, "car vehicle").Provider())
		defer dense.Close()
		c := domaintest.New(t, New(store, dense).Domain())
		c.Text("upsert", object{"body": "# Fruit\nbanana"})
		c.Text("upsert", object{"body": "# Odd\nmango " + embedtest.Poison + "\n# Mine\ncar"})
		for _, params := range []string{`{}`, `{"id":2}`} {
			got := c.Text("embed", params)
			if !strings.Contains(got, `"rejected":1,"rejectedIds":[2]`) || !strings.Contains(got, "not allowed") {
				t.Errorf("%s: got %s", params, got)
			}
		}
		same(t, hits(c, "vehicle"), "Mine: car;")
		same(t, hits(c, "mango"), "Odd: mango "+embedtest.Poison+";")
	})
}

func FuzzMarkdown(f *testing.F) {
	f.Add(guide)
	f.Add("a\r\n===\r\n~~~\n#\n")
	f.Fuzz(func(t *testing.T, text string) {
		last := 0
		for _, s := range sectionsOf(text) {
			if s.start < last || s.body < s.start || s.end < s.body || s.end > len(text) {
				t.Fatalf("%+v is out of order", s)
			}
			last = s.body
		}
		for _, p := range passagesOf(text) {
			if len(p.body) > passageSize || !strings.Contains(text, p.body) {
				t.Fatalf("%q is no passage", p.body)
			}
		}
	})
}

func TestReplacingASectionNamesTheSubsectionsThatGo(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		same(t, domaintest.Run[Doc](c, "upsert", `{"key":"guide","section":"Set-up","body":"Unpack it."}`).Note,
			"the rest of the doc is as it was; these headings went with the old section, and version 1 has them: Linux")
		reply := domaintest.Run[Doc](c, "upsert", `{"key":"guide","section":"Set-up","body":"Unzip it."}`)
		same(t, reply.Data.Section+": "+reply.Note, "Guide > Set-up: the rest of the doc is as it was")
	})
}

func TestAByteOrderMarkDoesNotHideAnAddedHeading(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		c.Text("upsert", object{"key": "guide", "append": true, "body": "\ufeff## Help\r\nAsk."})
		same(t, get(c, `{"id":"guide","section":"Help"}`).Body, "## Help\nAsk.")
	})
}

func TestEveryLineEndingGivesTheSameSections(t *testing.T) {
	for _, ending := range []string{"\r\n", "\r"} {
		same(t, strings.Join(outline(pager.OfBytes(1<<20), sectionsOf(strings.ReplaceAll(guide, "\n", ending))), ", "), "# Guide, ## Set-up, ### Linux, ## Removal, ### Linux")
	}
}

func TestEveryVersionIsKept(t *testing.T) {
	each(t, func(t *testing.T, c *domaintest.Client) {
		for i := range 120 {
			c.Text("upsert", object{"key": "guide", "body": strings.Repeat("x", i+1)})
		}
		same(t, get(c, `{"id":"guide","version":1}`).Body, guide)
		same(t, get(c, `{"id":"guide","version":2}`).Body, "x")
	})
}

func TestADocPastItsLimitsIsRefused(t *testing.T) {
	c := domaintest.New(t, New(dbtest.SQLite(t), nil).Domain())
	c.Fail("upsert", object{"body": strings.Repeat("x", maxBody+1)}, wicket.TooLarge)
	headings := strings.Repeat("#\n", 10*maxPassages)
	c.Fail("upsert", object{"body": headings}, wicket.TooLarge)
	if n := len(sectionsOf(headings)); n != maxPassages+1 {
		t.Errorf("%d headings were read", n)
	}
}
