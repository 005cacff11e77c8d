// Package textfile reads text as people save it, up to a limit.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A SizeError says that input is over its limit.
type SizeError struct{ Limit int }

func (e *SizeError) Error() string { return fmt.Sprintf("larger than %d MiB", e.Limit>>20) }

// Read returns the file at path as [Decode] gives it. An error names the file.
func Read(path string, limit int) ([]byte, error) {
	data, err := ReadRaw(path, limit)
	return Decode(data), err
}

// ReadRaw is [Read] for the bytes as they are saved.
func ReadRaw(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := ReadAll(file, limit)
	if _, tooLarge := errors.AsType[*SizeError](err); tooLarge {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// ReadAll returns the bytes of r, or a [*SizeError]. A file that is too large is not read at all.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
			return nil, &SizeError{limit}
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, &SizeError{limit}
	}
	return data, err
}

// Decode drops a byte order mark, and turns the UTF-16 that one announces into UTF-8.
func Decode(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xef { // no mark, so a large file need not be copied
		return data
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is malformed becomes U+FFFD
	return text
}
