package tasks_test

import (
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/tasks"
)

// with runs a test after making tasks, whose ids count up from 1.
func with(t *testing.T, fields []string, test func(*testing.T, *domaintest.Client)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		c := domaintest.New(t, tasks.New(store).Domain())
		for _, more := range fields {
			c.Text("upsert", `{"title":"task"`+strings.TrimSuffix(","+more, ",")+`}`)
		}
		test(t, c)
	})
}

func expect(c *domaintest.Client, cmd, params, want string) {
	c.T.Helper()
	var ids []int64
	for _, task := range domaintest.Run[[]tasks.Task](c, cmd, params).Data {
		ids = append(ids, task.ID)
	}
	if got := fmt.Sprint(ids); got != want {
		c.T.Errorf("%s %s: got %s, want %s", cmd, params, got, want)
	}
}

func TestNextIsWhatIsReadyMostUrgentFirst(t *testing.T) {
	with(t, []string{``, `"due":"2999-01-01"`, `"due":"2001-01-01 09:00"`, `"priority":"high"`, `"priority":10,"dependsOn":[1]`, `"parentId":5`, `"status":"blocked"`},
		func(t *testing.T, c *domaintest.Client) {
			expect(c, "next", `{}`, "[4 3 2 1]")
			if task := domaintest.Run[tasks.Task](c, "get", `{"id":5}`).Data; fmt.Sprint(task.BlockedBy, len(task.Subtasks)) != "[1] 1" {
				t.Errorf("got %+v", task)
			}
			c.Text("set_status", `{"id":1,"status":"Completed"}`)
			expect(c, "next", `{"limit":2}`, "[6 4]")
			c.Text("set_status", `{"id":6,"status":"cancelled"}`)
			expect(c, "next", `{}`, "[5 4 3 2]")
			expect(c, "list", `{"status":"done"}`, "[1]")
			expect(c, "list", `{"open":true,"dueBefore":"2020-01-01"}`, "[3]")
			c.Fail("set_status", `{"id":1,"status":"nearly"}`, wicket.Invalid)
			c.Fail("upsert", `{"priority":"high"}`, wicket.Invalid)
			c.Fail("upsert", `{"title":"a","dependsOn":[99]}`, wicket.NotFound)
		})
}

func TestNoTaskCanWaitForItself(t *testing.T) {
	with(t, []string{``, `"dependsOn":1`, `"dependsOn":[2]`, `"parentId":3`, `"parentId":4`}, func(t *testing.T, c *domaintest.Client) {
		for _, change := range []string{`"id":1,"dependsOn":[1]`, `"id":1,"dependsOn":[3]`, `"id":1,"dependsOn":[5]`, `"id":5,"dependsOn":[3]`,
			`"id":3,"dependsOn":[5]`, `"id":3,"parentId":5`, `"id":1,"parentId":1`, `"id":1,"parentId":2`, `"title":"new","parentId":1,"dependsOn":[3]`} {
			c.Fail("upsert", "{"+change+"}", wicket.Refused)
		}
		c.Text("upsert", `{"id":5,"dependsOn":[1,2]}`)
		expect(c, "next", `{}`, "[1]")
	})
}

func TestSubtasksGoAndComeBackWithTheirTask(t *testing.T) {
	with(t, []string{``, `"parentId":1`, `"parentId":2`, `"parentId":1`, `"dependsOn":[3]`}, func(t *testing.T, c *domaintest.Client) {
		c.Fail("purge", `{"id":1}`, wicket.Refused)
		c.Text("delete", `{"id":4}`)
		c.Text("delete", `{"id":1}`)
		expect(c, "next", `{}`, "[5]")
		c.Fail("restore", `{"id":3}`, wicket.Refused)
		c.Text("restore", `{"id":1}`)
		expect(c, "list", `{}`, "[5 3 2 1]")
		c.Text("upsert", `{"id":1,"projectKey":"web"}`)
		expect(c, "list", `{"projectKey":"web"}`, "[3 2 1]")
		c.Text("delete", `{"id":1}`)
		c.Text("purge", `{"id":1}`)
		expect(c, "list", `{"deleted":true}`, "[]")
	})
}

func TestEveryNoteCanBeRead(t *testing.T) {
	with(t, []string{``}, func(t *testing.T, c *domaintest.Client) {
		for _, letter := range "abc" {
			c.Text("add_note", map[string]any{"id": 1, "body": strings.Repeat(string(letter), 14000)})
		}
		latest := domaintest.Run[tasks.Task](c, "get", `{"id":1}`)
		earlier := domaintest.Run[tasks.Task](c, "get", map[string]any{"id": 1, "cursor": latest.Next})
		got := earlier.Next
		for _, note := range append(earlier.Data.Notes, latest.Data.Notes...) {
			got += note.Body[:1]
		}
		if got != "abc" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnUpsertSaysWhenItMayNotHaveDoneWhatWasMeant(t *testing.T) {
	with(t, []string{`"due":"2999-01-01"`}, func(t *testing.T, c *domaintest.Client) {
		for params, want := range map[string]string{
			`{"title":"task","status":"done"}`: "this is a new task; task 1 has the same title and is unchanged",
			`{"id":1,"due":null}`:              `nothing changed; to clear a field, give "" or []`,
			`{"title":"another"}`:              "",
		} {
			if got := domaintest.Run[tasks.Task](c, "upsert", params).Note; got != want {
				t.Errorf("%s: got %q, want %q", params, got, want)
			}
		}
	})
}

func TestATaskMovesWithItsDeletedSubtasks(t *testing.T) {
	with(t, []string{``, `"parentId":1`, `"parentId":2`}, func(t *testing.T, c *domaintest.Client) {
		c.Text("delete", `{"id":2}`)
		c.Text("upsert", `{"id":1,"projectKey":"web"}`)
		c.Text("restore", `{"id":2}`)
		expect(c, "list", `{"projectKey":"web"}`, "[3 2 1]")
	})
}

func TestNextLooksPastUrgentTasksThatWait(t *testing.T) {
	fields := []string{`"priority":1`, `"priority":2,"dependsOn":[1]`, `"parentId":2`}
	for range 8 {
		fields = append(fields, `"parentId":3,"priority":10`)
	}
	with(t, fields, func(t *testing.T, c *domaintest.Client) {
		expect(c, "next", `{"limit":1}`, "[1]")
		c.Text("set_status", `{"id":1,"status":"done"}`)
		expect(c, "next", `{"limit":2,"cursor":"6"}`, "[10 11]")
	})
}

func TestEndingATaskNamesThoseThatAreNowReady(t *testing.T) {
	with(t, []string{``, `"parentId":1`, `"dependsOn":[2]`, `"parentId":3`, `"dependsOn":[2,4]`}, func(t *testing.T, c *domaintest.Client) {
		for _, want := range []string{"task 1 (task) is now ready; task 4 (task) is now ready", ""} {
			if got := domaintest.Run[tasks.Task](c, "set_status", `{"id":2,"status":"done"}`).Note; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
