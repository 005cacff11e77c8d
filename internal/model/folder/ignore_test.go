package folder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/contract"
)

func TestEachLineOfAnIgnoreFileIsAGlob(t *testing.T) {
	for _, test := range []struct{ line, ignored, read string }{
		{"charts/", "charts/a.yaml x/charts/y/a.yaml", "charts.yaml"},
		{"a.yaml/", "a.yaml x/a.yaml", "b.yaml"},
		{"**/skeleton", "skeleton/a.yaml x/y/skeleton/a.yaml", "skeletons/a.yaml"},
		{"  *.gen.yaml\t", "a.gen.yaml x/a.gen.yaml", "a.yaml"},
		{"*.{dev,test}.yaml", "a.dev.yaml x/a.test.yaml", "a.prod.yaml"},
		{"./top", "top/a.yaml", "x/top/a.yaml"},
		{"/top/", "top/a.yaml", "x/top/a.yaml"},
		{"x/*", "x/a.yaml x/y/a.yaml", "y/x/a.yaml"},
		{"x/**", "x/a.yaml x/y/a.yaml", "y/x/a.yaml"},
		{"# a.yaml", "", "a.yaml"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, contract.IgnoreFile), []byte(test.line), 0o666); err != nil {
			t.Fatal(err)
		}
		rules, err := (&Folder{dir: dir}).Ignored()
		if err != nil || rules.Cover(test.read) {
			t.Errorf("%q ignores %s, or fails: %v", test.line, test.read, err)
		}
		for file := range strings.FieldsSeq(test.ignored) {
			if !rules.Cover(file) {
				t.Errorf("%q does not ignore %s", test.line, file)
			}
		}
	}
}
