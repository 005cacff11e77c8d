package rules

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A namespace holds the addresses of short names, by the name in lower case.
type namespace map[string]string

// name checks a short name, given or generated, and enters it in its namespace.
func (c *checker) name(space namespace, at, name string) {
	if !swc.IsIdentifier(name) {
		c.fail("short-name", at, "%q is not a short name", name).
			hint("start with a letter, and use only letters, digits and underscores")
	} else if len(name) > swc.MaxName {
		c.fail("short-name", at, "the ARXML name %s has more than %d characters", name, swc.MaxName).
			hint("shorten it, or the names that it is made of")
	}
	if space == nil {
		return
	}
	lower := strings.ToLower(name)
	if other, taken := space[lower]; !taken {
		space[lower] = at
	} else if other != at { // else the contract reports the repeated key
		c.fail("name-clash", at, "the ARXML name %s is also that of %s, whatever the case",
			name, c.in.Head().Address()+other).
			hint("rename one, or give it a name")
	}
}

// paths checks that elements, implementations and packages each have a path of their own.
func (c *checker) paths() {
	type claim struct{ path, by string }
	claims := make(map[string]claim, 2*len(c.All))
	take := func(at, by string) (fresh bool) {
		lower := strings.ToLower(at)
		other, taken := claims[lower]
		if !taken {
			claims[lower] = claim{at, by}
		} else if by != "" || other != (claim{at, ""}) {
			if other.by == "" {
				other.by = "the package " + other.path
			}
			c.fail("name-clash", "", "the ARXML path %s is also that of %s, whatever the case", at, other.by).
				hint("rename one, or give it another package")
		}
		return !taken
	}
	enter := func(folder, name, by string) {
		c.name(nil, "", name)
		if !strings.HasPrefix(folder, "/") || folder == "/" || path.Clean(folder) != folder {
			c.fail("short-name", "/package", "%q is not a package's path", folder).
				hint("write it as /Name or /Name/Name")
			return
		}
		take(folder+"/"+name, by)
		// Each package around it is checked when it is first met.
		for ; folder != "/"; folder = path.Dir(folder) {
			if fresh := take(folder, ""); !fresh {
				break
			}
			c.name(nil, "/package", path.Base(folder))
		}
	}
	for _, d := range c.All {
		c.in = d
		e := d.Head()
		if !e.Kind.InPackage() {
			continue
		}
		if first := c.Get(e.Kind, e.Name); first != nil && first != c.in {
			c.fail("name-clash", "", "%s has this name too, so a reference could mean either", first.Head().Address()).
				hint("rename one; shortName keeps its name in ARXML")
			continue
		}
		if e.ShortName != "" && !swc.IsIdentifier(e.Name) {
			c.name(nil, "", e.Name)
		}
		enter(e.Folder(), e.Short(), e.Address())
		if component, ok := c.in.(*swc.Component); ok && component.HasImplementation() && swc.IsIdentifier(e.Short()) {
			i := component.Implemented()
			enter(i.Package, i.Name, "the implementation of "+e.Address())
		}
	}
}

func listed[T interface{ Key() string }](c *checker, space namespace, at string, list []T) {
	for _, m := range list {
		c.name(space, at+"/"+swc.Step(m.Key()), m.Key())
	}
}

// names checks the names inside an element.
func (c *checker) names() {
	space := namespace{}
	switch d := c.in.(type) {
	case *swc.DataType:
		c.partNames("", d.Shape)
	case *swc.CompuMethod:
		for _, l := range d.Table {
			at := "/table/" + swc.Step(l.Name)
			if l.Label != "" {
				c.name(nil, at+"/label", l.Label)
			}
			if l.Symbol != "" {
				c.symbol(at+"/symbol", l.Symbol)
			}
		}
	case *swc.ModeGroup:
		listed(c, space, "/modes", d.Modes)
	case *swc.Interface:
		listed(c, space, "/elements", d.Elements)
		listed(c, space, "/operations", d.Operations)
		listed(c, space, "/errors", d.Errors)
		for _, op := range d.Operations {
			listed(c, namespace{}, "/operations/"+op.Name+"/arguments", op.Arguments)
		}
		c.name(nil, "/prototype", d.GroupName())
	case *swc.Component:
		listed(c, space, "/ports", d.Ports)
		listed(c, space, "/instances", d.Instances)
		for _, k := range d.Connectors {
			c.name(space, "/connectors/"+k.Key(), k.Short())
		}
		if d.Implementation != nil {
			c.version("/implementation/version", d.Implementation.Version)
		}
		if d.Symbol != "" {
			c.name(space, "/symbol", d.Symbol)
		}
		if d.HasBehavior() && swc.IsIdentifier(d.Short()) {
			c.name(space, "/behavior", d.BehaviorName())
			c.behaviorNames(d)
		}
	case *swc.ECU:
		listed(c, namespace{}, "/cores", d.Cores)
		listed(c, namespace{}, "/memories", d.Memories)
		listed(c, namespace{}, "/partitions", d.Partitions)
		listed(c, namespace{}, "/tasks", d.Tasks)
	case *swc.System:
		c.version("/version", d.Version)
		c.name(space, "/rootName", d.RootShort())
		c.name(space, "/mappingName", d.MappingShort())
		groups := namespace{}
		seen := map[[2]string]bool{}
		for _, m := range d.Mappings {
			if key := [2]string{m.Short(), m.ECU}; !seen[key] {
				seen[key] = true
				c.name(groups, "/mappings/"+m.Instance, m.Short())
			}
		}
	}
}

func (c *checker) partNames(at string, s swc.Shape) {
	listed(c, namespace{}, at+"/fields", s.Fields)
	for _, f := range s.Fields {
		c.partNames(at+"/fields/"+f.Name, f.Shape)
	}
	if s.Array != nil {
		c.name(nil, at+"/array", s.Array.Short())
		c.partNames(at+"/array", s.Array.Shape)
	}
}

func (c *checker) behaviorNames(d *swc.Component) {
	space := namespace{}
	listed(c, space, "/runnables", d.Runnables)
	listed(c, space, "/variables", d.Variables)
	listed(c, space, "/parameters", d.Parameters)
	listed(c, space, "/exclusiveAreas", d.ExclusiveAreas)
	for _, r := range d.Runnables {
		if !swc.IsIdentifier(r.Name) {
			continue // the names made of it would only repeat the fault
		}
		at := "/runnables/" + r.Name + "/"
		points := namespace{}
		for i := range r.Events {
			c.name(space, at+"events/"+strconv.Itoa(i), r.EventName(i))
		}
		for _, access := range swc.Accesses {
			for _, to := range *access.Of(r) {
				c.name(points, at+access.Field+"/"+to, c.Point(r, access.Field, to).Short())
			}
		}
	}
}

func (c *checker) symbol(at, name string) {
	const keywords = " auto break case char const continue default do double else enum extern " +
		"float for goto if inline int long register " +
		"restrict return short signed sizeof static struct switch typedef union unsigned void volatile while "
	if !swc.IsIdentifier(strings.Replace(name, "_", "x", 1)) || strings.Contains(keywords, " "+name+" ") {
		c.fail("symbol", at, "%q is not a C identifier", name).
			hint("use letters, digits and underscores, no digit first and no keyword")
	}
}

var revision = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+\.\d+\.\d+([._;].*)?)?$`) })

func (c *checker) version(at, text string) {
	if !revision().MatchString(text) {
		c.fail("shape", at, "%q is not a version in ARXML", text).hint("give three numbers, as in 1.0.0")
	}
}
