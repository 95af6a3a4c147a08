package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run/batch"
)

type batchResult struct {
	op.Computed
	Inputs  int    `json:"inputs"`
	OK      int    `json:"ok"`
	Skipped int    `json:"skipped"`
	Failed  int    `json:"failed"`
	Report  string `json:"report"`
	// Outdated are the skipped inputs that a fix may make differently, and Unaccounted the outputs of no present input.
	Outdated    []string `json:"outdated"`
	Unaccounted []string `json:"unaccounted"`
	// Shard is "I/N", and ShardSource says who chose it.
	Shard       string `json:"shard,omitempty"`
	ShardSource string `json:"shard_source,omitempty"`
}

// tally follows a batch's items as they finish.
type tally struct {
	app    *app
	plan   *batch.Plan
	bar    *progressBar
	counts map[batch.Status]int
	// warned counts the items with warnings, and firstWarning is an example.
	warned       int
	firstWarning string
	// outdated are the inputs that were finished before a fix, and firstFix says what one of them lacks.
	outdated []string
	firstFix string
}

func (a *app) newTally() *tally {
	return &tally{app: a, bar: &progressBar{out: a.stderr, label: "Inputs", counts: true}, counts: map[batch.Status]int{}}
}

func (t *tally) start(plan *batch.Plan) {
	t.plan = plan
	t.showProgress()
}

func (t *tally) add(line batch.Line) {
	t.counts[line.Status]++
	if line.Status == batch.Failed {
		t.bar.erase()
		t.app.note("voxcast: " + line.Error)
	}
	if len(line.Outdated) > 0 {
		t.outdated, t.firstFix = append(t.outdated, line.Input), cmp.Or(t.firstFix, line.Outdated[0])
	}
	if line.Status == batch.OK && len(line.Warnings) > 0 {
		if t.warned++; t.warned == 1 {
			if t.firstWarning = line.Warnings[0]; !strings.Contains(t.firstWarning, line.Input) {
				t.firstWarning = line.Input + ": " + t.firstWarning
			}
		}
	}
	t.showProgress()
}

// showProgress leaves out the items that had no work to do, which would spoil the time left.
func (t *tally) showProgress() {
	left := len(t.plan.Items) - t.counts[batch.OK] - t.counts[batch.Skipped] - t.counts[batch.Failed]
	if total := len(t.plan.Pending); t.app.terminal && left <= total {
		t.bar.show(int64(total-left), int64(total))
	}
}

// report prints the result even if some inputs failed, and then returns an error.
func (t *tally) report(summary batch.Summary, shardSource string) error {
	a := t.app
	result := batchResult{
		Computed: op.Computed{Device: summary.Device.ID, DeviceName: summary.Device.Name, Seconds: time.Since(a.started).Seconds()},
		Inputs:   len(t.plan.Items), OK: t.counts[batch.OK], Skipped: t.counts[batch.Skipped], Failed: t.counts[batch.Failed],
		Report: t.plan.Report(), ShardSource: shardSource,
		Outdated: append([]string{}, t.outdated...), Unaccounted: append([]string{}, t.plan.Unaccounted()...),
	}
	if summary.Items != nil && result.OK > 0 {
		result.Shares = map[string]float64{}
		for id, count := range summary.Items {
			result.Shares[id] = float64(count) / float64(result.OK)
		}
	}
	words := fmt.Sprintf("%s: %s done, %s skipped as unchanged, %s failed", op.Counted(result.Inputs, "input"),
		humanize.Comma(int64(result.OK)), humanize.Comma(int64(result.Skipped)), humanize.Comma(int64(result.Failed)))
	if shardSource != "" {
		result.Shard = fmt.Sprintf("%d/%d", t.plan.Shard.Index, t.plan.Shard.Count)
		words = fmt.Sprintf("Shard %s (%s) has %s", result.Shard, shardSource, words)
	}
	a.warnings = append(a.warnings, summary.Warnings...)
	if t.warned > 0 {
		a.warnf("%s (the report has the warnings of %s)", t.firstWarning, op.Counted(t.warned, "input"))
	}
	if len(result.Outdated) > 0 {
		a.warnf("fixes may change the result of %s (for example, %s): %s; add --redo-outdated to redo what is outdated",
			op.Counted(len(result.Outdated), "finished input"), t.firstFix, firstNames(result.Outdated, "outdated"))
	}
	if len(result.Unaccounted) > 0 {
		a.warnf("the present inputs and flags do not account for %s of earlier runs: %s",
			op.Counted(len(result.Unaccounted), "output"), firstNames(result.Unaccounted, "unaccounted"))
	}
	if err := a.report(result, withPlace(words, result.Computed)+"\n"+wrote(result.Report)); err != nil || result.Failed == 0 {
		return err
	}
	return fmt.Errorf("%s of %s failed; %s says why", humanize.Comma(int64(result.Failed)), op.Counted(result.Inputs, "input"), result.Report)
}

// firstNames leaves a long list to the key of the JSON result.
func firstNames(names []string, key string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and more, which the JSON key %q lists", strings.Join(names[:most], ", "), key)
}
