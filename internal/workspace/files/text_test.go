package files

import (
	"strings"
	"testing"

	"wicket.example/wicket"
)

func TestEveryCommandNamesAFileThatIsNotUTF8(t *testing.T) {
	files := tree{"sjis": "a\n\x95\\\n", "wide": "a\x00\n\x00"}
	p := newProject(t, files)
	const cause = "sjis: line 2 is not UTF-8"
	contains(t, p.Fail("get", `{"path":"sjis","endLine":1}`, wicket.Invalid).Error(), cause, "set encoding")
	contains(t, p.Text("get", `{"paths":["sjis"]}`), cause)
	contains(t, p.Fail("edit", params{"path": "sjis", "old": `\`, "new": "/"}, wicket.Invalid).Message, cause)
	contains(t, p.Fail("edit", `{"path":"wide","old":"a","new":"bc"}`, wicket.Invalid).Hint, "utf-16le")
	contains(t, p.Text("search", `{"query":"a"}`), `"count":0`, "not being UTF-8: sjis", "binary: 1, such as wide")
	id := p.begin("sjis")
	edits := []params{{"path": "sjis", "edits": []params{{"old": "a", "new": "b"}}}}
	contains(t, p.Fail("roundtrip_commit", params{"manifestId": id, "changes": edits}, wicket.Invalid).Message, cause)
	contains(t, p.Text("roundtrip_preview", params{"manifestId": id, "zip": zipOf(t, "sjis", "b")}), "line 2 is not UTF-8")
	p.holds(files)
	contains(t, p.Text("put", `{"path":"sjis","content":"表"}`), "now in UTF-8")
}

func TestEveryCommandTakesANamedEncoding(t *testing.T) {
	p := newProject(t, nil)
	p.Text("put", `{"path":"f","content":"价格\n","encoding":"GBK"}`)
	p.holds(tree{"f": "\xbc\xdb\xb8\xf1\n"})
	contains(t, p.Text("get", `{"path":"f","encoding":"gb2312"}`), `"content":"价格\n"`)
	contains(t, p.Text("search", `{"query":"格","encoding":"gbk"}`), `"text":"价格"`)
	contains(t, p.Text("edit", `{"path":"f","old":"格","new":"","encoding":"gbk","detail":"full"}`), `-价格\n+价\n`)
	p.holds(tree{"f": "\xbc\xdb\n"})
	contains(t, p.Fail("get", `{"path":"f","encoding":"klingon"}`, wicket.Invalid).Message, "not a known encoding")
	contains(t, p.Fail("put", `{"path":"f","content":"한","encoding":"gbk"}`, wicket.Invalid).Message, "gbk lacks")
}

func TestAnEditThatWouldRespellOtherCharactersIsRefused(t *testing.T) {
	files := tree{"f": "a\x87\x90"} // the second of two codes that Shift-JIS has for ≒
	p := newProject(t, files)
	p.Fail("edit", `{"path":"f","old":"a","new":"b","encoding":"shift_jis"}`, wicket.Refused)
	p.holds(files)
}

func TestLinesThatEndInCRAreLines(t *testing.T) {
	p := newProject(t, tree{"f": "a\rb\rc"})
	contains(t, p.Text("get", `{"path":"f","startLine":2,"limit":1}`), `"lines":3`, `"content":"b\r"`)
	contains(t, p.Text("search", `{"query":"b"}`), `"line":2,"text":"b"`)
}

func TestGetOfSeveralPathsAnswersForEach(t *testing.T) {
	p := newProject(t, tree{"a": "1", "long": strings.Repeat("x", 1001), ".env": "key", "b": "2"})
	contains(t, p.Text("get", `{"paths":["a","long","absent",".env","b"]}`),
		`"content":"1"`, `"truncated":true,"note":"there is no room`, `{"path":"absent","error":{"code":"not_found"`,
		`{"path":".env","error":{"code":"refused"`, `"content":"2"`, `"count":5`, "could not read absent, .env")
	p.Fail("get", `{}`, wicket.Invalid)
	p.Fail("get", `{"path":"a","paths":["b"]}`, wicket.Invalid)
	p.Fail("get", params{"paths": make([]string, maxGetPaths+1)}, wicket.Invalid)
}
