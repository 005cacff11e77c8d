package wicket

import (
	"errors"
	"fmt"
	"strings"
)

// Check returns why the domain cannot be served, naming each operation at fault. Package server calls it.
func (d *Domain) Check() error {
	switch {
	case d == nil:
		return errors.New("a domain is nil")
	case d.Name == "" || strings.Contains(d.Name, "/"):
		return fmt.Errorf("the domain name %q is empty or holds a slash", d.Name)
	}
	var faults []error
	seen := map[string]bool{}
	for i, op := range d.Operations {
		if op == nil || op.Name == "" {
			faults = append(faults, fmt.Errorf("%s: operation %d is nil or has no name", d.Name, i+1))
			continue
		}
		err := op.check()
		if seen[op.Name] {
			err = errors.New("two operations have this name")
		}
		seen[op.Name] = true
		if err != nil {
			faults = append(faults, fmt.Errorf("%s/%s: %w", d.Name, op.Name, err))
		}
	}
	return errors.Join(faults...)
}

func (o *Operation) check() error {
	switch {
	case o.Effect < Read || o.Effect > Destructive:
		return fmt.Errorf("the effect %d is not Read, Write or Destructive", o.Effect)
	case o.Schema == nil || o.Bind == nil:
		return errors.New("it has no Schema or no Bind; make it with wicket.Op")
	case o.checkTypes != nil:
		return o.checkTypes()
	}
	return nil
}
