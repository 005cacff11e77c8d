package approval

import "testing"

func TestAChangeCannotHidePartOfItself(t *testing.T) {
	if got := Printable("a\x1b[2K\rb\u202e\r\n\té"); got != `a\x1b[2K\rb\u202e`+"\n\té" {
		t.Errorf("got %q", got)
	}
}
