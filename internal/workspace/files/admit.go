package files

import (
	"os"
	"slices"

	"wicket.example/wicket"
)

// Admit returns the refusal that get's guard has for the first of some absolute paths, if it has one.
// It is for another domain that opens the files itself, and whose own folder counts as one more root.
func (o Options) Admit(call *wicket.Call, folder string, paths []string) error {
	o.Roots = slices.DeleteFunc(append(o.RootsFor(call), folder), func(root string) bool {
		_, err := os.Stat(root)
		return err != nil
	})
	if len(o.Roots) == 0 {
		return nil // there is nothing to read
	}
	v, err := (&domain{Options: o}).open(call)
	if err != nil {
		return err
	}
	defer v.close()
	for _, path := range paths {
		if _, err := v.admit(v.roots[0], path, path, read); err != nil {
			return err
		}
	}
	return nil
}
