package writer

import (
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

// xsdOf returns the name of a release's schema, or "" for no release.
func xsdOf(release string) string {
	if release == "" {
		return ""
	}
	return "AUTOSAR_" + strings.ReplaceAll(release, ".", "-") + ".xsd"
}

var schemaName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)schemaLocation="[^"]*AUTOSAR_(4-\d-\d|\d{5})\.xsd`)
})

// importedXSD returns the newest schema that some files name, or that of R22-11 if they name none.
func importedXSD(files []*swc.File) string {
	newest := ""
	// Releases up to 4.3.0 are named by their number, and later ones by five digits.
	age := func(release string) string { return strings.Replace(release, "4-", "-", 1) }
	for _, f := range files {
		if found := schemaName().FindStringSubmatch(f.Verbatim); found != nil && age(found[1]) > age(newest) {
			newest = found[1]
		}
	}
	if newest == "" {
		return xsdOf(R2211)
	}
	return xsdOf(newest)
}
