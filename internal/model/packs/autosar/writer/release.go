package writer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// The releases of the schema that can be named.
const (
	R2211 = "00051"
	R430  = "4.3.0"
	R422  = "4.2.2"
)

func xsdOf(release string) string { return "AUTOSAR_" + strings.ReplaceAll(release, ".", "-") + ".xsd" }

var schemaName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)AUTOSAR_(4-\d-\d|\d{5})\w*\.xsd`)
})

// releaseIn returns the release of the first schema that a text names, or "".
func releaseIn(text string) string {
	if found := schemaName().FindStringSubmatch(text); found != nil {
		return strings.ReplaceAll(found[1], "-", ".")
	}
	return ""
}

// older compares two releases. Those up to 4.3.0 are named by their number, and later ones by five digits.
func older(a, b string) bool {
	return strings.Replace(a, "4.", ".", 1) < strings.Replace(b, "4.", ".", 1)
}

// newest returns the latest release that some files name, or R22-11 if they name none.
func newest(files []*swc.File) string {
	latest := ""
	for _, f := range files {
		if release := releaseIn(f.Verbatim); older(latest, release) {
			latest = release
		}
	}
	return cmp.Or(latest, R2211)
}

// since gives the first release of what the writer can write and 4.0.3 lacks, by its parent's tag and its own.
var since = map[[2]string]string{
	{"EVENTS", "INIT-EVENT"}:                            "4.1.1",
	{"PORTS", "PR-PORT-PROTOTYPE"}:                      "4.1.1",
	{"CONNECTORS", "PASS-THROUGH-SW-CONNECTOR"}:         "4.1.1",
	{"MODE-SWITCH-RECEIVER-COM-SPEC", "MODE-GROUP-REF"}: "4.1.2",
}

// tooNew returns the tag of something in a document that its release lacks, or "".
func tooNew(root *node) (tag string) {
	release := releaseIn(root.Attr("xsi:schemaLocation"))
	if release == "" || !older(release, R422) {
		return ""
	}
	root.Walk(func(n *node) {
		for _, child := range n.Children {
			if older(release, since[[2]string{n.Tag, child.Tag}]) {
				tag = child.Tag
			}
		}
	})
	return tag
}
