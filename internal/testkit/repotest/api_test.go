package repotest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/cli"
)

const (
	apiPath    = root + "api.txt"
	addCommand = "go test ./internal/testkit/repotest -run API -add"
	apiHeading = "# What programs may rely on; see docs/reference/compatibility.md. New lines are added by\n# " + addCommand + "\n"
	// stepMark follows a line that no longer holds, and is followed by words from its step in the changelog.
	stepMark = " # upgrade: "
)

var addToAPI = flag.Bool("add", false, "add the product's new lines to api.txt")

// surface is a set of lines of api.txt. Each states one fact, so that a compatible change only adds some.
type surface map[string]bool

func (s surface) add(format string, args ...any) {
	s[strings.TrimSpace(fmt.Sprintf(format, args...))] = true
}

func (s surface) without(other surface) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(line string) bool { return other[line] })
}

// String starts a paragraph where the first two words change.
func (s surface) String() string {
	var text strings.Builder
	var previous []string
	for _, line := range slices.Sorted(maps.Keys(s)) {
		if subject := strings.Fields(line)[:2]; !slices.Equal(subject, previous) {
			previous, line = subject, "\n"+line
		}
		text.WriteString(line + "\n")
	}
	return apiHeading + text.String()
}

var offered = sync.OnceValue(func() surface {
	s := surface{}
	for folder, p := range ourPackages {
		if isPublic(folder, p) {
			s.addPackage(folder, must(compiled.Import(p.ImportPath)))
		} else if program, ok := strings.CutPrefix(folder, "cmd/"); ok {
			s.add("program %s", program)
		}
	}
	s.addCommand(cli.Commands())
	s.addPython()
	inspect("internal/cli", s.addResult)
	inspect("internal/op", s.addResult)
	inspect("web", s.addProtocol)
	return s
})

func readAPI(path string) surface {
	s := surface{}
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			s[line] = true
		}
	}
	return s
}

// upgradeSteps returns what stands under the changelog's headings "Upgrading".
func upgradeSteps(changelog string) (steps string) {
	for _, section := range regexp.MustCompile(`\n#{1,3} `).Split(changelog, -1) {
		if heading, text, _ := strings.Cut(section, "\n"); heading == "Upgrading" {
			steps += text
		}
	}
	return steps
}

// broken returns the lines that the product has lost without a step in the changelog.
func (s surface) broken(offered surface, changelog string) []string {
	steps := upgradeSteps(changelog)
	return slices.DeleteFunc(s.without(offered), func(line string) bool {
		_, words, isMarked := strings.Cut(line, stepMark)
		return isMarked && strings.Contains(steps, words)
	})
}

func TestAPIHoldsOrHasItsUpgradeStep(t *testing.T) {
	listed := readAPI(apiPath)
	if *addToAPI {
		maps.Copy(listed, offered())
		if err := os.WriteFile(apiPath, []byte(listed.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if broken := listed.broken(offered(), string(must(os.ReadFile(root+"CHANGELOG.md")))); len(broken) > 0 {
		t.Errorf("These lines of api.txt no longer hold. Bring them back. Or, if users gain by the break, write its step under Upgrading in "+
			"CHANGELOG.md, and end the line with %q and some words of that step. A line that no release has had is just deleted.\n%s",
			stepMark, strings.Join(broken, "\n"))
	}
	if added := offered().without(listed); len(added) > 0 {
		t.Errorf("api.txt lacks these. If programs may rely on them, run `%s`:\n%s", addCommand, strings.Join(added, "\n"))
	}
}

// Without this, deleting a line from api.txt would excuse its break.
func TestAPIKeepsEachLineOfARelease(t *testing.T) {
	listed := surface{}
	for line := range readAPI(apiPath) {
		line, _, _ = strings.Cut(line, stepMark)
		listed[line] = true
	}
	if deleted := readAPI("testdata/released-api.txt").without(listed); len(deleted) > 0 {
		t.Errorf("A release had these lines, so they stay in api.txt, each ending in %q and some words of its step:\n%s", stepMark, strings.Join(deleted, "\n"))
	}
}

func TestOnlyAnUpgradeStepExcusesABreak(t *testing.T) {
	const changelog = "# Changelog\n\n### Changed\n\n- `b` is gone.\n\n### Upgrading\n\n#### Commands\n\n- Use `c` in place of `a`.\n\n## Before\n\n- Use `e`.\n"
	want := []string{"command b" + stepMark + "`b` is gone", "command d", "command e" + stepMark + "Use `e`"}
	listed := surface{"command a" + stepMark + "in place of `a`": true, "command c": true, want[0]: true, want[1]: true, want[2]: true}
	if got := listed.broken(surface{"command c": true}, changelog); !slices.Equal(got, want) {
		t.Errorf("broken are %q, want %q", got, want)
	}
}
