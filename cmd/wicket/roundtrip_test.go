package main

import (
	"fmt"
	"testing"
)

func TestARoundTripsZipIsOnlyForThoseWhoCouldReadItsFiles(t *testing.T) {
	t.Parallel()
	const config = `{"profiles":{"deny":{"deny":["files"]},"ask":{"ask":["files/get"]}}}`
	d := newDesk(t, `{}`)
	owner, elsewhere := d.folder("one", "c.json", config), d.folder("two", "c.json", config)
	guarded := d.folder("one", "guarded.json", `{"files":{"deny":["notes*"]}}`)
	const start, zip = `{"paths":["notes.txt"]}`, "UEsD"
	manifest := manifestID(t, owner.run("call", "files/roundtrip_start", start))

	others := map[string]chat{
		"another root":    elsewhere.chat(),
		"a denied name":   guarded.chat(),
		"files denied":    owner.chat("--profile", "deny"),
		"get under ask":   owner.chat("--profile", "ask"),
		"no files domain": d.folder("one", "bare.json", `{"domains":["artifacts","database"]}`).chat(),
	}
	for name, other := range others {
		for operation, arguments := range map[string]string{
			"artifacts/get":    `{"id":1}`,
			"artifacts/upsert": `{"id":1,"title":"mine"}`,
			"database/import":  `{"artifactId":1,"table":"t"}`,
		} {
			reply := name + ", " + operation + ": " + other.call(operation, arguments)
			holds(t, reply, "files that cannot be read here")
			lacks(t, reply, zip, "notes", owner.dir)
		}
	}
	own := manifestID(t, others["another root"].call("files/roundtrip_start", start))
	preview := others["another root"].call("files/roundtrip_preview", fmt.Sprintf(`{"manifestId":%q,"zip":"1"}`, own))
	lacks(t, preview, "notes of one")

	// Nor does the copy that the manifest keeps show a file that is guarded here.
	owner.write("notes.txt", "changed")
	changes := fmt.Sprintf(`{"manifestId":%q,"changes":[{"path":"new.txt","content":"x"}]}`, manifest)
	lacks(t, others["a denied name"].call("files/roundtrip_preview", changes), "notes")

	holds(t, owner.chat().call("artifacts/get", `{"id":1}`), zip)
	holds(t, owner.run("call", "artifacts/upsert", `{"id":1,"title":"For all"}`), `"ok":true`)
	holds(t, others["another root"].call("artifacts/get", `{"id":1}`), zip)
}

func TestAnotherChatsUndoRecordNamesNoDeniedFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	holds(t, d.folder("one", "c.json", `{}`).run("call", "files/put", `{"path":"layoffs.txt","content":"x"}`), "undo")
	reply := d.folder("one", "guarded.json", `{"files":{"deny":["lay*"]}}`).run("call", "files/undo", `{"id":1}`)
	holds(t, reply, "out of reach")
	lacks(t, reply, "layoffs")
}
