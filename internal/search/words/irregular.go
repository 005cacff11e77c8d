package words

import (
	"strings"
	"sync"
)

// Root is like [Stem], and also knows the common irregular forms of English, so
// that "bought" answers a question about what someone did "buy".
func Root(word string) string {
	if base, irregular := baseForms()[word]; irregular {
		word = base
	}
	return Stem(word)
}

// irregularForms has, between commas, a word and then its other forms.
const irregularForms = `
	begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
	choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
	fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen,
	get got gotten, give gave given, go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held,
	keep kept, know knew known, lead led, lose lost, make made, man men, mean meant, meet met, pay paid,
	person people, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen,
	sell sold, send sent, show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent, swim swam,
	take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood,
	wear wore worn, woman women, write wrote written`

var baseForms = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for group := range strings.SplitSeq(irregularForms, ",") {
		forms := strings.Fields(group)
		for _, form := range forms[1:] {
			bases[form] = forms[0]
		}
	}
	return bases
})
