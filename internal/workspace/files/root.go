package files

import (
	"os"
	"path/filepath"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/private"
)

// RootsFor returns the folders that a call works in, with their links resolved.
func (o Options) RootsFor(call *wicket.Call) []string {
	v := newDomain(o).newView(call)
	names, _ := v.rootNames() // the call itself reports a root that it cannot use
	var roots []string
	for _, name := range names {
		roots = append(roots, v.real(name))
	}
	return roots
}

// rootNames returns the config's roots, or else the working directory, or else the workspace's private folder.
func (v *view) rootNames() ([]string, error) {
	switch {
	case len(v.Roots) > 0:
		return v.Roots, nil
	case v.call.Dir == "":
		return nil, wicket.Errorf(wicket.Unavailable, "files has no root on this server").
			WithHint(`its operator can set "files.roots" in the config`)
	case v.mayBeProject(v.real(v.call.Dir)):
		return []string{v.call.Dir}, nil
	}
	v.private = true
	dir := filepath.Join(v.DataDir, private.Folder(v.call.Workspace))
	return []string{dir}, os.MkdirAll(dir, 0o700)
}

// mayBeProject rules out the folders in which clients start servers without anyone meaning to hand them over.
func (v *view) mayBeProject(dir string) bool {
	if dir == filepath.Dir(dir) || isSystemFolder(dir) {
		return false
	}
	if home, err := os.UserHomeDir(); err == nil && within(fold(v.real(home)), fold(dir)) {
		return false
	}
	return !within(fold(dir), fold(v.real(v.DataDir)))
}

// isSystemFolder reports whether an absolute path belongs to the operating system or to an installed program.
// Folders such as /usr/src/app and /var/www hold projects, so most of Unix's count only themselves.
func isSystemFolder(dir string) bool {
	const drive = "{?,/mnt/?}" // as fold spells C:, and as WSL mounts it
	return matchAny([]string{
		"/{etc,home,media,mnt,opt,private,run,users,usr,var,volumes}",
		"/{private/etc,private/var,usr/local,usr/share,var/lib,var/log}",
		"/{applications,bin,boot,dev,lib,lib32,lib64,library,proc,sbin,snap,sys,system}/**",
		"/{usr,usr/local,opt/homebrew}/{bin,lib,lib64,libexec,sbin}/**",
		"/mnt/?",
		drive + "/{windows,program files,program files (x86),programdata}/**",
		drive + "/users",
		drive + "/users/*/appdata/local/{anthropicclaude,programs}/**",
	}, fold(dir))
}
