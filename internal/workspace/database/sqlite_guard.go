package database

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/database/oldfts"
)

// A sqliteGuard is the authorizer, which the engine asks about each thing that
// a statement would do.
type sqliteGuard struct {
	write    bool
	begun    bool  // the script's transaction is open
	trusted  bool  // the statement is Wicket's own
	setsKeys bool  // the statement switches foreign keys
	refusal  error // why the statement was denied
}

func (g *sqliteGuard) authorize(
	action sqlite3.AuthorizerActionCode, first, second, _, _ string,
) sqlite3.AuthorizerReturnCode {
	var refusal error
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		refusal = wicket.Errorf(wicket.Refused, "SQL cannot open other files").
			WithHint(`the user can add one under "databases" in the config`)
	case sqlite3.AUTH_PRAGMA:
		if !g.allowsPragma(strings.ToLower(first), strings.ToLower(second)) {
			refusal = wicket.Errorf(wicket.Refused, "PRAGMA %s is not allowed here", first).
				WithHint("those that describe the schema are, and foreign_keys at the very start of a script")
		}
	case sqlite3.AUTH_TRANSACTION:
		switch {
		case g.trusted:
		case !g.write:
			refusal = errNotARead()
		case first == "ROLLBACK":
			refusal = errOwnTransaction()
		default:
			return sqlite3.AUTH_IGNORE // a script's BEGIN and COMMIT ask for what it has anyway
		}
	default:
		if !g.write {
			refusal = errNotARead()
		} else if action == sqlite3.AUTH_DROP_VTABLE && oldfts.Covers(second) {
			refusal = wicket.Errorf(wicket.Refused, "%s cannot be dropped without the %s module", first, second)
		}
	}
	if refusal != nil {
		g.refusal = refusal
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

func (g *sqliteGuard) allowsPragma(name, value string) bool {
	switch name {
	case "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list",
		"foreign_key_check", "integrity_check", "quick_check":
		return true
	case "page_count", "page_size", "freelist_count", "data_version", "schema_version", "encoding", "function_list",
		"collation_list", "compile_options":
		return value == ""
	case "user_version", "application_id", "defer_foreign_keys":
		return value == "" || g.write
	case "foreign_keys":
		// Inside a transaction the engine would ignore it in silence, and
		// then cascade deletes that the script meant to prevent.
		g.setsKeys = value != ""
		return value == "" || (g.write && (!g.begun || slices.Contains([]string{"1", "on", "true", "yes"}, value)))
	}
	return false
}
