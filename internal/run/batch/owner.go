package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

const overwriteAdvice = "move it away, or give --overwrite"

// checkName refuses, before its work, an item that is new to the folder and finds its name taken.
func (p *Plan) checkName(item *Item) error {
	isClaimed := slices.ContainsFunc(item.earlier, func(r record) bool { return string(r.Name) == filepath.Base(item.Output) })
	if p.Overwrite || isClaimed || isGone(item.Output) {
		return nil
	}
	return fmt.Errorf("%s: %s is there already, and no batch made it from this input; %s", item.Input, item.Output, overwriteAdvice)
}

// checkReplaced refuses a finished file if anything would be lost with the one that has its name.
func (p *Plan) checkReplaced(item *Item, file atomicfile.Waiting) error {
	old, err := os.Lstat(file.Target)
	if err != nil || p.Overwrite {
		return nil //nolint:nilerr // If it is anything but a free name, the rename says so.
	}
	if old.Mode().IsRegular() && (slices.Contains(item.made, stamped(file.Target, old)) || isStartOf(file.Target, file.Draft)) {
		return nil
	}
	return fmt.Errorf("%s: %s has been changed, or no batch made it from this input; %s", item.Input, file.Target, overwriteAdvice)
}

// isStartOf reports whether one file holds nothing but the start of another, or all of it. That is so of an output
// which was only touched or copied, or which a power failure has cut short.
func isStartOf(part, whole string) bool {
	var files [2]*os.File
	for i, path := range []string{part, whole} {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer func() { _ = file.Close() }() // Nothing was written.
		files[i] = file
	}
	const chunk = 64 << 10
	for got, want := make([]byte, chunk), make([]byte, chunk); ; {
		n, end := io.ReadFull(files[0], got)
		if _, err := io.ReadFull(files[1], want[:n]); err != nil || !bytes.Equal(got[:n], want[:n]) {
			return false
		}
		if end != nil {
			return errors.Is(end, io.EOF) || errors.Is(end, io.ErrUnexpectedEOF)
		}
	}
}

// checkReport refuses to replace a file that only has the name of the report.
func (p *Plan) checkReport() error {
	file, err := os.Open(p.Report())
	if err != nil || p.Overwrite {
		_ = file.Close() // Nothing was written.
		return nil       //nolint:nilerr // If it is anything but a free name, writing the report says so.
	}
	defer func() { _ = file.Close() }()
	var first Line
	err = json.NewDecoder(file).Decode(&first)
	isCutShort := len(p.kept) > 0 && errors.Is(err, io.ErrUnexpectedEOF)
	if errors.Is(err, io.EOF) || isCutShort || err == nil && first.Version > 0 && first.Input != "" && first.Status != "" {
		return nil
	}
	return fmt.Errorf("%s is there already, and is not a batch's report; %s", p.Report(), overwriteAdvice)
}

// Unaccounted returns the shard's outputs that earlier runs have left, and that are neither an input of this one nor the
// result of any. Call it once the work has ended.
func (p *Plan) Unaccounted() (paths []string) {
	current := map[fileName]bool{}
	for _, item := range p.Items {
		if item.finished != nil {
			for _, file := range item.finished.Files {
				current[file.Name] = true
			}
		}
	}
	for _, r := range p.records {
		for _, file := range slices.Concat(r.Files, r.Older) {
			if !current[file.Name] && !p.inputs[folded(string(file.Name))] && p.Shard.Holds(string(r.Name)) && file.isIn(p.Folder) {
				paths = append(paths, filepath.Join(p.Folder, string(file.Name)))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
