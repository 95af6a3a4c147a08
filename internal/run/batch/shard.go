package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// A Shard is one of Count parts of a batch, counted from 0. The zero value is everything.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || count < 1 {
		return Shard{}, fmt.Errorf("%q is not a shard; give I/N, such as 0/8 for the first of eight", text)
	}
	if index < 0 || index >= count {
		return Shard{}, fmt.Errorf("there is no shard %d of %d; they count from 0 to %d", index, count, count-1)
	}
	return Shard{index, count}, nil
}

// ShardFromEnvironment returns the shard that a scheduler gave this process, and what kind of job it is.
// Outside a Slurm job array and a Kubernetes indexed Job, both are zero.
func ShardFromEnvironment(getenv func(string) string) (shard Shard, source string, err error) {
	// Slurm comes first: its nodes may themselves be pods.
	switch {
	case getenv("SLURM_ARRAY_TASK_ID") != "":
		source = "Slurm job array"
		shard, err = slurmShard(getenv)
	case getenv("JOB_COMPLETION_INDEX") != "":
		source = "Kubernetes indexed Job"
		shard, err = kubernetesShard(getenv)
	}
	if err != nil {
		return Shard{}, source, fmt.Errorf("%s: %w", source, err)
	}
	return shard, source, nil
}

// slurmShard is the task's place in its array. Slurm tells only the array's ends, step and length,
// which do not give the place in a list with gaps.
func slurmShard(getenv func(string) string) (shard Shard, err error) {
	number := func(suffix string, unset int) int {
		name := "SLURM_ARRAY_TASK_" + suffix
		value, parseErr := strconv.Atoi(cmp.Or(getenv(name), strconv.Itoa(unset)))
		if err == nil && (parseErr != nil || value < 0) {
			err = fmt.Errorf("$%s is %q, not a whole number; pass it on from Slurm, or give --shard I/N", name, getenv(name))
		}
		return value
	}
	const required = -1
	id, first, step := number("ID", required), number("MIN", 0), max(number("STEP", 1), 1)
	count := number("COUNT", required)
	last := number("MAX", first+max(count-1, 0)*step)
	if err != nil {
		return Shard{}, err
	}
	if last-first != (count-1)*step || id < first || id > last || (id-first)%step != 0 {
		return Shard{}, fmt.Errorf("task %d has no known place among %d tasks from %d to %d; submit a range such as --array=0-7, or give --shard I/N",
			id, count, first, last)
	}
	return Shard{(id - first) / step, count}, nil
}

// kubernetesShard needs the count from the manifest, since a pod is told only its index.
func kubernetesShard(getenv func(string) string) (Shard, error) {
	const remedy = "set $VOXCAST_SHARD_COUNT to the Job's completions, or give --shard I/N"
	count := getenv("VOXCAST_SHARD_COUNT")
	if count == "" {
		return Shard{}, fmt.Errorf("a Kubernetes pod is not told how many shards there are; %s", remedy)
	}
	index := getenv("JOB_COMPLETION_INDEX")
	shard, err := ParseShard(index + "/" + count)
	if err != nil {
		return Shard{}, fmt.Errorf("index %q is not among %q shards; %s", index, count, remedy)
	}
	return shard, nil
}

// Holds reports whether the output of this name belongs to the shard. The name alone decides, on every system
// and in every version, so adding inputs moves none.
func (s Shard) Holds(name string) bool {
	if s.Count <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(filepath.ToSlash(name)))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index)
}
