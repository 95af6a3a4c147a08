package repotest

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/cli"
)

const (
	apiPath    = root + "api.txt"
	addCommand = "go test ./internal/testkit/repotest -run API -add"
	apiHeading = "# What Voxcast supports for good; see docs/compatibility.md. Lines are only ever added, by\n# " + addCommand + "\n"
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
	inspect("internal/cli", s.addResult)
	inspect("internal/op", s.addResult)
	inspect("web", s.addProtocol)
	return s
})

func promised(t *testing.T) surface {
	text, err := os.ReadFile(apiPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	s := surface{}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			s[line] = true
		}
	}
	return s
}

func TestAPIIsWhatWasPromised(t *testing.T) {
	promised := promised(t)
	if *addToAPI {
		maps.Copy(promised, offered())
		if err := os.WriteFile(apiPath, []byte(promised.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if gone := promised.without(offered()); len(gone) > 0 {
		t.Errorf("api.txt promises these, and they are gone or changed. Bring them back:\n%s", strings.Join(gone, "\n"))
	}
	if added := offered().without(promised); len(added) > 0 {
		t.Errorf("api.txt lacks these. If they are to be supported for good, run `%s`:\n%s", addCommand, strings.Join(added, "\n"))
	}
}
