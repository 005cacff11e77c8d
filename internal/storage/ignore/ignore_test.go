package ignore

import "testing"

func TestAGitignoreMeansWhatItDoesToGit(t *testing.T) {
	rules := Rules{}.WithGitignore("", []byte("# note\n*.log\r\n!keep.log\n/top\nout/\na/**\n{x,y}\nv[[:digit:]]\nb\\ \n[x\n"))
	for file, want := range map[string]bool{
		"d/a.log": true, "d/keep.log": false, "top": true, "d/top": false, "out": false, "d/out/f": true,
		"a": false, "a/b/c": true, "x": false, "{x,y}": true, "v1": true, "b ": true, "# note": false, "[x": false,
	} {
		if rules.Cover(file) != want {
			t.Errorf("%q is ignored: %v", file, !want)
		}
	}
}

func TestTheRulesOfOneFolderDoNotReachItsSibling(t *testing.T) {
	above := Rules{}.WithGitignore("/r", []byte("a\nb\nc\n"))
	one, other := above.WithGitignore("/r/one", []byte("/x")), above.WithGitignore("/r/other", []byte("/y"))
	if !one.Match("/r/one/x", false) || other.Match("/r/other/x", false) {
		t.Error("the folders share a rule")
	}
}

func FuzzIgnoreRules(f *testing.F) {
	f.Add("*.log\n!/a/**\nb\\ \n[x", "a/b.log")
	f.Fuzz(func(t *testing.T, text, name string) {
		if len(text) > 200 || len(name) > 50 {
			return
		}
		Rules{}.WithGitignore("/r", []byte(text)).Match("/r/"+name, false)
		if (Rules{}).WithGitignore("/r", []byte(text+"\n!*")).Match("/r/"+name+"x", false) {
			t.Error("the last rule did not win")
		}
	})
}
