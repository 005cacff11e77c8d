package memory_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/memory"
)

func (c client) addBodies(bodies ...string) {
	c.T.Helper()
	for _, body := range bodies {
		c.add(fmt.Sprintf(`{"body":%q}`, body))
	}
}

func (c client) expectFirst(query string, want int64) {
	c.T.Helper()
	hits := domaintest.Run[[]memory.Memory](c.Client, "search", fmt.Sprintf(`{"query":%q}`, query)).Data
	if len(hits) == 0 || hits[0].ID != want {
		c.T.Errorf("%s: got %+v, want %d first", query, hits, want)
	}
}

func TestSymbolsAndVersionsAreWords(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.addBodies("Written in C++", "Written in C#", "Written in C", "Runs on ASP.NET", "A safety net",
			"Needs v1.10.2", "Needs 1.1 and 10 cores", "Needs v10.1")
		for query, want := range map[string][]int64{
			"c++": {1}, "C#?": {2}, "C": {3}, ".NET": {4, 5}, "v1.10": {6}, "1.10": {6}, "v1.1": {7},
		} {
			c.expect("search", fmt.Sprintf(`{"query":%q}`, query), want...)
		}
	})
}

func TestAddNamesTheMemoriesMostAlike(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.addBodies("The shop uses Postgres 15 as its main database", "Deploys go out on Tuesdays")
		c.contains("add", `{"body":"We moved from Postgres to MySQL"}`,
			`"similar":[{"id":1,"date":"`, `main database"}]`, `link {\"from\":3,`)
		c.contains("add", `{"body":"Lunch is at noon"}`, "!similar", "!note")
		c.contains("add", `{"body":"Deploys go out on Fridays","userId":"other"}`, "!similar")
		c.Text("link", `{"from":3,"to":1,"type":"supersedes"}`)
		c.contains("add", `{"body":"The main database is SQLite"}`, `"similar":[{"id":3,`, `!"id":1`)
	})
}

func TestALaterMemoryThatUpdatesTheBestMatchIsFirst(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.addBodies(
			"The shop uses Postgres 15 as its main database", "We moved from Postgres to MySQL", "MySQL was dropped",
			"The cache holds 10 GB", "The cache holds 40 GB on the larger machines that came in spring",
			"Invoices are printed on Mondays", "Invoices now carry a logo",
			"Parcels go out on Tuesdays", "The newsletter now goes out on Sundays",
		)
		c.expect("search", `{"query":"Which database do we use?"}`, 3, 2, 1)
		c.expectFirst("Which database did we use before?", 1)
		c.expectFirst("How much does the cache hold?", 5)
		c.expectFirst("When are invoices printed?", 6)
		c.expectFirst("When do parcels go out?", 8)
		c.Text("update", `{"id":5,"date":"2020"}`)
		c.expectFirst("How much does the cache hold?", 4)
	})
}

func TestSinceLooksBackAtAMemorysDate(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"note a","date":"10d"}`, `{"body":"note b","date":"3 days ago"}`, `{"body":"note c"}`)
		for _, since := range []string{"7d", "P7D", "-P7D", "last week"} {
			c.expect("list", `{"since":"`+since+`"}`, 3, 2)
			c.expect("search", `{"query":"note","until":"`+since+`"}`, 1)
		}
		c.contains("list", `{"since":"2999-01-01"}`, "since is in the future")
		c.contains("search", `{"query":"c"}`, `"date":"20`)
		c.Fail("list", `{"since":"3m"}`, wicket.Invalid)
	})
}

func TestAPeriodInAQuestionCounts(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		then := time.Now().AddDate(0, 0, -150)
		lines := fmt.Sprintf(`{"body":"The outage came from a full disk","date":%q}`, then.Format(time.DateOnly)) +
			`{"body":"The outage came from a bad deploy","date":"7d"}`
		for i := range 200 { // so many that the first two are not among the best matches by words
			lines += fmt.Sprintf(`{"body":"outage %d","date":"2001"}`, i)
		}
		memories := memory.New(store, nil)
		c := client{domaintest.New(t, memories.Domain())}
		if _, err := memories.Import(t.Context(), &c.Call, strings.NewReader(lines)); err != nil {
			t.Fatal(err)
		}
		c.expectFirst("Why was there an outage in "+then.Month().String()+"?", 1)
		c.expectFirst("Why was there an outage last week?", 2)
		c.expect("search", `{"query":"What happened last week?"}`, 2)
	})
}

func TestAnAnswerIsFoundByItsQuestionButAListOfFactsIsNoDialogue(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"chatId":"a","body":"Which database engine?"}`, `{"chatId":"a","body":"Postgres, for good"}`,
			`{"chatId":"b","body":"The printer is at example.com/?floor=2"}`, `{"chatId":"b","body":"Lunch is at noon"}`)
		c.expect("search", `{"query":"database engine"}`, 1, 2)
		c.expect("search", `{"query":"printer"}`, 3)
	})
}
