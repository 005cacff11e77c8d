package tools

import (
	"path"
	"slices"
	"strings"
)

// spellOut follows each value or abbreviation in a query with the words that a
// tool's description has for it. No description holds "~/notes/plan.md", and many hold "file".
func spellOut(query string) string {
	var out []string
	for word := range strings.FieldsSeq(query) {
		out = append(out, word)
		if general := generalWords(strings.Trim(strings.TrimRight(word, ".?!"), "\"'`(),:;")); general != "" {
			out = append(out, general)
		}
	}
	return strings.Join(out, " ")
}

// generalWords returns what a word is an instance of or short for, or "".
func generalWords(word string) string {
	lower := strings.ToLower(word)
	user, host, _ := strings.Cut(lower, "@")
	switch {
	case lower == "pr" || lower == "prs":
		return "pull request"
	case word == "MR" || word == "MRs":
		return "merge request"
	case strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://"):
		return "url"
	case isPath(lower):
		return "file"
	case user != "" && strings.Trim(path.Ext(host), ".0123456789") != "": // not a version, as in react@18.2
		return "email"
	}
	return ""
}

// isPath reports whether a word starts as a path does, or ends as the name of a common kind of file.
func isPath(word string) bool {
	rest := strings.TrimLeft(word, "~.")
	if len(rest) > 1 && rest[0] == '/' || strings.Contains(word, `:\`) {
		return true
	}
	return slices.Contains([]string{
		".txt", ".md", ".pdf", ".docx", ".xlsx", ".pptx", ".csv", ".json", ".yaml", ".yml", ".html", ".png", ".jpg",
	}, path.Ext(word))
}

// stressOpening repeats the first words of a long query. They usually say what is to be
// done, and a model would give most of its vector to the names and values that follow.
func stressOpening(query string) string {
	const opening, long = 5, 8
	fields := strings.Fields(query)
	if len(fields) < long {
		return query
	}
	return strings.Join(fields[:opening], " ") + ": " + query
}
