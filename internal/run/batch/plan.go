package batch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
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
	// Steps say which fixes bear on the results.
	Steps []*op.Step
	Permissions
}

// Permissions let a batch replace what it would otherwise leave alone.
type Permissions struct {
	// Overwrite is for files that it did not make or that were changed since, and RedoOutdated for those from before a fix.
	Overwrite, RedoOutdated bool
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

	place, command string
	// records are those of all shards, and kept the shard's own.
	records, kept []record
	// inputs are the folded names in the folder that no output may take.
	inputs map[string]bool
}

// NewPlan finds the inputs, names their outputs, and sees which of those are there already.
func NewPlan(ctx context.Context, job Job) (plan *Plan, err error) {
	plan = &Plan{Job: job, place: input.Resolve(job.Folder)}
	if plan.command, err = digest(job.Words, job.Files); err != nil {
		return nil, err
	}
	// The records are read second. Another shard claims a name before it writes the file, so none of its files is missed.
	items, leftOut := Find(job.Inputs)
	maps.DeleteFunc(leftOut, func(place, _ string) bool { // An earlier run's pictures and reports are no news.
		return filepath.Dir(place) == plan.place && slices.Contains([]string{job.Suffix, ".jsonl"}, input.Extension(place))
	})
	plan.LeftOut = leftOut
	if plan.records, err = plan.readRecords(); err != nil {
		return nil, err
	}
	if err := plan.checkReport(); err != nil {
		return nil, err
	}
	if items = plan.withoutOwnFiles(items); len(items) == 0 {
		return nil, errors.New("the only inputs are outputs of this command in this --out, or files that it names; choose another --out")
	}
	plan.name(items)
	for _, item := range items {
		item.job = plan.command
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
	parallel.Do(len(plan.Items), func(i int) { plan.review(plan.Items[i]) })
	plan.Pending = slices.DeleteFunc(slices.Clone(plan.Items), func(item *Item) bool { return item.Fault != nil || item.finished != nil })
	return plan, nil
}

// review sees what earlier runs have left of an item.
func (p *Plan) review(item *Item) {
	if item.Fault != nil {
		return
	}
	if at := slices.IndexFunc(item.earlier, func(r record) bool { return r.isTrue(p.Folder, item) }); at >= 0 {
		item.outdated = item.earlier[at].Revisions.FixesSince(p.Steps, append([]string{item.Input}, p.Files...), item.Output)
		if len(item.outdated) == 0 || !p.RedoOutdated {
			item.finished = &item.earlier[at]
		}
	}
	for _, r := range item.earlier {
		for _, file := range slices.Concat(r.Files, r.Older) {
			isCurrent := item.finished != nil && slices.Contains(item.finished.Files, file)
			if !isCurrent && !slices.Contains(item.made, file) && file.isIn(p.Folder) {
				item.made = append(item.made, file)
			}
		}
	}
	item.Fault = p.checkName(item)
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
	return record{
		Version: stateVersion, Input: fileName(path), InputStamp: item.stamp, Name: fileName(filepath.Base(item.Output)),
		Extent: item.extent, Command: p.command, Older: item.made,
	}
}

// withoutOwnFiles drops the job's shared files and its outputs. A file that the user names is such an output only if
// this command made it from one of the inputs. Either is enough for one that a folder or glob leads to.
func (p *Plan) withoutOwnFiles(items []*Item) []*Item {
	listed, own, named := map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, argument := range p.Inputs {
		named[filepath.Base(argument)] = append(named[filepath.Base(argument)], filepath.Dir(argument))
	}
	for _, item := range items {
		listed[item.place] = true
	}
	for _, r := range p.records {
		isOfThisJob, isOfAnInput := p.isOfThisFormat(r) && cmp.Or(r.Command, p.command) == p.command, listed[p.placeOf(r)]
		isNamed := func(folder string) bool { return input.Resolve(folder) == p.place }
		if isOfThisJob && isOfAnInput || (isOfThisJob || isOfAnInput) && !slices.ContainsFunc(named[string(r.Name)], isNamed) {
			own[filepath.Join(p.place, string(r.Name))] = true
		}
	}
	for _, path := range p.Files {
		own[input.Resolve(path)] = true
	}
	return slices.DeleteFunc(items, func(item *Item) bool {
		name := filepath.Base(item.place)
		return own[item.place] || own[item.target] || filepath.Dir(item.place) == p.place && input.IsBatchReport(name)
	})
}

func (p *Plan) isOfThisFormat(r record) bool { return input.Extension(string(r.Name)) == p.Suffix }

// name gives each item its output, and its earlier records. An input that has moved brings them along.
func (p *Plan) name(items []*Item) {
	byPlace, byStamp := map[string]*Item{}, map[string]*Item{}
	for _, item := range items {
		if item.Fault == nil {
			byPlace[item.place], byStamp[filepath.Base(item.place)+item.stamp] = item, item
		}
	}
	p.inputs = p.inputsInFolder(items)
	given, holders := map[string]string{}, map[string]bool{}
	for _, r := range p.records {
		place, name := p.placeOf(r), folded(string(r.Name))
		if !p.isOfThisFormat(r) || p.inputs[name] {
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
	names := nameOutputs(slices.Compact(places), given, p.inputs, p.Suffix)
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
