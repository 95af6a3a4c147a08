//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

var rewrite = flag.Bool("rewrite", false, "put what the guides' commands print and draw into docs/guide")

var (
	// A step is a block of commands with what they print, if the page shows that, or a file that the reader saves.
	step    = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?|Save this [a-z ]*`(\\S+)`:\n\n```\\w+\n(.*?)^```\n")
	picture = regexp.MustCompile(`\]\(images/([^)]+)\)`)
	link    = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+/`)
	varying = regexp.MustCompile(`(in )[\d.]+( s\b)|(\()\w+ processor, \d+ threads?(\))`)
	number  = regexp.MustCompile(` *[\d.,]+`)
)

// sbatch stands in for Slurm's, and runs the tasks of "--wait --array=0-N" in turn. scripts/check-slurm.sh uses the real one.
const sbatch = `sbatch() {
  last=${2#--array=0-}
  shift 2
  for task in $(seq 0 "$last"); do
    SLURM_CPUS_ON_NODE=2 SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=$((last + 1)) SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_MAX=$last sh "$@"
  done
}
`

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func TestGuides(t *testing.T) {
	clone := must(filepath.Abs("../.."))
	path := filepath.Dir(build(t)) + ":" + os.Getenv("PATH")
	for _, page := range must(filepath.Glob("../../docs/guide/*.md")) {
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		if name == "training-data" { // python/tests follows that one.
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := reader{t, t.TempDir(), append(os.Environ(), "PATH="+path, "CLONE="+clone, "VOXCAST_DEVICE=cpu")}
			if name == "go-kernel" {
				devicetest.Best(t)
			}
			r.follow(page)
		})
	}
}

// A reader follows a guide in a folder of their own.
type reader struct {
	*testing.T
	folder      string
	environment []string
}

func (r reader) follow(path string) {
	compared := 0
	page := step.ReplaceAllStringFunc(string(must(os.ReadFile(path))), func(text string) string {
		found := step.FindStringSubmatch(text)
		commands, shown, name, content := found[1], found[2], found[3], found[4]
		if name != "" {
			check(os.WriteFile(filepath.Join(r.folder, name), []byte(content), 0o600))
			return text
		}
		printed := varying.ReplaceAllString(r.run(commands), "$1$3…$2$4")
		before, _, isShown := strings.Cut(text, "```text\n")
		if isShown {
			compared++
		}
		if !isShown || agree(printed, shown) {
			return text
		}
		if !*rewrite {
			r.Errorf("%sprints\n%sbut the guide shows\n%sIf that is right, run this test with -rewrite.", commands, printed, shown)
		}
		return before + "```text\n" + printed + "```\n"
	})
	if shown := strings.Count(page, "```text\n"); compared == 0 || compared != shown {
		r.Errorf("the guide shows %d outputs, of which %d follow their commands", shown, compared)
	}
	for _, found := range picture.FindAllStringSubmatch(page, -1) {
		drawn, err := os.ReadFile(filepath.Join(r.folder, found[1]))
		if err != nil {
			r.Errorf("the guide shows a picture that its commands do not make: %v", err)
		} else if *rewrite {
			check(os.WriteFile(filepath.Join(filepath.Dir(path), "images", found[1]), drawn, 0o666))
		}
	}
	if *rewrite {
		check(os.WriteFile(path, []byte(page), 0o666))
	}
}

// agree holds numbers only on x86-64. Elsewhere Go fuses multiplications and additions, which changes counts.
func agree(printed, shown string) bool {
	return printed == shown || runtime.GOARCH != "amd64" && number.ReplaceAllString(printed, "") == number.ReplaceAllString(shown, "")
}

func (r reader) shell(commands string) *exec.Cmd {
	shell := exec.CommandContext(r.Context(), "sh", "-ec", sbatch+commands)
	shell.Dir, shell.Env = r.folder, r.environment
	return shell
}

func (r reader) run(commands string) string {
	if strings.HasPrefix(commands, "voxcast view") {
		return r.view(strings.TrimSpace(commands))
	}
	printed, err := r.shell(commands).CombinedOutput()
	if err != nil {
		r.Fatalf("%s%v:\n%s", commands, err, printed)
	}
	return string(printed)
}

// view keeps the viewer on loopback and out of the user's settings, loads its page, and presses Ctrl+C.
func (r reader) view(line string) string {
	viewer := r.shell(fmt.Sprintf("HOME=$PWD XDG_CONFIG_HOME= XDG_CACHE_HOME= exec %s --no-open --listen 127.0.0.1:0 2>&1", line))
	output := bufio.NewReader(must(viewer.StdoutPipe()))
	check(viewer.Start())
	var printed string
	for !link.MatchString(printed) {
		more, err := output.ReadString('\n')
		if printed += more; err != nil {
			r.Fatalf("%s ended without a link:\n%s", line, printed)
		}
	}
	page := must(http.DefaultClient.Do(must(http.NewRequestWithContext(r.Context(), http.MethodGet, link.FindString(printed), nil))))
	check(page.Body.Close())
	check(viewer.Process.Signal(os.Interrupt))
	printed += string(must(io.ReadAll(output)))
	if err := viewer.Wait(); err != nil || page.StatusCode != http.StatusOK {
		r.Errorf("%s served its page with %s, and ended with %v:\n%s", line, page.Status, err, printed)
	}
	return link.ReplaceAllString(printed, "http://127.0.0.1:8080/TOKEN/")
}
