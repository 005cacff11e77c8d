package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/russian"
)

// otherStops has the roots of the stop words of German, French, Spanish, Portuguese, Italian, Dutch and Russian.
var otherStops = sync.OnceValue(func() (languages []map[string]bool) {
	for _, list := range []string{
		`der die das den dem des ein eine einen einem einer eines und oder aber wenn dass weil als
		von vom zu zum zur in im an am auf aus bei beim mit nach für über um ich mich mir du er sie es wir uns ihr sich
		mein meine meinen meinem meiner unser unsere unseren unserer dieser diese diesen dieses
		was wer wen wem wie wo wann warum woher wohin welche welcher welches welchen welchem
		bin ist sind war waren habe hat haben hatte wird werden wurde kann können soll sollen muss müssen`,
		`le la les l un une des du de d et ou mais si que qu à au aux en dans sur pour par avec chez
		je j me tu il elle on nous vous ils elles se mon ma mes son sa ses notre nos ce c cet cette ces
		qui quoi quel quelle quels quelles quand comment pourquoi suis est sont était ai a avons ont peut doit`,
		`el la los las un una unos unas y o pero si que de del a al en con por para sobre
		yo me tú él ella nosotros nos se le lo mi mis su sus nuestro nuestra este esta estos estas ese esa
		quién cuál cuáles cuándo dónde cómo es son era fue están he ha han hay puedo puede debo debe`,
		`o a os as um uma e ou mas se que de do da dos das em no na nos nas ao com por para sobre
		eu me ele ela meu minha meus minhas seu sua nosso nossa este esta esse essa
		quem qual quais quando onde como são era foi estão há posso pode devo deve`,
		`il lo la i gli le l un uno una e o ma se che di del della dei delle a al alla in nel nella con su per da
		io mi lui lei noi ci si mio mia miei suo sua nostro nostra questo questa
		chi cosa quale quali quando dove come perché sono era ho ha abbiamo hanno posso può devo deve`,
		`de het een en of maar als dat van naar in op aan bij met voor over om uit
		ik me mij je hij zij ze we wij ons onze mijn deze dit die er
		wat wie waar wanneer waarom hoe welk welke ben is zijn was heb heeft hebben wordt kan kunnen moet moeten`,
		`и или но а если что чтобы ли же бы в во на с со к у о об от до из за по для про при
		я меня мне ты он она оно мы нас нам вы они его её их мой моя моё мои моего моей моему моим моими мою
		наш наша наше наши наших свои этот эта это эти этом кто кого чем чего где куда откуда когда почему как
		какой какая какое какие какую каком какого каких есть был была было были будет можно нужно`,
	} {
		stops := map[string]bool{}
		for _, word := range Split(list) {
			stops[Root(word)] = true
		}
		languages = append(languages, stops)
	}
	return languages
})

// A Language is what a question shows of the one that it is asked in. Stored
// terms are the same for all languages, so only a search allows for it.
type Language struct {
	stops map[string]bool // nil for English, and for one that is not known
}

// LanguageOf tells a question's language by its stop words. One language's stop word
// is another's subject, as "die" and "MIT" are, so it takes two, and more than of English.
func LanguageOf(question string) (language Language) {
	var roots []string
	english := 0
	for _, word := range Split(question) {
		roots = append(roots, Root(word))
		if IsStop(word) {
			english++
		}
	}
	most := max(1, english)
	for _, stops := range otherStops() {
		count := 0
		for _, root := range roots {
			if stops[root] {
				count++
			}
		}
		if count > most {
			most, language = count, Language{stops}
		}
	}
	return language
}

// Worth returns how much a term of the question counts, where an ordinary word counts 1.
func (l Language) Worth(term string) float64 {
	switch {
	case l.stops[term]:
		return 1.0 / 4
	case isIn(unicode.Han, term):
		return 1.0 / 3 // a word of two characters gives three terms
	case strings.ContainsFunc(term, unspaced):
		return 1.0 / 2 // each character is in two pairs
	}
	return 1
}

// Beginning returns what all the forms of a Russian word begin with, so that
// "Анны" finds "Анна". For any other term it returns that term and false.
func (l Language) Beginning(term string) (string, bool) {
	const shortest = 3 // letters; fewer begin too many other words
	if !isIn(unicode.Cyrillic, term) || l.stops[term] || utf8.RuneCountInString(term) <= shortest {
		return term, false
	}
	env := snowballstem.NewEnv(term)
	russian.Stem(env)
	if utf8.RuneCountInString(env.Current()) < shortest {
		return string([]rune(term)[:shortest]), true
	}
	return env.Current(), true
}

func isIn(script *unicode.RangeTable, term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	return unicode.Is(script, first)
}
