package files

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// asBase64 stands in the place of an encoding where a caller wants the bytes themselves.
const asBase64 textfile.Encoding = "base64"

const byteOrderMark = "\ufeff"

// errBinary is for a file with a NUL, which may also be UTF-16 without a byte order mark.
var errBinary = errors.New("binary")

// checkEncoding refuses a parameter that names no encoding.
func checkEncoding(encoding textfile.Encoding) error {
	if err := encoding.Validate(); err != nil {
		return wicket.Errorf(wicket.Invalid, "encoding: %v", err)
	}
	return nil
}

func isBase64(encoding textfile.Encoding) bool {
	return strings.EqualFold(string(encoding), string(asBase64))
}

// textEncoding returns the encoding in which to read a file. Base64 only says how its bytes were sent.
func textEncoding(named textfile.Encoding) textfile.Encoding {
	if isBase64(named) {
		return ""
	}
	return named
}

// decode returns a file's text, in the encoding of its byte order mark, or else the named one, or else UTF-8.
// It fails with errBinary or a [*textfile.EncodingError].
func decode(data []byte, named textfile.Encoding) ([]byte, error) {
	encoding := named.For(data)
	if encoding == "" && isBinary(data) {
		return nil, errBinary
	}
	text, err := encoding.Decode(data)
	if isBinary(text) {
		return nil, errBinary
	}
	return text, err
}

// notText explains an error of decode.
func notText(name string, err error) *wicket.Error {
	if errors.Is(err, errBinary) {
		return wicket.Errorf(wicket.Invalid, "%s holds NUL bytes, so it is binary", name).
			WithHint("if it is UTF-16 without a byte order mark, set encoding to utf-16le")
	}
	return wicket.Errorf(wicket.Invalid, "%s: %v", name, err).
		WithHint("set encoding to the file's own, such as windows-1252, shift_jis or gbk")
}

type textChange func(text []byte) ([]byte, error)

// changeText returns a file's bytes once change has been made to its text, and keeps all other bytes as they are.
func changeText(name string, data []byte, named textfile.Encoding, change textChange) ([]byte, error) {
	text, err := decode(data, named)
	if err != nil {
		return nil, notText(name, err)
	}
	encoding := named.For(data)
	if back, err := encoding.Encode(text); err != nil || !bytes.Equal(back, data) {
		return nil, wicket.Errorf(wicket.Refused, "%s would change elsewhere too if saved as %s", name, encoding)
	}
	if text, err = change(text); err != nil {
		return nil, err
	}
	return encode(text, encoding)
}

func encode(text []byte, encoding textfile.Encoding) (data []byte, err error) {
	if isBase64(encoding) {
		data, err = base64.StdEncoding.AppendDecode(nil, text)
	} else {
		data, err = encoding.Encode(text)
	}
	if err != nil {
		return nil, wicket.Errorf(wicket.Invalid, "encoding: %v", err)
	}
	return data, nil
}

// encodeOver returns the bytes of a whole new text. One that came from a
// UTF-16 file, and still has its byte order mark, goes back as UTF-16.
func encodeOver(old *filetx.Content, text string, encoding textfile.Encoding) ([]byte, error) {
	if encoding == "" && old != nil && strings.HasPrefix(text, byteOrderMark) {
		encoding = encoding.For(old.Data)
	}
	return encode([]byte(text), encoding)
}

// becameUTF8 reports whether a change replaces text in another encoding with UTF-8.
func becameUTF8(c filetx.Change) bool {
	if c.Old == nil || c.New == nil || utf8.Valid(c.Old.Data) || !utf8.Valid(c.New.Data) {
		return false
	}
	_, err := decode(c.Old.Data, "")
	return !errors.Is(err, errBinary)
}

func becameUTF8Note(paths ...string) string {
	if len(paths) == 0 {
		return ""
	}
	return "now in UTF-8, and in another encoding before: " + some(paths) + "; to keep that, undo and set encoding"
}

// isBinary looks for a NUL near the start, as git does.
func isBinary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0 }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
