package files

import (
	"os"
	"path/filepath"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/ignore"
	"wicket.example/wicket/internal/storage/textfile"
)

// rulesAbove collects the rules that the folders above p have for it: up to the
// top of its repository, which may lie above the root, or else up to the root.
func rulesAbove(p place) (rules ignore.Rules, err error) {
	start := p.absolute()
	top := p.root.Name()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			if rules, err = withIgnoreFile(rules, dir, ".git/info/exclude"); err != nil {
				return nil, err
			}
			top = dir
			break
		}
	}
	var dirs []string
	for dir := start; len(dir) > len(top); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	for _, dir := range slices.Backward(dirs) {
		// Whoever names an ignored folder, or makes it the root, wants to see inside.
		if rules.Match(filepath.ToSlash(dir), true) {
			return nil, nil
		}
		if rules, err = withIgnoreFile(rules, dir, ".gitignore"); err != nil {
			return nil, err
		}
	}
	if rules.Match(filepath.ToSlash(start), true) {
		return nil, nil
	}
	return rules, nil
}

const maxIgnoreBytes = 1 << 20

// withIgnoreFile adds the rules of a file, unless it is a link, as git has it. Rules
// that cannot be read are an error, or a round trip would take what they keep out.
func withIgnoreFile(rules ignore.Rules, dir, name string) (ignore.Rules, error) {
	const hint = "set ignored to go on without any ignore file"
	name = filepath.Join(dir, name)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return rules, nil //nolint:nilerr // there is none
	}
	if info.Size() > maxIgnoreBytes {
		return nil, wicket.Errorf(wicket.TooLarge, "%s is larger than %d MiB", name, maxIgnoreBytes>>20).WithHint(hint)
	}
	text, err := os.ReadFile(name)
	if err != nil && !filetx.Missing(err) {
		return nil, wicket.Errorf(wicket.Refused, "%v", err).WithHint(hint)
	}
	return rules.WithGitignore(filepath.ToSlash(dir), textfile.Decode(text)), nil
}
