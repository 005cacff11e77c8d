package child

import "testing"

func TestABatchFilesArgumentsStayText(t *testing.T) {
	got, err := batchLine(`C:\Program Files\npx.cmd`, []string{"-y", `a&b|%PATH%`, `say "hi"`, `C:\dir\`, ""})
	want := `cmd.exe /d /v:off /s /c "C:\Program^ Files\npx.cmd ^"-y^" ^"a^&b^|^%PATH^%^" ^"say^ ^"^"hi^"^"^" ^"C:\dir\\^" ^"^""`
	if err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if _, err := batchLine("a.cmd", []string{"x\ny"}); err == nil {
		t.Error("a line end was accepted")
	}
}
