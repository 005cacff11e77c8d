package child

import (
	"errors"
	"strings"
)

// batchLine returns the Windows command line that runs a batch file, such as
// npx.cmd. Arguments stay text: each is quoted for the program that the file
// starts, and then all that cmd.exe would act on is escaped.
func batchLine(path string, args []string) (string, error) {
	var line strings.Builder
	escape := func(text string) {
		for _, r := range text {
			if strings.ContainsRune(`()[]%!^"<>&|;,= `+"`", r) {
				line.WriteByte('^')
			}
			line.WriteRune(r)
		}
	}
	line.WriteString(`cmd.exe /d /v:off /s /c "`)
	escape(path)
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("an argument of a batch file cannot hold a line end")
		}
		// A doubled quote, unlike \", leaves the batch file's own parser inside the quotes.
		pieces := strings.Split(arg, `"`)
		for i, piece := range pieces {
			pieces[i] += piece[len(strings.TrimRight(piece, `\`)):]
		}
		line.WriteByte(' ')
		escape(`"` + strings.Join(pieces, `""`) + `"`)
	}
	return line.String() + `"`, nil
}
