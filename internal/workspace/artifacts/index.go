package artifacts

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

// searchedText returns the text that search covers. The start of most other content shows that it has none.
func (a *Store) searchedText(s *record.Space, artifact *Artifact) (text string, err error) {
	for _, length := range []int64{partSize, maxIndexed} {
		data, err := a.read(s, artifact, 0, length)
		more := *artifact.Size > length
		text, _ = asText(data, more)
		if err != nil || text == "" || !more {
			return text, err
		}
	}
	return text, nil
}

// saved indexes an artifact's description as its part 0, and its text after that.
func (a *Store) saved(s *record.Space, before, after *Artifact) error {
	if after == nil || after.Deleted != 0 {
		if err := a.corpus.Replace(s.Ctx, s.Tx, s.Workspace, before.ID); err != nil || after != nil {
			return err
		}
		return a.blobs.Delete(s.Ctx, s.Tx, s.Workspace, before.Hash)
	}
	facets := after.Facets("media_type", after.MediaType)
	described := strings.Join(slices.Concat(after.OtherTitles, after.Tags), " ") + " " + after.Description
	entries := []fulltext.Entry{{Title: after.Title, Body: described, Facets: facets}}
	text, err := a.searchedText(s, after)
	if err != nil {
		return err
	}
	if text != "" && *after.Size > maxIndexed {
		s.Note("search covers its first %d MiB", maxIndexed>>20)
	}
	if text == "" && *after.Size > 0 && strings.HasPrefix(after.MediaType, "text/") {
		s.Note("it is not UTF-8 text, so search covers only how it is described")
	}
	for at := 0; at < len(text); at += partSize {
		part := text[at:min(len(text), at+partSize+overlap)]
		entries = append(entries, fulltext.Entry{Body: part, Context: after.Title, Facets: facets})
	}
	return a.corpus.Replace(s.Ctx, s.Tx, s.Workspace, after.ID, entries...)
}
