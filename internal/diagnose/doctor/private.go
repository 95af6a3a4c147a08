package doctor

import (
	"cmp"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"
)

// identity is what a path or a driver's message could give away.
type identity struct{ homes, users, hosts []string }

// thisIdentity leaves empty what the system does not tell.
func thisIdentity() identity {
	home, _ := os.UserHomeDir()
	host, _ := os.Hostname()
	shortHost, _, _ := strings.Cut(host, ".")
	id := identity{
		homes: []string{home},
		users: []string{os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME"), os.Getenv("SUDO_USER")},
		hosts: []string{host, shortHost},
	}
	if account, err := user.Current(); err == nil {
		id.homes, id.users = append(id.homes, account.HomeDir), append(id.users, account.Username)
	}
	return id
}

// hider returns a function that replaces each of the names, in any case, where it is not part of a longer word.
func (id identity) hider() func(string) string {
	type rule struct {
		pattern     *regexp.Regexp
		replacement string
	}
	var rules []rule
	add := func(names []string, replacement string) {
		for _, name := range slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			// These name nobody.
			if name = strings.ToValidUTF8(strings.TrimRight(name, `/\`), "\uFFFD"); !slices.Contains([]string{"", "root", "localhost", "user", "host"}, name) {
				rules = append(rules, rule{regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(name) + `($|[^\pL\pN])`), "${1}" + replacement + "${2}"})
			}
		}
	}
	add(id.homes, "~")
	add(id.hosts, "<host>")
	add(id.users, "<user>")
	return func(text string) string {
		for _, rule := range rules {
			// Neighbours share a separator, so one pass finds only every second.
			text = rule.pattern.ReplaceAllString(rule.pattern.ReplaceAllString(text, rule.replacement), rule.replacement)
		}
		return text
	}
}
