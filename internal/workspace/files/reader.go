package files

import (
	"bytes"
	"io"
	"os"
	"path"
	"syscall"

	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// A textReader reads many files in turn. It keeps its buffers and the last
// folder, since allocating and opening would cost a search more than matching.
type textReader struct {
	folder  place
	opened  *os.Root
	buffer  bytes.Buffer
	lowered []byte
}

// read returns a file's text, which is valid until the next call. It fails as [decode] does.
func (r *textReader) read(at place, encoding textfile.Encoding) ([]byte, error) {
	if folder := (place{at.root, path.Dir(at.path)}); folder != r.folder {
		opened, err := at.root.OpenRoot(folder.path)
		if err != nil {
			return nil, err
		}
		r.close()
		r.folder = folder
		r.opened = opened
	}
	f, err := r.opened.OpenFile(path.Base(at.path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	const start = 64 << 10
	r.buffer.Reset()
	n, err := r.buffer.ReadFrom(io.LimitReader(f, start))
	if err != nil {
		return nil, err
	}
	if encoding.For(r.buffer.Bytes()) == "" && isBinary(r.buffer.Bytes()) {
		return nil, errBinary // without reading the rest
	}
	if n == start {
		info, err := f.Stat()
		if err != nil {
			return nil, err
		}
		if info.Size() > filetx.MaxFileSize {
			return nil, filetx.ErrTooLarge
		}
		r.buffer.Grow(int(info.Size()))
		if _, err := r.buffer.ReadFrom(io.LimitReader(f, filetx.MaxFileSize)); err != nil {
			return nil, err
		}
	}
	text, err := decode(r.buffer.Bytes(), encoding)
	if endsLinesInCR(text) {
		text = crToLF(text)
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), err
}

func (r *textReader) close() {
	if r.opened != nil {
		_ = r.opened.Close()
	}
	r.folder = place{}
	r.opened = nil
}
