package console

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
)

// The domains that the Workspace page shows.
const (
	memoryDomain = "memory"
	tasksDomain  = "tasks"
	docsDomain   = "docs"
)

// A record is what the page shows of a memory, a task or a doc.
type record struct {
	ID      int64     `json:"id"`
	Version int64     `json:"version"`
	Title   string    `json:"title"`
	Body    string    `json:"body"`
	Summary string    `json:"summary"`
	Key     string    `json:"key"`
	Project string    `json:"projectKey"`
	Tags    []string  `json:"tags"`
	Pinned  bool      `json:"pinned"`
	Created time.Time `json:"createdAt"`
	Updated time.Time `json:"updatedAt"`

	// Of a memory.
	Archived   bool  `json:"archived"`
	ReplacedBy int64 `json:"replacedBy"`

	// Of a task.
	Status    string   `json:"status"`
	Priority  int      `json:"priority"`
	Assignee  string   `json:"assignee"`
	Due       string   `json:"due"`
	Overdue   bool     `json:"overdue"`
	Parent    int64    `json:"parentId"`
	BlockedBy []int64  `json:"blockedBy"`
	Subtasks  []record `json:"subtasks"`
	Notes     []note   `json:"notes"`
	// MoreSubtasks is set if Subtasks has only the first of them.
	MoreSubtasks bool `json:"-"`

	// Of a search hit in a doc.
	Section string `json:"section"`
	Passage string `json:"passage"`
}

type note struct {
	Body    string    `json:"body"`
	Author  string    `json:"author"`
	Created time.Time `json:"createdAt"`
}

// Name returns what to call the record.
func (r record) Name() string {
	if r.Title == "" {
		return "#" + strconv.FormatInt(r.ID, 10)
	}
	return r.Title
}

// SubtaskIDs tells whether a task has the same subtasks as when it was shown, which its version does not.
func (r record) SubtaskIDs() string {
	var ids []string
	for _, subtask := range r.Subtasks {
		ids = append(ids, strconv.FormatInt(subtask.ID, 10))
	}
	return strings.Join(ids, ",")
}

// params are those of the commands that the page runs.
type params struct {
	ID        int64   `json:"id,string,omitzero"`
	Query     string  `json:"query,omitzero"`
	Cursor    string  `json:"cursor,omitzero"`
	Deleted   bool    `json:"deleted,omitzero"`
	Archived  *bool   `json:"archived,omitzero"`
	Replaced  bool    `json:"replaced,omitzero"`
	Title     *string `json:"title,omitzero"`
	Body      *string `json:"body,omitzero"`
	Status    string  `json:"status,omitzero"`
	IfVersion int64   `json:"ifVersion,omitzero"`
}

// run calls an operation through dispatch, and returns its data as a T.
func run[T any](
	c *Console, r *http.Request, name string, detail wicket.Detail, p params,
) (reply envelope.Reply[T], err error) {
	arguments, err := json.Marshal(p)
	if err != nil {
		return reply, err
	}
	target := c.app.Dispatcher.Resolve(r.Context(), c.session, name)
	result, err := c.app.Dispatcher.Run(r.Context(), c.session, dispatch.Request{
		Target:    target,
		Arguments: arguments,
		Detail:    detail,
		Route:     route,
		Consent:   dispatch.WicketAsked, // the person who would be asked is the one who calls
	})
	if err != nil {
		return reply, err
	}
	return envelope.As[T](target.Name, result)
}

// load reads a record with all of its body and notes, which come in pages.
func (c *Console) load(r *http.Request, domain string, id int64) (record, error) {
	reply, err := run[record](c, r, domain+"/get", wicket.Full, params{ID: id})
	whole := reply.Data
	whole.MoreSubtasks = domain == tasksDomain && reply.Note != ""
	for err == nil && reply.Next != "" {
		reply, err = run[record](c, r, domain+"/get", wicket.Full, params{ID: id, Cursor: reply.Next})
		if domain == tasksDomain {
			whole.Notes = append(reply.Data.Notes, whole.Notes...)
		} else {
			whole.Body += reply.Data.Body
		}
	}
	return whole, err
}

// rights say which of a domain's commands the profile allows.
type rights struct {
	List, Search, Open, Save, Delete, Restore, Archive bool
}

func (c *Console) rightsIn(domain string) rights {
	access := c.access()
	may := func(command string) bool {
		entry := access.Catalog.Entry(domain + "/" + command)
		return entry != nil && !entry.Foreign && access.Sees(entry)
	}
	// A record is read before it is saved or deleted, to see whether it has changed.
	open := may("get")
	return rights{
		List:    may("list"),
		Search:  may("search"),
		Open:    open,
		Save:    open && may(saveCommand(domain)),
		Delete:  open && may("delete"),
		Restore: may("restore"),
		Archive: may("archive"),
	}
}

func saveCommand(domain string) string {
	if domain == memoryDomain {
		return "update"
	}
	return "upsert"
}
