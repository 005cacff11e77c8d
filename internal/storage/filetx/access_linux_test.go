package filetx

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"
)

const accessACL, defaultACL = "system.posix_acl_access", "system.posix_acl_default"

// aclFor lets the owner and one more user read and write, and the group do nothing.
func aclFor(user uint32) string {
	type entry struct {
		Tag, Rights uint16
		ID          uint32
	}
	const none = 1<<32 - 1
	acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []entry{{0x01, 6, none}, {0x02, 6, user}, {0x04, 0, none}, {0x10, 6, none}, {0x20, 0, none}})
	return string(acl)
}

func setAttributes(t *testing.T, path string, attributes map[string]string) {
	for name, value := range attributes {
		if err := unix.Setxattr(path, name, []byte(value), 0); err != nil {
			t.Skipf("cannot set %s: %v", name, err)
		}
	}
}

func expectAttributes(t *testing.T, path string, attributes map[string]string) {
	t.Helper()
	for name, want := range attributes {
		if got, _ := sized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) }); string(got) != want {
			t.Errorf("%s of %s is %q, want %q", name, path, got, want)
		}
	}
}

func TestAReplacedFileKeepsItsAttributesAndGainsNoACL(t *testing.T) {
	root := tree{"shared": "1", "plain": "1"}.write(t, t.TempDir())
	attributes := map[string]string{accessACL: aclFor(1234), "user.note": "kept"}
	setAttributes(t, filepath.Join(root, "shared"), attributes)
	setAttributes(t, root, map[string]string{defaultACL: aclFor(4321)})
	old, now := File([]byte("1")), File([]byte("2"))
	must(t, commit(t, New(t.TempDir()), Change{root, "shared", old, now}, Change{root, "plain", old, now}))
	expectAttributes(t, filepath.Join(root, "shared"), attributes)
	expectAttributes(t, filepath.Join(root, "plain"), map[string]string{accessACL: ""})
}

func TestWhatIsRemovedComesBackWithItsACL(t *testing.T) {
	root, journal := tree{"dir/file": "1"}.write(t, t.TempDir()), New(t.TempDir())
	ofFolder, ofFile := map[string]string{defaultACL: aclFor(4321)}, map[string]string{accessACL: aclFor(1234), "user.note": "kept"}
	setAttributes(t, filepath.Join(root, "dir"), ofFolder)
	setAttributes(t, filepath.Join(root, "dir/file"), ofFile)
	tx, err := journal.Begin(t.Context())
	must(t, err)
	var stored []byte
	removals := []Change{{root, "dir", &Content{Mode: fs.ModeDir | 0o750}, nil}, {root, "dir/file", &Content{Data: []byte("1"), Mode: 0o660}, nil}}
	must(t, tx.Stage(t.Context(), removals, func(steps []Step) (err error) { stored, err = json.Marshal(steps); return err }))
	must(t, tx.Commit())
	tx.Close()

	var steps []Step
	var back []Change
	must(t, json.Unmarshal(stored, &steps))
	for _, step := range steps {
		change, _ := step.Revert(nil)
		back = append(back, change)
	}
	must(t, commit(t, journal, back...))
	expectAttributes(t, filepath.Join(root, "dir"), ofFolder)
	expectAttributes(t, filepath.Join(root, "dir/file"), ofFile)
	if info, err := os.Stat(filepath.Join(root, "dir")); err != nil || info.Mode().Perm() != 0o750 {
		t.Errorf("the folder is %v, %v", info, err)
	}
}
