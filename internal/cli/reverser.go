package cli

import (
	"bufio"
	"io"
	"os"
	"slices"
)

// A reverser takes any number of lines and gives them back last first.
// It spills to a file, since an audit log of a gigabyte would otherwise be held in memory.
type reverser struct {
	dir  string // for its file
	most int    // bytes to hold in memory

	lines  [][]byte
	held   int
	file   *os.File
	blocks []*io.SectionReader // of the file, each one reversed already
	size   int64
}

func (r *reverser) add(line []byte) error {
	r.lines = append(r.lines, line)
	r.held += len(line)
	if r.held <= r.most {
		return nil
	}
	if r.file == nil {
		file, err := os.CreateTemp(r.dir, "lines")
		if err != nil {
			return err
		}
		r.file = file
		// A closed pipe ends the process with no clean-up, so the file is unlinked now where the system allows that.
		_ = os.Remove(file.Name())
	}
	r.blocks = append(r.blocks, io.NewSectionReader(r.file, r.size, int64(r.held)))
	r.size += int64(r.held)
	return r.flush(r.file)
}

func (r *reverser) flush(to io.Writer) error {
	out := bufio.NewWriterSize(to, 64<<10)
	for _, line := range slices.Backward(r.lines) {
		_, _ = out.Write(line) // Flush reports it
	}
	r.lines, r.held = nil, 0
	return out.Flush()
}

func (r *reverser) writeTo(w io.Writer) error {
	err := r.flush(w)
	for _, block := range slices.Backward(r.blocks) {
		if err == nil {
			_, err = io.Copy(w, block)
		}
	}
	return err
}

func (r *reverser) close() {
	if r.file != nil {
		r.file.Close()
		_ = os.Remove(r.file.Name())
	}
}
