package script

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestAShellReadsBackEveryWord(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		sharedtest.Missing(t, "bash", err)
	}
	words := []string{"", "a b", "it's", `"\`, "$(echo x)`echo y`", "*", "~", "#", "a;b&c|d>e", "{a,b}", "!!", "é’", "line\nfeed\x1b'7", "caf\xe9", "-1,2"}
	line := Quote(words, "linux")
	command := exec.CommandContext(t.Context(), bash, "-c", `printf '%s\0' `+line)
	command.Dir = t.TempDir()
	printed, err := command.Output()
	if got := strings.Split(string(printed), "\x00"); err != nil || !slices.Equal(got, append(words, "")) || strings.ContainsAny(line, "\n\x1b") {
		t.Errorf("%s gave %q, %v", line, got, err)
	}
	const want = `voxcast --eye '-1,2' 'C:\it''s $a’’' '0.5'`
	if got := Quote([]string{"voxcast", "--eye", "-1,2", `C:\it's $a’`, "0.5"}, "windows"); got != want {
		t.Errorf("for PowerShell, got %s; want %s", got, want)
	}
}

func TestAChainOfStepsMakesEachFileOnce(t *testing.T) {
	upload := &Origin{File: "scan.laz"}
	ground := &Origin{File: "ground.laz", Step: &Step{Verb: "ground", Inputs: []*Origin{upload}}}
	thin := &Origin{File: "thin.laz", Step: &Step{Verb: "downsample", Inputs: []*Origin{ground}, Flags: []string{"--size", "1"}}}
	var chain Script
	chain.Add("render", chain.Arguments(thin, ground, thin))
	const want = "voxcast ground ./scan.laz -o ./ground.laz && voxcast downsample ./ground.laz --size 1 -o ./thin.laz && voxcast render ./thin.laz ./ground.laz"
	if got := chain.Line("linux"); got != want || !strings.HasSuffix(chain.Note(), "holds scan.laz.") {
		t.Errorf("got %s\nand %s", got, chain.Note())
	}
}
