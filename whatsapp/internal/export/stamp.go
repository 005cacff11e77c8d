package export

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"wicket.example/wicket/whatsapp/internal/words"
)

// A stamp is the date and time that a message's first line opens with, before the order of its date is known.
type stamp struct {
	written string
	// style is the punctuation, which is the same for all the stamps of one export.
	style                string
	date                 [3]int
	hour, minute, second int
	// period is the word for the part of the day, without dots and spaces.
	period string
	// asian tells that it is written as in the languages that put a short year first.
	asian bool
}

var stampPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		date = `(?P<a>\d{1,4})(?P<mark>[./-]) ?(?P<b>\d{1,2})[./-] ?(?P<c>\d{1,4})`
		time = `(?P<hour>\d{1,2})(?:[:.]| h )(?P<minute>\d\d)(?:(?:[:.]| min )(?P<second>\d\d))?`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(`^` + date + `(?P<before>\D{1,24})` + time + `(?P<after>\D{0,24})$`),
		regexp.MustCompile(`^` + time + `(?P<after>\D{1,24})` + date + `$`),
	}
})

// cutStamp splits a line into its stamp and the rest, if it opens with one.
func cutStamp(line string) (s stamp, rest string, ok bool) {
	const longest = 120
	line = strings.TrimLeftFunc(line, isDirectionMark)
	closers := []string{" - ", " – ", " — ", ": "} // Android's, and that of iOS before it had brackets
	if inner, bracketed := strings.CutPrefix(line, "["); bracketed {
		line, closers = inner, []string{"]"}
	}
	for _, closer := range closers {
		written, rest, found := strings.Cut(line, closer)
		if !found || len(written) > longest {
			continue
		}
		if s, ok := parseStamp(strings.Map(plain, written)); ok {
			s.style += closer[:1]
			return s, strings.TrimLeft(rest, " "), true
		}
	}
	return stamp{}, "", false
}

func parseStamp(written string) (stamp, bool) {
	for _, pattern := range stampPatterns() {
		match := pattern.FindStringSubmatch(written)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if i := pattern.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		number := func(name string) int {
			n, _ := strconv.Atoi(part(name)) // it is digits, or absent
			return n
		}
		return stamp{
			written: written,
			style:   part("mark") + strconv.Itoa(pattern.SubexpIndex("hour")),
			date:    [3]int{number("a"), number("b"), number("c")},
			hour:    number("hour"),
			minute:  number("minute"),
			second:  number("second"),
			period:  periodOf(part("before") + " " + part("after")),
			asian:   periodOf(part("before")) != "" || strings.HasPrefix(part("before"), "."),
		}, true
	}
	return stamp{}, false
}

// plain maps a stamp's characters to ASCII digits and spaces.
func plain(r rune) rune {
	switch {
	case isDirectionMark(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return words.Digit(r)
}

func isDirectionMark(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' }

// periodOf returns the letters around a time, less the words for "year", "at" and "o'clock".
func periodOf(text string) string {
	fillers := []string{"г", "р", "ж", "ч", "в", "klo", "kl", "à", "às", "at", "um", "uhr", "om", "h", "s", "น"}
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }
	parts := strings.FieldsFunc(strings.ToLower(text), isGap)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(fillers, part) }), "")
}

// The words for the parts of the day, as periodOf gives them. Most are from the Unicode CLDR.
const (
	beforeNoon = " am vm pd ጥዋት ص 上午 凌晨 清晨 早上 dop ap πμ sf de rn 午前 오전 새벽 ກ່ອນທ່ຽງ priekšp priekšpusdienā" +
		" priešpiet претпл pg wd قظ قبلازظهر fm öö дп to sa पूर्वाह्न နံနက် පෙව vorm morgens vormittags" +
		" fh тң үө утра सुबह pagi damanhã damadrugada delamañana delamadrugada inthemorning לפנהצ ก่อนเที่ยง "
	afterNoon = " pm nm md ከሰዓት م 下午 傍晚 odp ip μμ ym du in 午後 오후 저녁 ຫຼັງທ່ຽງ pēcp pēcpusdienā popiet попл" +
		" ptg wb بظ بعدازظهر pop em ös пп tk ch अपराह्न ညနေ පව nachm nachmittags abends вечера शाम sore" +
		" eh тк үх datarde delatarde intheafternoon intheevening אחהצ หลังเที่ยง "
	aroundNoon = " 中午 mittags дня दोपहर siang noon meiodia delmediodía "
	atNight    = " 晚上 半夜 午夜 nachts ночи रात malam danoite delanoche night midnight meianoite 밤 "
)

// hourOfDay returns the stamp's hour out of 24, unless its period is unknown.
func (s stamp) hourOfDay() (hour int, known bool) {
	isIn := func(periods string) bool { return strings.Contains(periods, " "+s.period+" ") }
	hour = s.hour % 12
	switch {
	case s.period == "" || s.hour > 12:
		return s.hour, true
	case isIn(beforeNoon):
	case isIn(afterNoon):
		hour += 12
	case isIn(aroundNoon):
		if hour < 6 {
			hour += 12
		}
	case isIn(atNight):
		if hour >= 6 {
			hour += 12
		}
	default:
		return s.hour, false
	}
	return hour, true
}
