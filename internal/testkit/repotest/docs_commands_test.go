package repotest

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/cli"
	"github.com/voxcast/voxcast/internal/op"
)

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	// An invocation ends with its line, or at a comment, a pipe or a bracket.
	invocation = regexp.MustCompile(`(?m)(?:^|[ (]|bin/|\./)voxcast ([^\n#|\\)]+)`)
	quotedWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	// What a shell would make of a continued line, a recipe's variable, a glob that must give a pair, and a redirection.
	shellWords = strings.NewReplacer("\\\n", "", `"$eye"`, "3,0,0", `"$share/4"`, "0/4", "views/*", "000.json 000.png", " > pose.json", "")
)

func invocationsIn(code string) (lines [][]string) {
	for _, found := range invocation.FindAllStringSubmatch(shellWords.Replace(code), -1) {
		lines = append(lines, quotedWord.FindAllString(found[1], -1))
	}
	return lines
}

// parse checks the command, its flags with their values, and the number of arguments, which prose may leave out.
func parse(words []string, isWhole bool) error {
	command, rest, err := cli.Commands().Find(words)
	if err != nil {
		return err
	}
	if err := command.ParseFlags(rest); errors.Is(err, pflag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	if !command.DisableFlagParsing {
		rest = command.Flags().Args()
	}
	if isWhole || !command.HasParent() {
		return command.ValidateArgs(rest)
	}
	if !command.DisableFlagParsing {
		return nil
	}
	// An operation parses its own flags. What prose leaves out is wrong usage, and a bad flag is not.
	if err := command.ValidateArgs(rest); !errors.As(err, new(op.UsageError)) && !slices.Contains(rest, "--help") {
		return err
	}
	return nil
}

func TestTheManualsCommandsParse(t *testing.T) {
	whole := 0
	for _, page := range manual() {
		require := func(code string, isWhole bool) int {
			lines := invocationsIn(code)
			for _, words := range lines {
				if err := parse(words, isWhole); err != nil {
					t.Errorf("%s: voxcast %s: %v", page, strings.Join(words, " "), err)
				}
			}
			return len(lines)
		}
		for _, block := range codeBlock.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			if block[1] == "sh" {
				whole += require(block[2], true)
			}
		}
		for _, span := range codeSpan.FindAllStringSubmatch(proseOf(page), -1) {
			require(span[1], false)
		}
	}
	if whole < len(cli.Commands().Commands()) {
		t.Errorf("only %d command lines were found", whole)
	}
}

func TestAStaleCommandLineDoesNotParse(t *testing.T) {
	for _, line := range []string{
		"voxcast voxelise a.ply --size 1",
		"bin/voxcast grid a.ply --size 1 --colour max # an unknown flag",
		"voxcast cast a.stl --rays r.npy \\\n  --query nearest",
		"voxcast convert a.laz a.las",
		"voxcast downsample a.laz --size 1 then grid --edge 1",
		"voxcast batch a --out b -- voxelize --edge 1",
	} {
		if parse(invocationsIn(line)[0], true) == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
