package batch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/input"
)

// Job is what a batch is asked to do.
type Job struct {
	// Inputs are files, folders and globs.
	Inputs []string
	// Folder takes the outputs, whose names end in Suffix, such as ".npz".
	Folder, Suffix string
	Shard          Shard
	// Words are what the user asked for, and Files are those that are read with every input. Neither may hold a default
	// or the program's version, or an upgrade would redo all that is finished.
	Words, Files []string
	// Buffer is the distance within which tiles lend each other their points, or 0. Columns is that of format.Options.
	Buffer  float64
	Columns int
}

// CheckFiles reports one of Files that is missing.
func (j Job) CheckFiles() error {
	for _, path := range j.Files {
		if _, err := os.Stat(path); err != nil {
			return input.InFile(path, err)
		}
	}
	return nil
}

// Plan is a shard's part of a job. Making one writes nothing.
type Plan struct {
	Job
	// Items are all of the shard's inputs, and Pending those among them that have work to be done.
	Items, Pending []*Item
	// LeftOut are the other files among the inputs.
	LeftOut input.LeftOut

	place string
	// kept are the shard's own records.
	kept []record
}

// NewPlan finds the inputs, names their outputs, and sees which of those are there already.
func NewPlan(ctx context.Context, job Job) (plan *Plan, err error) {
	plan = &Plan{Job: job, place: input.Resolve(job.Folder)}
	shared, err := digest(job.Words, job.Files)
	if err != nil {
		return nil, err
	}
	// The records are read second. Another shard claims a name before it writes the file, so none of its files is missed.
	items, leftOut := Find(job.Inputs)
	maps.DeleteFunc(leftOut, func(place, _ string) bool { // An earlier run's pictures and reports are no news.
		return filepath.Dir(place) == plan.place && slices.Contains([]string{job.Suffix, ".jsonl"}, filepath.Ext(place))
	})
	plan.LeftOut = leftOut
	records, err := plan.readRecords()
	if err != nil {
		return nil, err
	}
	if items = plan.withoutOwnFiles(items, records); len(items) == 0 {
		return nil, errors.New("the only inputs are outputs of an earlier batch in this --out, or files that the command names; choose another --out")
	}
	plan.name(items, records)
	for _, item := range items {
		item.job = shared
	}
	if job.Buffer > 0 {
		if err := plan.measure(ctx, items); err != nil {
			return nil, err
		}
		plan.findNeighbors(items)
	}
	plan.Items = slices.DeleteFunc(items, func(item *Item) bool {
		if item.Fault != nil {
			return !job.Shard.Holds(filepath.Base(item.Input))
		}
		return !job.Shard.Holds(filepath.Base(item.Output))
	})
	parallel.Do(len(plan.Items), func(i int) {
		item := plan.Items[i]
		if at := slices.IndexFunc(item.earlier, func(r record) bool { return r.isTrue(job.Folder, item) }); at >= 0 {
			item.finished = &item.earlier[at]
		}
	})
	plan.Pending = slices.DeleteFunc(slices.Clone(plan.Items), func(item *Item) bool { return item.Fault != nil || item.finished != nil })
	return plan, nil
}

// readRecords reads the state of every shard, since a rerun may have another number of them.
func (p *Plan) readRecords() (all []record, err error) {
	entries, err := os.ReadDir(p.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, input.InFile(p.Folder, err)
	}
	for _, entry := range entries {
		if !isState(entry.Name()) {
			continue
		}
		records, err := readState(filepath.Join(p.Folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		if all = append(all, records...); entry.Name() == p.Shard.ownName()+stateSuffix {
			p.kept = records
		}
	}
	return all, nil
}

func (p *Plan) placeOf(r record) string {
	if filepath.IsAbs(string(r.Input)) {
		return string(r.Input)
	}
	return filepath.Join(p.place, string(r.Input))
}

// claim returns the record that gives an item its name.
func (p *Plan) claim(item *Item) record {
	path, err := filepath.Rel(p.place, item.place)
	if err != nil { // It is on another drive.
		path = item.place
	}
	return record{Version: stateVersion, Input: fileName(path), InputStamp: item.stamp, Name: fileName(filepath.Base(item.Output)), Extent: item.extent}
}

// withoutOwnFiles drops the job's shared files and the folder's outputs. Those of an earlier step, with other inputs
// and another format, are fair inputs.
func (p *Plan) withoutOwnFiles(items []*Item, records []record) []*Item {
	listed, own := map[string]bool{}, map[string]bool{}
	for _, item := range items {
		listed[item.place] = true
	}
	for _, r := range records {
		if p.isOfThisFormat(r) || listed[p.placeOf(r)] {
			own[filepath.Join(p.place, string(r.Name))] = true
		}
	}
	for _, path := range p.Files {
		own[input.Resolve(path)] = true
	}
	return slices.DeleteFunc(items, func(item *Item) bool {
		name := filepath.Base(item.place)
		return own[item.place] || own[item.target] || filepath.Dir(item.place) == p.place && isReport(name)
	})
}

func (p *Plan) isOfThisFormat(r record) bool { return filepath.Ext(string(r.Name)) == p.Suffix }

// name gives each item its output, and its earlier records. An input that has moved brings them along.
func (p *Plan) name(items []*Item, records []record) {
	byPlace, byStamp := map[string]*Item{}, map[string]*Item{}
	for _, item := range items {
		if item.Fault == nil {
			byPlace[item.place], byStamp[filepath.Base(item.place)+item.stamp] = item, item
		}
	}
	inputs := p.inputsInFolder(items)
	given, holders := map[string]string{}, map[string]bool{}
	for _, r := range records {
		place, name := p.placeOf(r), folded(string(r.Name))
		if !p.isOfThisFormat(r) || inputs[name] {
			continue
		}
		if moved := byStamp[filepath.Base(place)+r.InputStamp]; byPlace[place] == nil && moved != nil && isGone(place) {
			place = moved.place
		}
		if item := byPlace[place]; item != nil {
			item.earlier = append(item.earlier, r)
		}
		if given[place] == "" && !holders[name] {
			given[place], holders[name] = string(r.Name), true
		}
	}
	places := slices.AppendSeq(slices.Collect(maps.Keys(byPlace)), maps.Keys(given))
	slices.Sort(places)
	names := nameOutputs(slices.Compact(places), given, inputs, p.Suffix)
	for place, item := range byPlace {
		item.Output = filepath.Join(p.Folder, names[place])
	}
}

// inputsInFolder returns the folded names that no output may take.
func (p *Plan) inputsInFolder(items []*Item) map[string]bool {
	var places []string
	for _, item := range items {
		places = append(places, item.place, item.target)
	}
	for _, path := range p.Files {
		places = append(places, input.Resolve(path))
	}
	names := map[string]bool{}
	for _, place := range places {
		if folded(filepath.Dir(place)) == folded(p.place) {
			names[folded(filepath.Base(place))] = true
		}
	}
	return names
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
