package folder

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// AtRevision returns the model as a git revision has it.
func (f *Folder) AtRevision(ctx context.Context, revision string) (*graph.Model, error) {
	listing, err := f.git(ctx, "", "ls-tree", "-r", "-l", "-z", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, wicket.Errorf(wicket.NotFound, "%.200q is no folder, and git does not know it: %v", revision, err)
	}
	ignored, err := f.Ignored()
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	current := f.model
	f.mu.Unlock()

	var files []*graph.File
	var sources []graph.Source
	var objects strings.Builder
	var sizes []int
	total := 0
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // mode, type, object, size
		isFile := len(fields) == 4 && strings.HasPrefix(fields[0], "100")
		if !isFile || !contract.IsModelFile(name) || ignored.Cover(name) || isStarter(name, listing) {
			continue
		}
		size, _ := strconv.Atoi(fields[3])
		total += size
		if total > maxSize {
			return nil, errTooLarge(revision)
		}
		now := current.File(name)
		if now != nil && size > 0 && len(now.Text) == size && objectName(now.Text) == fields[2] {
			files = append(files, now)
			continue
		}
		sources = append(sources, graph.Source{Path: name, Previous: now})
		sizes = append(sizes, size)
		objects.WriteString(fields[2] + "\n")
	}
	contents, err := f.git(ctx, objects.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	for i, size := range sizes {
		header, rest, _ := strings.Cut(contents, "\n")
		if !strings.HasSuffix(header, " "+strconv.Itoa(size)) || len(rest) <= size {
			return nil, wicket.Errorf(wicket.Unavailable, "git does not have %s at %s", sources[i].Path, revision)
		}
		sources[i].Text, contents = rest[:size], rest[size+1:]
	}
	return f.link(revision, files, sources)
}

// objectName returns git's usual name for a file's content.
func objectName(text string) string {
	sum := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text))
	return hex.EncodeToString(sum[:])
}

// isStarter reports whether a file is in the starter folder of a pack in the listing.
func isStarter(name, listing string) bool {
	pack, _, ok := strings.Cut("/"+name, "/"+contract.StarterFolder+"/")
	return ok && strings.Contains(listing, "\t"+path.Join(strings.TrimPrefix(pack, "/"), contract.FileName)+"\x00")
}

func (f *Folder) git(ctx context.Context, input string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = f.dir
	command.Stdin = strings.NewReader(input)
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	return string(out), err
}
