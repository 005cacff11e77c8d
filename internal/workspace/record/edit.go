package record

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket"
)

// Limits on the fields of a record, in bytes.
const (
	MaxName  = 200
	MaxTitle = 1000
	// MaxRemark is for a task's note, an identity, a persona and a preference.
	MaxRemark = 16 << 10
	MaxBody   = 64 << 10
)

const (
	maxTags = 50
	// MaxItems is the most ids or preferences that one parameter can list.
	MaxItems = 100
)

// An Edit is the parameters that change a [Head]. Absent ones change nothing.
type Edit struct {
	Title      *string   `json:"title,omitzero"`
	ProjectKey *string   `json:"projectKey,omitzero" alias:"projectId,project" jsonschema:"the project that it belongs to, which is made if it is new; empty for none"`
	Tags       *[]string `json:"tags,omitzero" alias:"tag" jsonschema:"all of its tags, which are kept in lower case"`
}

// A Guard is the parameter that refuses a stale write.
type Guard struct {
	IfVersion int64 `json:"ifVersion,omitzero" jsonschema:"refuse unless it is still at this version"`
}

// Apply makes the edit.
func (e Edit) Apply(s *Space, h *Head) (err error) {
	if err := SetLine(&h.Title, e.Title, "title", MaxTitle); err != nil {
		return err
	}
	if e.Tags != nil {
		if h.Tags, err = cleanTags(*e.Tags); err != nil {
			return err
		}
	}
	if e.ProjectKey != nil {
		h.Project, err = s.ensureProject(*e.ProjectKey)
	}
	return err
}

// NoteUnchanged tells the caller if an edit did nothing, as happens when it tries to clear a field with null.
func (s *Space) NoteUnchanged(before, after Head) {
	if before.Version == after.Version {
		s.Note(`nothing changed; to clear a field, give "" or []`)
	}
}

// Set sets a field to a parameter, if that was given.
func Set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// UnlessFalse reads a parameter that is true by default.
func UnlessFalse(given *bool) bool { return given == nil || *given }

// CheckSize refuses a text of over limit bytes.
func CheckSize(name, text string, limit int) error {
	if len(text) > limit {
		return wicket.Errorf(wicket.TooLarge, "%s has %d bytes, and the limit is %d", name, len(text), limit)
	}
	return nil
}

// SetText is like [Set] for text of at most limit bytes.
func SetText(field, given *string, name string, limit int) error {
	if given == nil {
		return nil
	}
	if err := CheckSize(name, *given, limit); err != nil {
		return err
	}
	*field = *given
	return nil
}

// SetLine is like [SetText], and drops white space at either end.
func SetLine(field, given *string, name string, limit int) error {
	if given == nil {
		return nil
	}
	return SetText(field, new(strings.TrimSpace(*given)), name, limit)
}

// SetLabel is like [SetLine] for a short text that is kept as [Fold] gives it.
func SetLabel(field, given *string, name string) error {
	if given == nil {
		return nil
	}
	return SetText(field, new(Fold(*given)), name, MaxName)
}

// Fold returns the form in which names are compared.
func Fold(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }

// Required refuses a blank text.
func Required(name, text string) error {
	if strings.TrimSpace(text) == "" {
		return wicket.Errorf(wicket.Invalid, "%s: required, and cannot be blank", name)
	}
	return nil
}

// CheckKey refuses a key that could be taken for an id.
func CheckKey(key string) error {
	if strings.Trim(key, "+-0123456789") == "" || len(key) > MaxName {
		const message = "%.40q cannot be a key: it must have 1 to %d bytes, and not be a number"
		return wicket.Errorf(wicket.Invalid, message, key, MaxName)
	}
	return nil
}

// cleanTags also splits at commas, since models send "a, b" for a list.
func cleanTags(given []string) (tags List[string], err error) {
	for tag := range strings.SplitSeq(strings.Join(given, ","), ",") {
		tag = Fold(tag)
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > maxTags || len(tag) > MaxName {
			return nil, wicket.Errorf(wicket.TooLarge, "tags: the limit is %d tags of %d bytes", maxTags, MaxName)
		}
	}
	return tags, nil
}
