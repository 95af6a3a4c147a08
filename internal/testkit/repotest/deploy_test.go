package repotest

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheImageSearchesWhereGKEMountsTheDriver(t *testing.T) {
	text := string(must(os.ReadFile(root + "deploy/Dockerfile")))
	lastStage := text[strings.LastIndex(text, "\nFROM "):]
	if !regexp.MustCompile(`(?m)^ENV .*\bLD_LIBRARY_PATH=\S*/usr/local/nvidia/lib64\b`).MatchString(lastStage) {
		t.Errorf("the loader would not find the driver in this image:%s", lastStage)
	}
}
