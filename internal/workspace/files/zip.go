package files

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
)

// A packed is a file in a ZIP.
type packed struct {
	path    string
	content *filetx.Content
}

// writeZip puts the manifest's id in the ZIP's comment, so that no two round trips share
// a stored copy, which the first to finish would erase.
func writeZip(manifestID string, files []packed) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	if err := archive.SetComment(manifestID); err != nil {
		return nil, err
	}
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	for _, file := range files {
		header := &zip.FileHeader{Name: file.path, Method: zip.Deflate}
		header.Modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
		header.SetMode(file.content.Mode)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(file.content.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}

const (
	maxZipHeaders = 16 << 20
	// maxZipBytes leaves room for the headers of files that do not compress.
	maxZipBytes = maxBytes + maxZipHeaders
	// maxDeflateRatio is the most by which deflate can shrink anything.
	maxDeflateRatio = 1032
)

// A meteredReader stops a ZIP's list of files, which is read whole, from filling the memory.
type meteredReader struct {
	data *bytes.Reader
	left int
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= len(p)
	if r.left < 0 {
		return 0, io.ErrShortBuffer
	}
	return r.data.ReadAt(p, offset)
}

// readZip checks all names and sizes before it inflates anything. The reader
// fails on a file that is longer than it claims.
func readZip(data []byte) ([]packed, error) {
	source := &meteredReader{bytes.NewReader(data), maxZipHeaders}
	archive, err := zip.NewReader(source, int64(len(data)))
	if source.left < 0 {
		return nil, wicket.Errorf(wicket.TooLarge, "zip: its list of files is over %d MiB", maxZipHeaders>>20)
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, wicket.Errorf(wicket.Invalid, "%v", err)
	}
	source.left = math.MaxInt
	var files []packed
	var members []*zip.File
	var size commitSize
	seen := map[string]bool{}
	for _, member := range archive.File {
		name, err := nameOf(member)
		switch {
		case err != nil:
			return nil, err
		case name == "":
			continue
		case seen[name]:
			return nil, wicket.Errorf(wicket.Invalid, "zip: holds %s twice", name)
		case member.UncompressedSize64 > filetx.MaxFileSize:
			return nil, wicket.Errorf(wicket.TooLarge, "zip: %s is %v", name, filetx.ErrTooLarge)
		}
		if err := size.add(int(member.UncompressedSize64)); err != nil {
			return nil, err
		}
		seen[name] = true
		members = append(members, member)
		files = append(files, packed{path: name})
	}
	if size.bytes/maxDeflateRatio > len(data) {
		return nil, wicket.Errorf(wicket.Invalid, "zip: its files claim more bytes than it can hold")
	}
	for i, member := range members {
		if files[i].content, err = inflate(member); err != nil {
			return nil, wicket.Errorf(wicket.Invalid, "zip: cannot read %s: %v", files[i].path, err)
		}
	}
	return files, nil
}

// nameOf returns a member's path, or "" for a folder and for what macOS adds.
func nameOf(member *zip.File) (string, error) {
	const encrypted = 1
	name := member.Name
	if !utf8.ValidString(name) { // the format's older encoding, which Windows still writes
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	name = strings.ReplaceAll(name, `\`, "/")
	steps := strings.Split(name, "/")
	switch {
	case strings.HasPrefix(name, "/") || slices.Contains(steps, "..") || (len(name) > 1 && name[1] == ':'):
		return "", wicket.Errorf(wicket.Refused, "zip: %.200q leads out of the root", name)
	case member.Mode().IsDir(), strings.HasSuffix(name, "/"):
		return "", nil
	case slices.Contains(steps, "__MACOSX"), path.Base(name) == ".DS_Store":
		return "", nil
	case !member.Mode().IsRegular():
		return "", wicket.Errorf(wicket.Refused, "zip: %.200q is a link or a special file", name)
	case member.Flags&encrypted != 0:
		return "", wicket.Errorf(wicket.Invalid, "zip: %.200q is encrypted", name)
	case !fs.ValidPath(path.Clean(name)) || path.Clean(name) == ".":
		return "", wicket.Errorf(wicket.Invalid, "zip: %.200q is not a file's name", name)
	}
	return path.Clean(name), nil
}

// inflate keeps of a member's mode only whether it is a program.
func inflate(member *zip.File) (*filetx.Content, error) {
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
	_, err = buffer.ReadFrom(r)
	content := filetx.File(buffer.Bytes())
	if member.Mode()&0o100 != 0 {
		content.Mode = 0o755
	}
	return content, err
}
