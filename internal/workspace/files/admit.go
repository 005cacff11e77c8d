package files

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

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
	v, err := newDomain(o).open(call)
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

// AdmitZip refuses the round trip's ZIP with a title to a call that could not get each of its files.
func (o Options) AdmitZip(ctx context.Context, call *wicket.Call, title string) error {
	// The cause would name files and folders that the call may not know of.
	refusal := wicket.Errorf(wicket.Refused, "that artifact is a round trip's ZIP of files that cannot be read here").
		WithHint("files/roundtrip_start packs those that can")
	if o.HeldBack(ctx, "files/get") {
		return refusal
	}
	v, err := newDomain(o).open(call)
	if err != nil {
		return refusal
	}
	defer v.close()
	m, err := v.loadManifest(ctx, strings.TrimSuffix(title, zipExtension))
	if failure, ok := errors.AsType[*wicket.Error](err); ok && failure.Code != wicket.Unavailable {
		return refusal
	}
	if err != nil {
		return err
	}
	for _, e := range m.entries {
		if v.guard.refuses(place{m.root, e.Path}, read) != "" {
			return refusal
		}
	}
	return nil
}
