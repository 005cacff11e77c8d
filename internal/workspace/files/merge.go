package files

import (
	"bytes"
	"errors"

	"wicket.example/wicket/internal/storage/diff"
	"wicket.example/wicket/internal/storage/textfile"
)

// mergeFile makes in a file as it is now the change that turned base into proposed.
func mergeFile(name string, base, proposed, now []byte, encoding textfile.Encoding) ([]byte, error) {
	encoding = textEncoding(encoding)
	baseText, err := decode(base, encoding)
	if err != nil {
		return nil, notText(name, err)
	}
	proposedText, err := decode(proposed, encoding)
	if err != nil {
		return nil, notText(name, err)
	}
	return changeText(name, now, encoding, func(text []byte) ([]byte, error) {
		if max(countLines(baseText), countLines(proposedText), countLines(text)) > maxComparedLines {
			return nil, errors.New("it has too many lines to compare")
		}
		if bytes.Equal(text, proposedText) {
			return text, nil
		}
		merged, err := diff.Merge(string(baseText), string(proposedText), string(text))
		return []byte(merged), err
	})
}
