package tools

import (
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/search/words"
)

// thesaurus is the everyday vocabulary of software, and of no one product: a
// server's own words belong in its tools' keywords. The words before a colon
// stand for each other. Those after it stand for them too, but not the reverse.
const thesaurus = `
create add new: make insert register generate
delete remove: erase drop destroy purge wipe discard trash rid clear forget
update edit modify change: alter amend revise adjust patch rename fix correct set
get fetch retrieve read: show view display see obtain load pull check
list: show enumerate browse
search find query lookup: look locate seek grep discover
run execute: invoke launch trigger evaluate
start begin launch
stop cancel abort terminate: halt kill end quit
close: shut dismiss
send post: publish share tell
reply respond answer
save store write: persist keep remember
copy duplicate clone
move: relocate transfer
merge combine
convert transform
compare diff difference
undo revert restore rollback: recover
count: many
summary summarize overview: recap digest
statistics stats metrics analytics
info information details metadata
status state health
validate verify check
enable activate
disable deactivate
navigate: go visit open
click: press tap
download: save
upload attach
schedule: later
latest recent last newest
login signin authenticate auth
permission access: rights privilege
config configuration settings preferences
error exception failure: crash
issue ticket bug
task todo
comment note: remark
message: text msg dm
chat conversation thread
email mail: inbox
user person people member: someone
organization org company
calendar event meeting appointment
directory folder dir
file document doc
documentation docs: manual guide
image picture photo: pic img
video: clip movie
audio voice sound
website site webpage web: internet online
url link
repository repo
database db
record row entry
column field
label tag
location place address
price cost
buy purchase
application app
environment env
kubernetes k8s
javascript js
`

// synonyms maps a stem to the stems that it may stand for.
var synonyms = sync.OnceValue(func() map[string][]string {
	related := map[string][]string{}
	for line := range strings.Lines(thesaurus) {
		mutual, _, _ := strings.Cut(line, ":")
		targets := words.Terms(mutual)
		for _, from := range words.Terms(line) {
			for _, to := range targets {
				if to != from {
					related[from] = append(related[from], to)
				}
			}
		}
	}
	return related
})

// asksForNew reports whether words begin as "open a pull request" does. Without
// the article, as in "list open issues", these verbs mean something else.
func asksForNew(words []string) bool {
	hasArticle := len(words) > 1 && (words[1] == "a" || words[1] == "an")
	return hasArticle && slices.Contains([]string{"open", "file", "raise"}, words[0])
}

// isFiller reports whether a stem is one that people wrap a request in. Such a
// word is rare in tools' descriptions, and would otherwise pass for a telling one.
func isFiller(stem string) bool {
	switch stem {
	case "need", "want", "like", "wish", "tri", "help", "assist", "provid", "give", "tell", "know", "let",
		"use", "abl", "possibl",
		"hi", "hello", "hey", "thank", "kind", "appreci", "wonder", "curious", "interest", "realli", "actual", "well",
		"good", "great", "best", "specif", "particular", "certain", "various", "more", "most", "much", "other", "one",
		"thing", "someth", "anyth", "way", "tool", "regard", "relat", "base", "not", "no", "all", "now", "out", "up",
		"includ": //nolint:misspell // a stem
		return true
	}
	return false
}
