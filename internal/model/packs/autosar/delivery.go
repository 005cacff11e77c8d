package autosar

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/importer"
)

// maxImport is the most ARXML that one import reads, in bytes.
const maxImport = 256 << 20

// locations returns the files' paths from the nearest folder that holds them all, as build will write them.
func locations(paths []string) []string {
	steps := make([][]string, len(paths))
	shared := math.MaxInt
	for i, path := range paths {
		steps[i] = strings.Split(filepath.ToSlash(path), "/")
		shared = min(shared, len(steps[i])-1)
		for !slices.Equal(steps[i][:shared], steps[0][:shared]) {
			shared--
		}
	}
	list := make([]string, len(paths))
	for i := range paths {
		list[i] = strings.Join(steps[i][shared:], "/")
		if !filepath.IsLocal(list[i]) {
			list[i] = steps[i][len(steps[i])-1]
		}
	}
	return list
}

func (c commands) read(ctx context.Context, call *wicket.Call, paths []string) (documents []importer.File, _ error) {
	if len(paths) == 0 {
		return nil, wicket.Errorf(wicket.Invalid, "name at least one file")
	}
	var total int64
	measure := func(path string, file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		total += info.Size()
		if total > maxImport {
			return wicket.Errorf(wicket.TooLarge, "with %s the files are over %d MiB", path, maxImport>>20).
				WithHint("import fewer at once")
		}
		return nil
	}
	var reader arxml.Reader
	parse := func(path string, file *os.File) error {
		root, err := reader.Read(file)
		if err != nil {
			return wicket.Errorf(wicket.Refused, "%s: %.300v", path, err)
		}
		documents = append(documents, importer.File{Name: path, Location: file.Name(), Root: root})
		call.Progress(float64(len(documents)), float64(len(paths)), path)
		return ctx.Err()
	}
	for _, pass := range []func(string, *os.File) error{measure, parse} {
		for _, path := range paths {
			file, err := c.host.Open(ctx, call, path)
			if err != nil {
				return nil, err
			}
			err = pass(path, file)
			file.Close()
			if err != nil {
				return nil, err
			}
		}
	}
	opened := make([]string, len(documents))
	for i, d := range documents {
		opened[i] = d.Location
	}
	for i, location := range locations(opened) {
		documents[i].Location = location
	}
	return documents, nil
}
