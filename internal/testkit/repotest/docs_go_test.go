package repotest

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var qualifiedName = regexp.MustCompile(`\b([a-z]+)\.([A-Z]\w*)`)

func TestTheReferencesGoNamesExist(t *testing.T) {
	packages, names := map[string]bool{}, map[string]bool{}
	for line := range offered() {
		if words := strings.Fields(line); words[0] == "go" {
			packages[words[1]], names[words[1]+"."+words[2]] = true, true
		}
	}
	checked := 0
	for _, page := range must(filepath.Glob(referenceFolder + "*.md")) {
		for _, span := range codeSpan.FindAllString(proseOf(page), -1) {
			for _, found := range qualifiedName.FindAllStringSubmatch(span, -1) {
				if !packages[found[1]] {
					continue
				}
				if checked++; !names[found[0]] {
					t.Errorf("%s names %s, which does not exist", page, found[0])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no Go name was found")
	}
}
