package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

const reportVersion = 1

// Status is what became of an input.
type Status string

// An input is Skipped if an earlier run's output still holds.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Outcome is what came of the work on an item.
type Outcome struct {
	// Drafts are the files that were written, which do not have their names yet.
	Drafts *atomicfile.Group
	// Result is the command's own JSON object, without the time.
	Result   json.RawMessage
	Warnings []string
	Err      error
}

// Line is a line of the report.
type Line struct {
	Version  int      `json:"version"`
	Input    string   `json:"input"`
	Output   string   `json:"output,omitempty"`
	Status   Status   `json:"status"`
	Seconds  float64  `json:"seconds"`
	Warnings []string `json:"warnings,omitempty"`
	Error    string   `json:"error,omitempty"`
	// Outdated has the words of the fixes that may change a skipped item's result.
	Outdated []string `json:"outdated,omitempty"`
	result   json.RawMessage
}

// MarshalJSON puts the result's keys after the line's own.
func (l Line) MarshalJSON() ([]byte, error) {
	type plain Line
	own, err := json.Marshal(plain(l))
	if rest := bytes.TrimPrefix(l.result, []byte("{")); err == nil && len(rest) > len("}") {
		return slices.Concat(own[:len(own)-1], []byte(","), rest), nil
	}
	return own, err
}

// ledger keeps a run's state and report.
type ledger struct {
	mu            sync.Mutex
	state, report *journal
}

// openLedger claims the items' names before any output is written, and reports the items that have no work to do.
func (p *Plan) openLedger() (l *ledger, settled []Line, err error) {
	l = new(ledger)
	var records []record
	claimed := map[fileName]bool{}
	for _, item := range p.Items {
		if item.Fault != nil {
			settled = append(settled, Line{Version: reportVersion, Input: item.Input, Status: Failed, Error: item.Fault.Error()})
			continue
		}
		r := p.claim(item)
		if done := item.finished; done != nil {
			r.Job, r.Revisions, r.Files, r.Result, r.Warnings = done.Job, done.Revisions, done.Files, done.Result, done.Warnings
			line := p.lineOf(item, r, Skipped)
			line.Outdated = item.outdated
			settled = append(settled, line)
		}
		records, claimed[r.Name] = append(records, r), true
	}
	records = append(records, slices.DeleteFunc(slices.Clone(p.kept), func(r record) bool { return claimed[r.Name] })...)
	if l.state, err = startJournal(filepath.Join(p.Folder, p.Shard.ownName()+stateSuffix), records); err == nil {
		l.report, err = startJournal(p.Report(), settled)
	}
	return l, settled, cannotRecord(err)
}

func (p *Plan) lineOf(item *Item, r record, status Status) Line {
	output := filepath.Join(p.Folder, string(r.Files[0].Name))
	return Line{Version: reportVersion, Input: item.Input, Output: output, Status: status, Warnings: r.Warnings, result: r.Result}
}

// draftRecord returns the record of work that has succeeded, unless its files may not take their names.
func (p *Plan) draftRecord(item *Item, outcome Outcome) (record, error) {
	r := p.claim(item)
	r.Job, r.Revisions, r.Result, r.Warnings = item.job, op.RevisionsOf(p.Steps), outcome.Result, outcome.Warnings
	for _, file := range outcome.Drafts.Waiting() {
		info, err := os.Stat(file.Draft)
		if err != nil {
			return r, input.InFile(file.Target, err)
		}
		if err := p.checkReplaced(item, file); err != nil {
			return r, err
		}
		r.Files = append(r.Files, stamped(file.Target, info))
	}
	return r, nil
}

// conclude records an outcome, publishes its files and returns its line. An error ends the run.
func (p *Plan) conclude(l *ledger, item *Item, outcome Outcome) (Line, error) {
	var r record
	failure := outcome.Err
	if failure == nil {
		r, failure = p.draftRecord(item, outcome)
	}
	if failure == nil {
		if err := l.add(l.state, r); err != nil {
			return Line{}, err
		}
		failure = outcome.Drafts.Publish()
	}
	if failure != nil {
		return Line{Version: reportVersion, Input: item.Input, Status: Failed, Error: failure.Error()}, nil
	}
	item.finished = &r
	return p.lineOf(item, r, OK), nil
}

func (l *ledger) add(to *journal, line any) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cannotRecord(to.add(line))
}

func (l *ledger) close() error { return errors.Join(l.state.close(), l.report.close()) }

func cannotRecord(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; make room in that folder, and the same command will go on from here", err)
}
