package cli

import (
	"os"
	"strings"
	"testing"
)

func TestLinesComeBackLastFirstWhateverIsHeld(t *testing.T) {
	for most := range 20 {
		r := reverser{dir: t.TempDir(), most: most}
		for line := range strings.Lines("one\ntwo\nthree\nfour\n") {
			if err := r.add([]byte(line)); err != nil || r.held > most {
				t.Fatalf("holding %d of %d bytes: %v", r.held, most, err)
			}
		}
		var out strings.Builder
		err := r.writeTo(&out)
		r.close()
		if left, _ := os.ReadDir(r.dir); err != nil || out.String() != "four\nthree\ntwo\none\n" || len(left) > 0 {
			t.Errorf("with %d bytes: %q, %v, leaving %v", most, &out, err, left)
		}
	}
}
