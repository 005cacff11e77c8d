package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/tilde"
)

// maxLinks bounds a chain of links. What is left of a loop fails when it is opened.
const maxLinks = 40

// real resolves the links in an absolute path, of which the end need not exist.
func (v *view) real(name string) string {
	for range maxLinks {
		name = v.realParent(name)
		info, err := os.Lstat(name)
		if err != nil {
			break
		}
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			return longName(name)
		}
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
		name = filepath.Join(filepath.Dir(name), target)
		if filepath.IsAbs(target) {
			name = filepath.Clean(target)
		}
	}
	return name
}

// realParent is like real, but leaves a link in the last place.
func (v *view) realParent(name string) string {
	parent := filepath.Dir(name)
	if parent == name {
		return name
	}
	if _, known := v.folders[parent]; !known {
		v.folders[parent] = parent // ends a loop of links
		v.folders[parent] = v.real(parent)
	}
	return filepath.Join(v.folders[parent], filepath.Base(name))
}

// longName spells out a short name such as GIT~1, which Windows keeps beside the real one.
func longName(name string) string {
	if strings.Contains(filepath.Base(name), "~") {
		if long, err := filepath.EvalSymlinks(name); err == nil {
			return long
		}
	}
	return name
}

// An access is what a call means to do with a path.
type access int

const (
	look   access = iota // see that it is there
	read                 // see what it holds
	write                // change it, through a link if it is one
	remove               // change the name itself
)

// Every step into a folder is checked from the root, so a path's cost is the square of its depth.
const maxPathBytes, maxPathDepth = 4096, 128

// resolve finds the place that name stands for, relative to the first root.
func (v *view) resolve(name string, need access) (place, error) {
	return v.resolveIn(v.roots[0], name, need)
}

// resolveIn finds the place that a caller means, who may have typed a name that only looks like the disk's.
func (v *view) resolveIn(base *root, name string, need access) (place, error) {
	given, err := pathOf(base, name)
	if err != nil {
		return place{}, err
	}
	given, lookalikes := v.respell(given)
	p, err := v.admit(base, name, given, need)
	if err == nil && lookalikes != nil {
		err = wicket.Errorf(wicket.Conflict, "%s could mean several names that look alike: %s", name, some(lookalikes)).
			WithHint("spell one exactly")
	}
	return p, err
}

// resolveRecorded finds a path that a manifest or an undo record holds, which is spelled exactly.
func (v *view) resolveRecorded(base *root, name string, need access) (place, error) {
	return v.admit(base, name, filepath.Join(base.Name(), name), need)
}

// pathOf returns the absolute path that a caller's name stands for.
func pathOf(base *root, name string) (string, error) {
	if len(name) > maxPathBytes || strings.ContainsRune(name, 0) {
		return "", wicket.Errorf(wicket.Invalid, "a path has at most %d bytes, and no NUL", maxPathBytes)
	}
	given := absolute(base, name)
	if strings.Count(strings.ReplaceAll(given, `\`, "/"), "/") > maxPathDepth {
		return "", wicket.Errorf(wicket.Invalid, "a path is at most %d folders deep", maxPathDepth)
	}
	if _, err := os.Lstat(given); strings.Contains(name, `\`) && err != nil {
		given = absolute(base, strings.ReplaceAll(name, `\`, "/"))
	}
	return given, nil
}

// admit checks both an absolute path and where its links lead. Its errors call the path by name.
func (v *view) admit(base *root, name, given string, need access) (place, error) {
	resolved := longName(v.realParent(given))
	if need != remove {
		resolved = v.real(given)
	}
	p, inside := v.locate(base, resolved)
	if !inside {
		return p, wicket.Errorf(wicket.Refused, "%s is outside the root, or leads out of it", name).
			WithHint("%s", v.describeRoots())
	}
	reason := v.guard.refuses(p, need)
	if named, inside := v.locate(base, given); reason == "" && inside && named != p {
		reason = v.guard.refuses(named, need)
	}
	if reason != "" {
		return p, wicket.Errorf(wicket.Refused, "%s %s", name, reason)
	}
	return p, nil
}

func absolute(base *root, name string) string {
	if name != "~" { // which may be a file's name
		name = tilde.Expand(name)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(base.Name(), name)
}

// locate finds the root that holds an absolute path.
func (v *view) locate(preferred *root, name string) (place, bool) {
	for _, r := range append([]*root{preferred}, v.roots...) {
		for _, dir := range []string{r.Name(), r.given} {
			if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
				return place{r, filepath.ToSlash(rel)}, true
			}
		}
	}
	return place{}, false
}
