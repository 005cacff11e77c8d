package db

import (
	"context"
	"hash/fnv"
	"strconv"
	"strings"
)

// Matches returns the rowids of the newest search entries that hold at least
// one token from every group. It uses FTS5 on SQLite and a GIN index on
// PostgreSQL. Of ASCII, a token holds only letters, digits, # and ^; with a final
// * it stands for all that start so.
func (s *Store) Matches(ctx context.Context, groups [][]string, limit int) ([]int64, error) {
	query, expression := s.dialect.match(groups)
	// One joined value comes back several times faster than a row for each match.
	var joined string
	if err := s.Query(ctx, query, expression, limit).Scan(&joined); err != nil || joined == "" {
		return nil, err
	}
	rowids := make([]int64, 0, strings.Count(joined, ",")+1)
	for text := range strings.SplitSeq(joined, ",") {
		rowid, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, err
		}
		rowids = append(rowids, rowid)
	}
	return rowids, nil
}

// SearchPrefix returns what stands before each token of one workspace's entries of one kind.
func SearchPrefix(workspace, kind string) string { return Token(workspace, kind)[7:] }

// Token returns twelve letters and digits that stand for two texts. It is part of the stored format.
func Token(a, b string) string {
	hash := fnv.New64a()
	hash.Write([]byte(a + "\x00" + b))
	return strconv.FormatUint(hash.Sum64()|1<<63, 36)[1:]
}

// A matchSyntax is how a dialect spells a full-text expression.
type matchSyntax struct{ quote, prefix, or, and string }

func (m matchSyntax) write(groups [][]string) string {
	all := make([]string, len(groups))
	for i, group := range groups {
		quoted := make([]string, len(group))
		for j, token := range group {
			token, open := strings.CutSuffix(token, "*")
			quoted[j] = m.quote + token + m.quote
			if open {
				quoted[j] += m.prefix
			}
		}
		all[i] = "(" + strings.Join(quoted, m.or) + ")"
	}
	return strings.Join(all, m.and)
}
