// Package docs_test checks the repository's Markdown files.
package docs_test

import (
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
)

var (
	link        = regexp.MustCompile(`<(?:a href|img src)="([^"]*)"`)
	heading     = regexp.MustCompile(`<h[1-6]>(.*)</h[1-6]>`)
	tag         = regexp.MustCompile(`<[^>]*>`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	pages := renderedPages(t)
	checked := 0
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			address, err := url.Parse(html.UnescapeString(match[1]))
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			if address.IsAbs() {
				continue
			}
			checked++
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", path, address)
			} else if address.Fragment != "" && !anchors(pages[target])[address.Fragment] {
				t.Errorf("%s links to %s, but that page has no such heading", path, address)
			}
		}
	}
	if checked == 0 {
		t.Error("no link was found")
	}
}

// renderedPages returns the HTML of each Markdown file by its path. In HTML, a code sample cannot pass for a link.
func renderedPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case filepath.Ext(path) != ".md":
			return nil
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var page strings.Builder
		err = renderer.New().Render(&page, source, parser.New().Parse(source))
		pages[path] = page.String()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// anchors returns the anchors that GitHub gives a page's headings. A repeated heading gets -1, -2 and so on.
func anchors(page string) map[string]bool {
	found := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		title := strings.ToLower(html.UnescapeString(tag.ReplaceAllString(match[1], "")))
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-")
		anchor := name
		for n := 1; found[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", name, n)
		}
		found[anchor] = true
	}
	return found
}
