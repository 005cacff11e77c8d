package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"wicket.example/wicket"
)

// notices has what the list says after a change, by the name that its address gives.
func notices() map[string]string {
	return map[string]string{
		"save":       "Saved.",
		"delete":     "Deleted.",
		"delete-all": "Deleted, with its subtasks.",
		"restore":    "Restored.",
		"unarchive":  "Taken out of the archive.",
	}
}

// change does what a button asks, and leads back to the place. If it cannot, what was typed stays on the page.
func (c *Console) change(r *http.Request, f *frame) error {
	page := c.newWorkspacePage(r, f)
	if r.PostForm.Has("body") {
		page.Form = readForm(r)
	}
	action, id := r.PostFormValue("action"), number(r, "id")
	done := url.Values{"done": {action}}
	var err error
	switch {
	case page.Place.Domain != r.FormValue("domain"):
		page.Place.Domain = r.FormValue("domain")
		page.May = rights{}
		return errors.New("this config and profile do not offer that domain")
	case action == "delete" && !page.May.Delete, action != "delete" && page.Form != nil && !page.May.Save:
		err = fmt.Errorf("this profile does not allow %s here", action)
	case action == "save" && page.Form != nil:
		err = c.save(r, page)
	case action == "restore" && page.Form != nil:
		done.Set("done", "save")
		if err = c.write(r, page, "restore", params{ID: id}); err == nil {
			err = c.save(r, page)
		}
	case action == "restore":
		err = c.write(r, page, "restore", params{ID: id})
	case action == "unarchive":
		err = c.write(r, page, "archive", params{ID: id, Archived: new(false)})
	case action == "delete":
		done = withID("undo", id)
		done.Set("done", "delete")
		if r.FormValue("subtasks") != "" {
			done.Set("done", "delete-all")
		}
		err = c.delete(r, page, id)
	default:
		err = fmt.Errorf("there is no action %.40q", action)
	}
	switch {
	case err == nil && !page.Confirms:
		f.redirect = page.Place.address(done) + "#" + url.PathEscape(landing(r, action, id))
	case page.Form == nil && page.Record == nil:
		err = errors.Join(err, c.browse(r, page))
	}
	return err
}

// landing returns the row to scroll to: the record's own or, if that leaves the list, its neighbour's.
func landing(r *http.Request, action string, id int64) string {
	if action != "save" {
		id = number(r, "beside")
	}
	return fmt.Sprint("record-", id)
}

func (c *Console) write(r *http.Request, page *workspacePage, command string, p params) error {
	_, err := run[record](c, r, page.Place.Domain+"/"+command, wicket.Minimal, p)
	return err
}

// loadLatest reads a record or, if another memory has replaced it since it was shown, that one.
func (c *Console) loadLatest(r *http.Request, domain string, id int64) (record, error) {
	stored, err := c.load(r, domain, id)
	if err == nil && stored.ReplacedBy != 0 && stored.ReplacedBy != number(r, "replacedBy") {
		return c.load(r, domain, stored.ReplacedBy)
	}
	return stored, err
}

// save writes the fields that the person changed, unless another has changed any meanwhile.
func (c *Console) save(r *http.Request, page *workspacePage) error {
	typed, domain := page.Form, page.Place.Domain
	stored, err := c.loadLatest(r, domain, typed.ID)
	if isGone(err) {
		return errors.New("nothing was saved, since this has been deleted meanwhile; your text is below")
	}
	if err != nil {
		return err
	}
	page.Record = &stored
	merged := typed.over(stored)
	switch {
	case merged.fields == fieldsOf(stored):
		return nil
	case typed.isStale(stored):
		page.Form = merged
		page.Differences = merged.differences(stored)
		return errors.New("nothing was saved, since this has been changed meanwhile; both texts are below")
	}
	return c.write(r, page, saveCommand(domain), merged.changes(stored))
}

// delete deletes a record if it is as it was shown, and the person knows of its subtasks.
func (c *Console) delete(r *http.Request, page *workspacePage, id int64) error {
	stored, err := c.loadLatest(r, page.Place.Domain, id)
	switch {
	case isGone(err): // as after a double click
		return nil
	case err != nil:
		return err
	case stored.ID != id, stored.Version != number(r, "version"):
		err = errors.New("nothing was deleted, since this has been changed meanwhile; it is below as it is now")
	case stored.Subtasks != nil && stored.SubtaskIDs() != r.FormValue("subtasks"):
		page.Confirms = true
	default:
		return c.write(r, page, "delete", params{ID: id, IfVersion: stored.Version})
	}
	typed := page.Form
	if typed == nil {
		page.show(r, stored)
		return err
	}
	page.Record = &stored
	page.Form = typed.over(stored)
	if typed.isStale(stored) {
		page.Differences = page.Form.differences(stored)
	}
	return err
}

func isGone(err error) bool {
	failure, known := errors.AsType[*wicket.Error](err)
	return known && failure.Code == wicket.NotFound
}
