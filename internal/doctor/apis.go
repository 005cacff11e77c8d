package doctor

import (
	"fmt"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/upstream"
)

// examineAPI reports on a check of an API's file, and lists the faults of what is known of it.
func examineAPI(checked upstream.Status, known openapi.Status) []Finding {
	if checked.Err != nil {
		return []Finding{{Fail, checked.Name, checked.Err.Error(), ""}}
	}
	message := fmt.Sprintf("%s at %s", clip.Count(checked.Tools, "operation"), known.Address)
	findings := []Finding{{OK, checked.Name, message, ""}}
	if checked.Tools == 0 {
		findings[0].Level = Warn
	}
	for _, fault := range known.Faults {
		findings = append(findings, Finding{Warn, checked.Name, fault, ""})
	}
	return findings
}
