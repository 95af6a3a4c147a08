package batch

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseShard(t *testing.T) {
	if got, err := ParseShard("7/8"); err != nil || got != (Shard{7, 8}) {
		t.Errorf("7/8 gave %v, %v", got, err)
	}
	for _, text := range []string{"", "3", "8/8", "-1/8", "0/0", "1/2/3", "a/b", "/4", "0.5/2"} {
		if got, err := ParseShard(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestShardFromEnvironment(t *testing.T) {
	for name, c := range map[string]struct {
		variables string // a leading _ stands for SLURM_ARRAY_TASK_
		want      Shard
		refusal   string
	}{
		"no scheduler":   {variables: "SLURM_JOB_ID=5 VOXCAST_SHARD_COUNT=4"},
		"0-7":            {variables: "_ID=3 _MIN=0 _MAX=7 _STEP=1 _COUNT=8", want: Shard{3, 8}},
		"1-8":            {variables: "_ID=8 _MIN=1 _MAX=8 _STEP=1 _COUNT=8", want: Shard{7, 8}},
		"10-21:5":        {variables: "_ID=15 _MIN=10 _MAX=20 _STEP=5 _COUNT=3", want: Shard{1, 3}},
		"one task":       {variables: "_ID=4 _MIN=4 _MAX=4 _STEP=1 _COUNT=1", want: Shard{0, 1}},
		"id and count":   {variables: "_ID=2 _COUNT=3", want: Shard{2, 3}},
		"0,1,4":          {variables: "_ID=0 _MIN=0 _MAX=4 _STEP=1 _COUNT=3", refusal: "--array=0-7"},
		"off the step":   {variables: "_ID=1 _MIN=0 _MAX=4 _STEP=2 _COUNT=3", refusal: "no known place"},
		"past the count": {variables: "_ID=3 _COUNT=3", refusal: "no known place"},
		"no tasks":       {variables: "_ID=0 _COUNT=0", refusal: "no known place"},
		"id alone":       {variables: "_ID=3", refusal: "SLURM_ARRAY_TASK_COUNT"},
		"pod":            {variables: "JOB_COMPLETION_INDEX=2 VOXCAST_SHARD_COUNT=4", want: Shard{2, 4}},
		"pod, no count":  {variables: "JOB_COMPLETION_INDEX=0", refusal: "VOXCAST_SHARD_COUNT"},
		"pod, low count": {variables: "JOB_COMPLETION_INDEX=4 VOXCAST_SHARD_COUNT=4", refusal: "completions"},
		"Slurm in a pod": {variables: "JOB_COMPLETION_INDEX=0 _ID=1 _COUNT=2", want: Shard{1, 2}},
	} {
		environment := map[string]string{}
		for pair := range strings.FieldsSeq(strings.ReplaceAll(" "+c.variables, " _", " SLURM_ARRAY_TASK_")) {
			key, value, _ := strings.Cut(pair, "=")
			environment[key] = value
		}
		got, _, err := ShardFromEnvironment(func(key string) string { return environment[key] })
		if got != c.want || (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v, %v; want %v, %q", name, got, err, c.want, c.refusal)
		}
	}
}

func TestShardsHoldEachNameOnceAndEvenly(t *testing.T) {
	const names = 8000
	for _, count := range []int{1, 2, 7, 16} {
		held := make([]int, count)
		for i := range names {
			name, holders := fmt.Sprintf("%06d.npz", 16*i), 0
			for index := range count {
				if (Shard{index, count}).Holds(name) {
					held[index]++
					holders++
				}
			}
			if holders != 1 {
				t.Fatalf("%d of %d shards hold %s", holders, count, name)
			}
		}
		for index, n := range held {
			if n*count > names*6/5 {
				t.Errorf("shard %d/%d holds %d of %d", index, count, n, names)
			}
		}
	}
}

// The expected shards are the first 8 bytes of each name's SHA-256, modulo 1000.
func TestTheSplitNeverChanges(t *testing.T) {
	for name, index := range map[string]int{"000000.npz": 198, "a/scan.las": 989} {
		if !(Shard{index, 1000}).Holds(name) || !(Shard{}).Holds(name) {
			t.Errorf("%s left shard %d", name, index)
		}
	}
}
