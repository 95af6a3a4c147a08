package repotest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// manual returns the paths of the README and the pages in docs.
func manual() []string {
	return slices.Concat([]string{root + "README.md"}, must(filepath.Glob(root+"docs/*.md")), must(filepath.Glob(root+"docs/*/*.md")))
}

func proseOf(page string) string {
	return codeBlock.ReplaceAllString(string(must(os.ReadFile(page))), "")
}

// anchorsOf names the headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, title := range heading.FindAllStringSubmatch(proseOf(page), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksResolve(t *testing.T) {
	for _, page := range manual() {
		for _, found := range link.FindAllStringSubmatch(proseOf(page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s has a broken link: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(target), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, anchor, target)
			}
		}
	}
}

func TestTheIndexLinksToEveryPage(t *testing.T) {
	index := proseOf(root + "docs/README.md")
	for _, page := range manual()[1:] {
		path := filepath.ToSlash(must(filepath.Rel(root+"docs", page)))
		if path != "README.md" && !strings.Contains(index, "]("+path+")") {
			t.Errorf("docs/README.md lacks %s", path)
		}
	}
}
