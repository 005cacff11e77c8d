package secret

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	// shortest is the length under which a credential would be found in too many innocent texts.
	shortest = 6
	// credentialWords are parts of the names of credentials.
	credentialWords = "key token secret pass pwd auth credential cookie signature bearer jwt"
	// settingWords are whole words in the names of variables and headers that hold no credential.
	settingWords = "accept account agent branch bucket command database db dir directory directories domain email " +
		"endpoint env file folder format home host hostname lang language level locale mode model name namespace " +
		"options opts org origin owner path paths port profile project region repo root schema team tenant " +
		"timezone tools toolsets type tz uri url user username version workspace zone"
)

var (
	// userInfo matches user:password@ in an address, which need not be a valid URL.
	userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|://)[^\s:/@]*:([^\s/]\S*)@`) })
	// pair matches name=value in a query, a connection string, a cookie or a command line.
	pair = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w.-]+) ?= ?(?:'([^']*)'|"([^"]*)"|\{([^}]*)\}|([^;=]*)(?:;|$)|([^;&\s]*))`)
	})
)

// InSetting returns the credentials in a variable or a header of a server's entry. Those are where credentials
// belong, so the value counts as one unless its name or its form says otherwise.
func InSetting(name, value string) []string {
	value = strings.TrimSpace(value)
	if isObject(value) {
		var found []string
		for name, member := range rawjson.Members(jsontext.Value(value)) {
			if member.Kind() == '"' {
				member = jsontext.Value(rawjson.Text(member))
			}
			found = append(found, InSetting(string(name), string(member))...)
		}
		return found
	}
	found := In(name, value)
	isSettingWord := func(word string) bool { return slices.Contains(strings.Fields(settingWords), word) }
	plain := slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), isSign), isSettingWord) ||
		strings.Contains(value, "://") || strings.IndexAny(value, "/.~-") == 0 || filepath.IsAbs(value) ||
		!strings.ContainsFunc(value, unicode.IsLetter) || isToolNames(value)
	if found == nil && !plain && len(value) >= 8 && distinctive(value) {
		return []string{value}
	}
	return found
}

// Declared returns what to mask of values that the user has said are secrets, whatever they look like.
func Declared(values []string) (found []string) {
	for _, value := range values {
		found = append(found, In("secret", value)...)
		if value = strings.TrimSpace(value); len(value) >= shortest {
			found = append(found, value)
		}
	}
	return found
}

// In returns the credentials in a value that may well hold none, such as an argument. The name may be empty.
func In(name, value string) []string {
	value = strings.TrimSpace(value)
	if isObject(value) {
		return InSetting(name, value)
	}
	found := inParts(value)
	if decoded, err := url.QueryUnescape(value); err == nil && strings.Contains(strings.ToUpper(value), "%3A%2F%2F") {
		found = append(found, inParts(decoded)...)
	}
	if strings.Contains(value, "://") {
		return found
	}
	scheme, rest, _ := strings.Cut(value, " ")
	if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && rest != "" {
		name, value = "token", rest
		if login, err := base64.StdEncoding.DecodeString(rest); err == nil && strings.EqualFold(scheme, "basic") {
			found = append(found, inParts(string(login)+"@")...)
		}
	}
	if !random(value) && (!Named(name) || !distinctive(value)) {
		return found
	}
	if distinctive(rest) && !strings.Contains(rest, " ") { // it follows another scheme
		found = append(found, rest)
	}
	// It may be several cookies, or a key of many lines.
	for _, part := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \n;,=", r) }) {
		if random(part) {
			found = append(found, part)
		}
	}
	return append(found, value)
}

func isToolNames(value string) bool {
	return strings.Contains(value, "_") && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_, ") == ""
}

func isObject(value string) bool {
	return jsontext.Value(value).Kind() == '{' && jsontext.Value(value).IsValid()
}

// inParts returns the credentials inside an address or a connection string.
func inParts(value string) (found []string) {
	add := func(part, inContext string) {
		if !distinctive(part) {
			part = inContext
		}
		found = append(found, part)
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part && distinctive(decoded) {
			found = append(found, decoded)
		}
	}
	address, _, _ := strings.Cut(value, "?")
	if strings.Contains(value, "@") {
		match := userInfo().FindStringSubmatch(address)
		if match == nil { // the password itself may hold a question mark
			match = userInfo().FindStringSubmatch(value)
		}
		if match != nil {
			add(match[1], ":"+match[1]+"@")
		}
	}
	if strings.Contains(value, "://") { // a key may stand for the user, or be a part of the path
		for _, part := range strings.FieldsFunc(address, func(r rune) bool { return strings.ContainsRune("/:@;", r) }) {
			if random(part) && !strings.ContainsAny(part, ".=") {
				add(part, "")
			}
		}
	}
	if strings.Contains(value, "=") {
		for _, match := range pair().FindAllStringSubmatch(value, -1) {
			part := strings.Join(match[2:], "")
			if part != "" && (Named(match[1]) || random(part)) {
				add(part, strings.TrimSuffix(match[0], ";"))
			}
		}
	}
	return found
}

// Named reports whether a name is one that credentials have.
func Named(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "authoriz", "auth")
	for _, lookalike := range []string{"author", "_tokens", "keyboard"} {
		name = strings.ReplaceAll(name, lookalike, "")
	}
	for word := range strings.FieldsSeq(credentialWords) {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// random reports whether a value looks generated: one long word in which letters and digits often take turns.
func random(value string) bool {
	turns := 0
	for i := 1; i < len(value); i++ {
		a, b := rune(value[i-1]), rune(value[i])
		if !isSign(a) && !isSign(b) && unicode.IsDigit(a) != unicode.IsDigit(b) {
			turns++
		}
	}
	return len(value) >= 16 && turns >= 4 && !strings.ContainsAny(value, " :@") && !filepath.IsAbs(value)
}

// distinctive reports whether a value would not turn up by chance, as a short
// word such as "postgres" or a file's path would.
func distinctive(value string) bool {
	word := !strings.ContainsFunc(value, func(r rune) bool { return r < 'a' || r > 'z' })
	if len(value) < shortest || word && len(value) < 12 {
		return false
	}
	if !filepath.IsAbs(value) {
		return true
	}
	_, err := os.Stat(value)
	return err != nil
}
