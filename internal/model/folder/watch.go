package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"wicket.example/wicket/internal/model/contract"
)

const (
	// watchFrom is the number of files from which a watch is worth its cost.
	watchFrom = 200
	// maxUnscanned bounds how long an edit can stay unseen that the system does not
	// report, such as one through a hard link that was made after the last scan.
	maxUnscanned = time.Minute
)

// A watch knows whether a folder can have changed since it was last scanned.
// The system queues its notice of an edit before that edit returns, so no
// edit that is over can be missed. The zero watch always asks for a scan.
type watch struct {
	notices *notices // nil where the system gives none
	tried   bool
	scanned time.Time // when the last scan began, if that ended well
	root    fs.FileInfo
	// polled are the files of which there may be no notice. A missing one is nil.
	polled map[string]fs.FileInfo
}

// begin readies the watch for a scan. One command in a terminal scans once, so
// it starts only when the folder is known to have so many files.
func (w *watch) begin(dir string, files int) {
	if files >= watchFrom && !w.tried {
		w.notices = openNotices()
		w.tried = true
	}
	w.scanned = time.Time{}
	if w.notices != nil {
		w.notices.drain()
		ignoreFile := filepath.Join(dir, contract.IgnoreFile)
		w.root = statOrNil(dir)
		w.polled = map[string]fs.FileInfo{ignoreFile: statOrNil(ignoreFile)}
	}
}

// enter must come before the folders are listed.
func (w *watch) enter(dir string, below []string) {
	for _, folder := range below {
		if w.notices != nil && !w.notices.add(filepath.Join(dir, folder)) {
			w.notices.close()
			w.notices = nil
		}
	}
}

// end notes a scan that has found all of the model's files.
func (w *watch) end(dir string, entries []entry, began time.Time) {
	if w.notices == nil || w.root == nil {
		return
	}
	for _, e := range entries {
		if e.err != nil {
			return
		}
		if e.info.Mode().IsRegular() && canChangeUnnoticed(e.info, w.root) {
			w.polled[filepath.Join(dir, e.path)] = e.info
		}
	}
	for _, info := range w.polled {
		if info != nil && !isOlderThanATick(info, began) {
			return
		}
	}
	w.scanned = began
}

// isQuiet reports whether the model's files are surely as the last scan found them.
func (w *watch) isQuiet(dir string) bool {
	if w.notices == nil || time.Since(w.scanned) > maxUnscanned || w.notices.drain() {
		return false
	}
	if root := statOrNil(dir); root == nil || !os.SameFile(root, w.root) {
		return false
	}
	for path, was := range w.polled {
		if now := statOrNil(path); (was != nil || now != nil) && differs(was, now) {
			return false
		}
	}
	return true
}

func statOrNil(path string) fs.FileInfo {
	info, _ := os.Stat(path)
	return info
}
