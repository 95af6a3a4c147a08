package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/input"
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
	// Files are those that were written.
	Files []string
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

// ledger keeps a run's state and report. It is not safe for concurrent use.
type ledger struct {
	state, report *journal
}

// openLedger claims the items' names before any output is written, and reports the items that have no work to do.
func (p *Plan) openLedger() (l ledger, settled []Line, err error) {
	var records []record
	claimed := map[fileName]bool{}
	for _, item := range p.Items {
		if item.Fault != nil {
			settled = append(settled, Line{Version: reportVersion, Input: item.Input, Status: Failed, Error: item.Fault.Error()})
			continue
		}
		r := p.claim(item)
		if done := item.finished; done != nil {
			r.Job, r.Files, r.Result, r.Warnings = done.Job, done.Files, done.Result, done.Warnings
			settled = append(settled, p.lineOf(item, r, Skipped))
		}
		records, claimed[r.Name] = append(records, r), true
	}
	records = append(records, slices.DeleteFunc(p.kept, func(r record) bool { return claimed[r.Name] })...)
	if l.state, err = startJournal(filepath.Join(p.Folder, p.Shard.ownName()+stateSuffix), records); err == nil {
		l.report, err = startJournal(p.Report(), settled)
	}
	return l, settled, cannotRecord(err)
}

func (p *Plan) lineOf(item *Item, r record, status Status) Line {
	output := filepath.Join(p.Folder, string(r.Files[0].Name))
	return Line{Version: reportVersion, Input: item.Input, Output: output, Status: status, Warnings: r.Warnings, result: r.Result}
}

// conclude returns an outcome's line, and its record if the work succeeded.
func (p *Plan) conclude(item *Item, outcome Outcome, took time.Duration) (line Line, done *record) {
	r := p.claim(item)
	r.Job, r.Result, r.Warnings = item.job, outcome.Result, outcome.Warnings
	for _, path := range outcome.Files {
		if info, err := os.Stat(path); err == nil {
			r.Files = append(r.Files, stampedFile{fileName(filepath.Base(path)), outputStamp(info)})
		} else if outcome.Err == nil {
			outcome.Err = input.InFile(path, err)
		}
	}
	if outcome.Err == nil {
		line, done = p.lineOf(item, r, OK), &r
	} else {
		line = Line{Version: reportVersion, Input: item.Input, Status: Failed, Error: outcome.Err.Error()}
	}
	line.Seconds = took.Seconds()
	return line, done
}

func (l ledger) add(line Line, done *record) error {
	if done != nil {
		if err := l.state.add(done); err != nil {
			return cannotRecord(err)
		}
	}
	return cannotRecord(l.report.add(line))
}

func (l ledger) close() error { return errors.Join(l.state.close(), l.report.close()) }

func cannotRecord(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; make room in that folder, and the same command will go on from here", err)
}
