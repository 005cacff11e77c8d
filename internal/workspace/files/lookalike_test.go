package files

import (
	"testing"

	"wicket.example/wicket"
)

func TestANameThatLooksTheSameOpensAndGetsNoTwin(t *testing.T) {
	const shot, folder = "Shot 9.41\u202fAM.txt", "U\u0308bersicht/"
	p := newProject(t, tree{shot: "1", folder + "é": "2"})
	contains(t, p.Text("get", `{"path":"Shot 9.41 AM.txt"}`), `"content":"1"`)
	p.lists("list", `{"glob":"*41 AM*"}`, shot)
	p.Text("put", `{"path":"Shot 9.41 AM.txt","content":"3"}`)
	p.Text("put", `{"path":"\u00dcbersicht/new","content":"4"}`)
	p.Text("edit", `{"path":"\u00dcbersicht/e\u0301","old":"2","new":"5"}`)
	p.Text("mkdir", `{"path":"\u00dcbersicht"}`)
	changes := []params{{"path": "Shot 9.41\u00a0AM.txt", "content": "6"}}
	p.Text("roundtrip_commit", params{"manifestId": p.begin("Shot 9.41 AM.txt"), "changes": changes})
	p.holds(tree{shot: "6", folder + "é": "5", folder + "new": "4"})
}

func TestAmongTwinsOnlyTheExactNameCounts(t *testing.T) {
	files := tree{"a\u00a0b": "1", "a\u202fb": "2"}
	p := newProject(t, files)
	contains(t, p.Fail("put", `{"path":"a b","content":""}`, wicket.Conflict).Message, `"a\u00a0b", "a\u202fb"`)
	p.Text("delete", `{"path":"a\u00a0b"}`)
	p.holds(tree{"a\u202fb": "2"})
	p.Text("undo", `{}`)
	p.holds(files)
}

func TestADeniedNameIsDeniedInEverySpelling(t *testing.T) {
	p := newProject(t, tree{"my\u00a0diary": "s"}, func(o *setup) { o.Deny = []string{"my diary"} })
	p.untouchable("my diary")
	p.untouchable("my\u00a0diary")
}

func TestTextThatOnlyLooksTheSameIsPointedOut(t *testing.T) {
	p := newProject(t, tree{"f": "\nit’s\u00a0cafe\u0301\n"})
	contains(t, p.Text("search", `{"query":"it's café"}`), `"line":2`, "look alike")
	contains(t, p.Fail("edit", `{"path":"f","old":"it's café","new":""}`, wicket.NotFound).Hint, "line 2", `\u00a0`)
}
