package files

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"encoding/base64"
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
	"golang.org/x/text/unicode/norm"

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
		header := &zip.FileHeader{Name: file.path, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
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

// maxZipBytes leaves room for the headers of files that do not compress.
const maxZipHeaders, maxZipBytes = 16 << 20, maxBytes + 16<<20

// maxDeflateRatio is the most by which deflate can shrink anything.
const maxDeflateRatio = 1032

// unpack reads a ZIP that is given as base64 or as an artifact.
func (v *view) unpack(ctx context.Context, source string, m manifest, unwrap *bool) ([]proposal, error) {
	data, err := v.zipBytes(ctx, strings.TrimSpace(source))
	if err != nil {
		return nil, err
	}
	files, err := readZip(data)
	if err != nil {
		return nil, err
	}
	// macOS spells accents apart from their letters, whatever the name it was given.
	held := map[string]string{}
	for _, e := range m.entries {
		held[norm.NFC.String(e.Path)] = e.Path
	}
	for _, e := range m.entries {
		held[e.Path] = e.Path
	}
	known := func(name string) string { return cmp.Or(held[name], held[norm.NFC.String(name)]) }
	wrapper := wrapperOf(files)
	if _, err := m.root.Lstat(wrapper); unwrap == nil && wrapper != "" &&
		!slices.ContainsFunc(files, func(f packed) bool { return known(f.path) != "" }) &&
		slices.ContainsFunc(files, func(f packed) bool { return known(strings.TrimPrefix(f.path, wrapper)) != "" }) && err != nil {
		return nil, wicket.Errorf(wicket.Invalid, "zip: all its files are in the folder %s, which the manifest's are not", wrapper).
			WithHint("set unwrap to true to drop that folder, or to false to create it")
	}
	proposals := make([]proposal, len(files))
	for i, file := range files {
		if unwrap != nil && *unwrap {
			file.path = strings.TrimPrefix(file.path, wrapper)
		}
		name := cmp.Or(known(file.path), norm.NFC.String(file.path))
		if strings.HasPrefix(name, "~/") {
			name = "./" + name
		}
		proposals[i] = proposal{Path: name, unpacked: file.content}
	}
	if unwrap == nil && !slices.ContainsFunc(proposals, func(p proposal) bool { return held[p.Path] != "" }) {
		return proposals, refuseInside(m, proposals)
	}
	return proposals, nil
}

// refuseInside refuses a ZIP that was made inside one of the manifest's folders.
// Its files would be created at the top, and the real ones left as they were.
func refuseInside(m manifest, proposals []proposal) error {
	byEnd := map[string]string{}
	for _, e := range m.entries {
		for _, end, more := strings.Cut(norm.NFC.String(e.Path), "/"); more; _, end, more = strings.Cut(end, "/") {
			byEnd[end] = e.Path
		}
	}
	for _, p := range proposals {
		if whole := byEnd[p.Path]; whole != "" {
			return wicket.Errorf(wicket.Invalid, "zip: holds none of the manifest's paths, and has %s where that has %s", p.Path, whole).
				WithHint("make the ZIP with the manifest's paths, or set unwrap to false to create the files as they are named")
		}
	}
	return nil
}

func (v *view) zipBytes(ctx context.Context, source string) ([]byte, error) {
	const longestID = 80
	tooLarge := wicket.Errorf(wicket.TooLarge, "zip: is larger than %d MiB", maxZipBytes>>20)
	if strings.HasPrefix(source, "data:") {
		_, source, _ = strings.Cut(source, ",")
	}
	if len(source) > longestID || strings.HasPrefix(source, "UEs") { // a ZIP's first bytes
		if base64.StdEncoding.DecodedLen(len(source)) > maxZipBytes {
			return nil, tooLarge
		}
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(source, "=\r\n"))
		if err != nil {
			return nil, wicket.Errorf(wicket.Invalid, "zip: is neither base64 nor an artifact's id: %v", err)
		}
		return data, nil
	}
	if !v.Visible(ctx, "artifacts") {
		return nil, wicket.Errorf(wicket.Refused, "zip: is not base64, and artifacts cannot be read here")
	}
	artifact, err := v.Artifacts.Open(ctx, v.call.Workspace, source)
	if err != nil {
		return nil, err
	}
	if artifact.Size() > maxZipBytes {
		return nil, tooLarge
	}
	data := make([]byte, artifact.Size())
	_, err = io.ReadFull(artifact, data)
	return data, err
}

// wrapperOf returns the one folder, with its slash, that holds all the files, if there is one.
func wrapperOf(files []packed) string {
	if len(files) == 0 {
		return ""
	}
	top, _, _ := strings.Cut(files[0].path, "/")
	if slices.ContainsFunc(files, func(f packed) bool { return !strings.HasPrefix(f.path, top+"/") }) {
		return ""
	}
	return top + "/"
}

// A meteredReader stops a ZIP's list of files, which is read whole, from filling the memory.
type meteredReader struct {
	data *bytes.Reader
	left int
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= len(p); r.left < 0 {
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
	var size budget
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
		if err := size.spend(int(member.UncompressedSize64)); err != nil {
			return nil, err
		}
		seen[name], members, files = true, append(members, member), append(files, packed{path: name})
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
	case member.Mode().IsDir() || strings.HasSuffix(name, "/") || slices.Contains(steps, "__MACOSX") || path.Base(name) == ".DS_Store":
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
