//go:build !linux

package folder

import "io/fs"

// Other systems tell of an edit some time after it, when a call may have read
// the old text. Each call scans the folder there.
type notices struct{}

func openNotices() *notices { return nil }

func (*notices) close() {}

func (*notices) add(string) bool { return false }

func (*notices) drain() bool { return true }

func canChangeUnnoticed(_, _ fs.FileInfo) bool { return true }
