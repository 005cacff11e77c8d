package tasks_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/workspace/tasks"
)

func contains(c *domaintest.Client, cmd, params string, parts ...string) {
	c.T.Helper()
	text := c.Text(cmd, params)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.T.Errorf("%s %s: want %s in %s", cmd, params, part, text)
		}
	}
}

func TestClaimTakesTheMostUrgentTaskThatIsReadyAndFree(t *testing.T) {
	fields := []string{
		`"body":"How to do it"`,
		`"priority":9,"assignee":"b"`,
		`"priority":10,"dependsOn":[1]`,
		`"priority":10,"status":"in_progress"`,
		`"priority":1,"tags":"docs"`,
	}
	with(t, fields, func(_ *testing.T, c *domaintest.Client) {
		contains(c, "claim", `{"assignee":"a","tags":"docs"}`, `"id":5`)
		contains(c, "claim", `{"assignee":"a"}`, `"id":1`, "How to do it", `"in_progress"`, `"assignee":"a"`)
		contains(c, "claim", `{"assignee":"a"}`, "no task is ready and free; 5 are taken, blocked or waiting")
		contains(c, "claim", `{"assignee":"b"}`, `"id":2`)
		contains(c, "claim", `{"assignee":"b","id":3}`, `"blockedBy":[1]`, "it was not ready")
		c.Fail("claim", `{"assignee":" "}`, wicket.Invalid)
	})
}

func TestARunningTaskIsNotOfferedToOthers(t *testing.T) {
	with(t, []string{``, ``, ``}, func(_ *testing.T, c *domaintest.Client) {
		c.Text("claim", `{"assignee":"a"}`)
		c.Text("set_status", `{"id":2,"status":"in_progress"}`)
		expect(c, "next", `{}`, "[3]")
		contains(c, "next", `{}`, "2 in progress are left out")
		expect(c, "next", `{"assignee":"a"}`, "[1]")
		expect(c, "next", `{"assignee":"b"}`, "[]")
	})
}

func TestTakingSomeonesTaskNeedsForce(t *testing.T) {
	fields := []string{``, `"status":"in_progress"`, `"assignee":"a"`, `"status":"done"`}
	with(t, fields, func(_ *testing.T, c *domaintest.Client) {
		c.Text("claim", `{"assignee":"a","id":1}`)
		contains(c, "claim", `{"assignee":"a","id":1}`, `"version":2`)
		for id := 1; id <= 4; id++ {
			c.Fail("claim", fmt.Sprintf(`{"assignee":"b","id":%d}`, id), wicket.Conflict)
		}
		c.Fail("upsert", `{"id":1,"assignee":"b"}`, wicket.Conflict)
		c.Fail("upsert", `{"id":3,"assignee":"b","status":"in_progress"}`, wicket.Conflict)
		contains(c, "set_status", `{"id":1,"status":"in_progress"}`, `"assignee":"a"`, "already in progress")
		contains(c, "claim", `{"assignee":"b","id":1,"force":true}`, `"assignee":"b"`, `taken over from \"a\"`)
		contains(c, "upsert", `{"id":1,"assignee":"c","force":true}`, `"assignee":"c"`)
		contains(c, "upsert", `{"id":3,"assignee":"b"}`, `"assignee":"b"`)
		c.Text("upsert", `{"id":1,"assignee":"","status":"todo"}`)
		contains(c, "claim", `{"assignee":"d"}`, `"id":1`)
	})
}

func TestEachTaskIsClaimedOnce(t *testing.T) {
	const total = 60
	with(t, make([]string, total), func(t *testing.T, c *domaintest.Client) {
		claimed := make([][]int64, 6)
		var agents sync.WaitGroup
		for agent := range claimed {
			agents.Go(func() {
				params := fmt.Sprintf(`{"assignee":"agent %d"}`, agent)
				for range total / len(claimed) {
					claimed[agent] = append(claimed[agent], domaintest.Run[tasks.Task](c, "claim", params).Data.ID)
				}
			})
		}
		agents.Wait()
		ids := slices.Compact(slices.Sorted(slices.Values(slices.Concat(claimed...))))
		if len(ids) != total || ids[0] != 1 {
			t.Errorf("the claims were %v", claimed)
		}
	})
}

func TestChangesOfStatusAndAssigneeAreInTheHistory(t *testing.T) {
	with(t, []string{`"body":"first"`}, func(_ *testing.T, c *domaintest.Client) {
		c.Text("claim", `{"assignee":"a"}`)
		c.Text("upsert", `{"id":1,"priority":9}`)
		c.Text("upsert", `{"id":1,"body":"second","status":"done"}`)
		contains(c, "history", `{"id":1}`, `"count":2`,
			`{"version":3,"title":"task","body":"first","changes":[{"field":"status","from":"in_progress","to":"done"}]`,
			`{"version":1,"changes":[{"field":"status","from":"todo","to":"in_progress"},`+
				`{"field":"assignee","from":"","to":"a"}],"by":"local"`)
	})
}

func TestFinishingATaskNamesWhatItStillWaitedFor(t *testing.T) {
	fields := []string{``, `"status":"done"`, `"dependsOn":[1,2]`, `"dependsOn":[1]`, `"parentId":4`}
	with(t, fields, func(_ *testing.T, c *domaintest.Client) {
		contains(c, "set_status", `{"id":3,"status":"done"}`, `"it depends on task 1 (task), which is still open"`)
		contains(c, "upsert", `{"id":4,"status":"done"}`, "it depends on task 1", "1 of its subtasks")
	})
}
