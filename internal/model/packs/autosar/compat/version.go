package compat

import (
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A Version is a component in its model. For [New], the component may be nil.
type Version struct {
	Model     *swc.Model
	Component *swc.Component
}

// A Change is a difference between two versions that may hurt their users.
type Change struct {
	Reason
	// Users are the connectors and mappings of the old model that it bears on.
	Users []string
}

// Versions returns what breaks if next takes the place of old, and notes on
// what users should know besides.
func Versions(old, next Version) (changes []Change, notes []string) {
	users := usersOf(old)
	add := func(member string, reasons ...Reason) {
		for _, reason := range reasons {
			changes = append(changes, Change{reason.in(member), users[member]})
		}
	}
	serves, needs := New(next, old), New(old, next)
	for _, was := range old.Component.Ports {
		now := swc.Lookup(next.Model, next.Component.Ports, was.Name)
		label := "port " + was.Name
		before, after := old.Model.InterfaceOf(was), next.Model.InterfaceOf(now)
		switch {
		case now == nil:
			add(label, differs("it is gone"))
		case was.Provides != "" && now.Provides == "" || was.Requires != "" && now.Requires == "":
			add(label, differs("it has changed direction"))
		case before != nil && after != nil:
			if was.Provides != "" {
				add(label, serves.Interfaces(after, before)...)
			}
			if was.Requires != "" {
				add(label, needs.Interfaces(before, after)...)
			}
		}
	}
	for _, was := range old.Component.Runnables {
		if label := "runnable " + was.Name; swc.Find(next.Component.Runnables, was.Name) == nil && users[label] != nil {
			add(label, differs("it is gone, and a task runs it"))
		}
	}
	for _, now := range next.Component.Ports {
		if now.Requires != "" && swc.Lookup(old.Model, old.Component.Ports, now.Name) == nil {
			notes = append(notes, fmt.Sprintf("port %s is new, and gets no data until it is connected", now.Name))
		}
	}
	return changes, notes
}

// usersOf returns addresses by "port NAME" and "runnable NAME".
func usersOf(v Version) map[string][]string {
	users := map[string][]string{}
	for _, c := range swc.Each[*swc.Component](v.Model) {
		end := v.Model.Ends(c)
		for _, k := range c.Connectors {
			for _, e := range []swc.End{end(k.From), end(k.To)} {
				if e.Owner == v.Component && e.Instance != "" {
					users["port "+e.Name] = append(users["port "+e.Name], c.Address()+"/connectors/"+k.Key())
				}
			}
		}
	}
	for _, s := range swc.Each[*swc.System](v.Model) {
		placed, _ := v.Model.Flatten(s) // validation reports a system that cannot be flattened
		for _, p := range placed {
			for runnable := range p.Mapping().Tasks {
				if p.Type == v.Component {
					users["runnable "+runnable] = append(users["runnable "+runnable], s.Address()+"/mappings/"+p.Path)
				}
			}
		}
	}
	return users
}
