package results

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/results/jq"
	"wicket.example/wicket/internal/step/results/preview"
	"wicket.example/wicket/internal/step/returns/shape"
	"wicket.example/wicket/internal/storage/share"
)

const (
	// frameCost is about what a preview's id and note cost, in tokens.
	frameCost = 80
	// frameBytes is the size below which nothing can be gained.
	frameBytes = 300
	// minimalText is how much of a text is shown at minimal, in tokens.
	minimalText = 200
)

const (
	shortenedNote = "Shortened. results/get {id, select?, query?, cursor?} reads the rest."
	tableNote     = `Every value is here; in a table, "same" holds for each row. ` +
		`results/get {id, select?} reads the original.`
)

// Compile checks a "select", before its tool runs. An empty one gives nil.
func Compile(filter string) (*jq.Filter, error) {
	if strings.TrimSpace(filter) == "" {
		return nil, nil
	}
	compiled, err := jq.Compile(filter)
	if err != nil {
		return nil, wicket.Errorf(wicket.Invalid, "select: %v", err).
			WithHint("write a jq filter, such as .items | map({id, name})")
	}
	return compiled, nil
}

// Shape returns as much of a valid MCP tool result as the call asks for, and
// saves the whole if that is less. It never fails: a result that cannot be
// filtered or saved is passed on with a note. The filter may be nil.
func (s *Store) Shape(ctx context.Context, call *wicket.Call, raw jsontext.Value, filter *jq.Filter) jsontext.Value {
	if filter == nil {
		return s.shorten(ctx, call, raw, call.Detail)
	}
	r := parse(raw)
	if r.failed {
		return raw
	}
	b := r.selectable()
	selected, _, err := s.apply(ctx, call, filter, b.json)
	if err != nil {
		note := fmt.Sprintf("The tool ran, but select failed, so this result is unfiltered: %v", err)
		return withNote(s.shorten(ctx, call, raw, call.Detail), note)
	}
	id, err := s.Keep(ctx, call, raw)
	if err != nil {
		return withNote(raw, fmt.Sprintf("This result is unfiltered, as it could not be saved: %v", err))
	}
	noteWhole(ctx, r)
	// The filter has chosen the fields, so minimal has nothing to add.
	shaped := s.shorten(ctx, call, r.with(selected, b.beside), max(call.Detail, wicket.Standard))
	return withNote(shaped, fmt.Sprintf(`Unfiltered: results/get {"id":%q}`, id))
}

// apply returns a filter's one output, or else a list of its outputs, and a
// filter that has just that value as its output.
func (s *Store) apply(
	ctx context.Context, call *wicket.Call, filter *jq.Filter, input jsontext.Value,
) (jsontext.Value, string, error) {
	lines, err := filter.RunIn(ctx, s.workers, share.Owner{Workspace: call.Workspace, Caller: call.Caller}, input)
	if err != nil {
		return nil, "", fmt.Errorf("%w; it was given %s", err, shape.Describe(input))
	}
	list := bytes.TrimSuffix(lines, []byte("\n"))
	if len(list) > 0 && !bytes.Contains(list, []byte("\n")) {
		return list, filter.String(), nil
	}
	list = bytes.ReplaceAll(list, []byte("\n"), []byte(","))
	return slices.Concat([]byte("["), list, []byte("]")), "[" + filter.String() + "]", nil
}

// A shortened result is what the caller gets in place of the whole.
type shortened struct {
	ID    string         `json:"id"`
	Note  string         `json:"note"`
	Bytes int            `json:"bytes"`
	Data  jsontext.Value `json:"data,omitzero"`
	Lines int            `json:"lines,omitzero"`
	Head  string         `json:"head,omitzero"`
	Next  string         `json:"next,omitzero"`
	Tail  string         `json:"tail,omitzero"`
}

func (s *Store) shorten(
	ctx context.Context, call *wicket.Call, raw jsontext.Value, detail wicket.Detail,
) jsontext.Value {
	minimal := detail == wicket.Minimal
	budget := s.config.Load().maxTokens()
	if detail == wicket.Full || len(raw) <= frameBytes || !minimal && len(raw) <= budget {
		return raw
	}
	r := parse(raw)
	fits := r.fits(budget)
	if r.failed || fits && !minimal {
		return raw
	}
	b := r.body()
	short := b.preview(budget-frameCost, minimal)
	short.ID = newID()
	if part := r.partBeyond(b); part != "" {
		short.Note = fmt.Sprintf("%s Its %s part differs and is not shown: add part:%[2]q.", shortenedNote, part)
	}
	text, err := json.Marshal(short, rawjson.Lenient())
	if err != nil || fits && len(text) >= short.Bytes {
		return raw
	}
	if err := s.save(ctx, call, short.ID, raw); err != nil {
		return withNote(raw, fmt.Sprintf("This result is not shortened, as it could not be saved: %v", err))
	}
	noteWhole(ctx, r)
	return r.with(text, b.beside)
}

func (b body) preview(budget int, minimal bool) shortened {
	short := shortened{
		Note:  shortenedNote,
		Bytes: len(b.json) + len(b.text),
	}
	switch {
	case b.json == nil:
		if minimal {
			budget = min(budget, minimalText)
		}
		head := preview.Head(b.text, budget*7/8)
		short.Lines = bytes.Count(bytes.TrimSuffix(b.text, []byte("\n")), []byte("\n")) + 1
		short.Head = string(head)
		short.Next = fmt.Sprint(len(head))
		short.Tail = string(preview.Tail(b.text[len(head):], budget/8))
	case minimal:
		short.Data = preview.Identities(b.json, budget)
	default:
		var whole bool
		short.Data, whole = preview.JSON(b.json, budget)
		if whole {
			short.Note = tableNote
		}
	}
	return short
}

// textOf returns the text of a JSON string.
func textOf(quoted jsontext.Value) []byte { return []byte(rawjson.Text(quoted)) }
