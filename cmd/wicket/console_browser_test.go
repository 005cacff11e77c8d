package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// A browser is a real one, as narrow as a phone, on a console. Every page that it loads must fit.
type browser struct {
	t       *testing.T
	ctx     context.Context
	console string
}

// browse starts the console and a browser.
func (d desk) browse(flags ...string) browser {
	// Chrome comes first, since Ubuntu's chromium may be a stub that asks for a snap.
	path, err := exec.LookPath("google-chrome")
	if err != nil {
		path, err = exec.LookPath("chromium")
	}
	if err != nil {
		d.t.Skip("neither google-chrome nor chromium is on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(d.t.Context(), 4*time.Minute)
	d.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	d.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	d.t.Cleanup(cancel)
	b := browser{d.t, ctx, d.console(flags...)}
	perform(b, chromedp.EmulateViewport(390, 800))
	return b
}

// here returns the desk's own folder.
func (d desk) here() folder { return folder{d, d.home, "config.json"} }

func perform[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// fits holds if nothing is off screen or in a card that scrolls sideways, and no word of a table is broken.
const fits = `[document.documentElement, ...document.querySelectorAll(".card")]
	.every((box) => box.scrollWidth <= box.clientWidth + 1) &&
	[...document.querySelectorAll(".folds .main code, .folds .main a")].flatMap((name) => [...name.childNodes])
	.filter((node) => node.nodeType === Node.TEXT_NODE).every((word) => {
		const range = new Range();
		range.selectNode(word);
		return new Set([...range.getClientRects()].filter((box) => box.width > 1).map((box) => box.top)).size <= 1;
	})`

// load does something that loads a page.
func (b browser) load(action chromedp.Action[chromedp.Void]) browser {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, action); err != nil {
		b.t.Fatal(err)
	}
	return b.wants(fits)
}

func (b browser) open(page string) browser {
	b.t.Helper()
	return b.load(chromedp.Navigate(b.console + page))
}

func (b browser) click(selector string) browser {
	b.t.Helper()
	b.wants(fmt.Sprintf(`document.querySelector(%q) !== null`, selector))
	return b.load(chromedp.Click(chromedp.CSS(selector)))
}

// press types keys that load a page.
func (b browser) press(selector, keys string) browser {
	b.t.Helper()
	return b.load(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// evaluate returns the text that an expression in JavaScript gives.
func (b browser) evaluate(format string, args ...any) string {
	b.t.Helper()
	return perform(b, chromedp.Evaluate[string](fmt.Sprintf(format, args...)))
}

// fill sets a form's field.
func (b browser) fill(name, value string) browser {
	b.t.Helper()
	b.evaluate(`document.querySelector("[name=%s]").value = %q`, name, value)
	return b
}

// field returns the value of a form's field.
func (b browser) field(name string) string {
	b.t.Helper()
	return b.evaluate(`document.querySelector("[name=%s]").value`, name)
}

// unfold opens all details.
func (b browser) unfold() browser {
	b.t.Helper()
	return b.wants(`[...document.querySelectorAll("details")].every((details) => details.open = true)`).wants(fits)
}

// text returns what can be read in all that a selector picks.
func (b browser) text(selector string) string {
	b.t.Helper()
	const all = `[...document.querySelectorAll(%q)].map((element) => element.innerText).join("\n")`
	return b.evaluate(all, selector)
}

func (b browser) count(selector string) int {
	b.t.Helper()
	return perform(b, chromedp.Evaluate[int](fmt.Sprintf(`document.querySelectorAll(%q).length`, selector)))
}

// wants checks a condition in JavaScript.
func (b browser) wants(condition string) browser {
	b.t.Helper()
	if !perform(b, chromedp.Evaluate[bool](condition)) {
		b.t.Fatalf("this does not hold: %s\nThe page:\n%s", condition, b.text("body"))
	}
	return b
}

func (b browser) shows(texts ...string) browser {
	b.t.Helper()
	holds(b.t, b.text("main"), texts...)
	return b
}

func (b browser) lacks(texts ...string) browser {
	b.t.Helper()
	lacks(b.t, b.text("main"), texts...)
	return b
}

// awaits waits until the page shows a text, and does not reload it.
func (b browser) awaits(text string) browser {
	b.t.Helper()
	for !strings.Contains(b.text("body"), text) {
		time.Sleep(50 * time.Millisecond)
	}
	return b.wants(fits)
}
