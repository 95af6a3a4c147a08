package repotest

import (
	"os"
	"path/filepath"
	"regexp"
)

// addPython adds the names in the package's lists of exports. An operation's keywords are its command's flags.
func (s surface) addPython() {
	list, name := regexp.MustCompile(`(?m)^__all__ = \[[^\]]*\]`), regexp.MustCompile(`"(\w+)"`)
	for _, file := range must(filepath.Glob(root + "python/voxcast/*.py")) {
		for _, found := range name.FindAllSubmatch(list.Find(must(os.ReadFile(file))), -1) {
			s.add("python voxcast %s", found[1])
		}
	}
}
