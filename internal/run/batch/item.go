package batch

import (
	"io/fs"
	"os"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/input"
)

// Item is one input.
type Item struct {
	// Input is the path as the user gave it, and Output the one that its result is written to.
	Input, Output string
	// Size is that of the input and its companions, in bytes.
	Size int64
	// Fault says why there is nothing to read, and then Output is empty.
	Fault error

	// place is the absolute path, with the links among its folders resolved; target has its own resolved too.
	place, target string
	stamp         string
	// job is the digest of all else that its output depends on.
	job string
	// extent is set if there is a buffer, and buffered if other tiles lie within it.
	extent   *storedExtent
	buffered *input.Buffered
	// earlier holds what the folder remembers of this input, and finished the record that is still true, if any.
	earlier  []record
	finished *record
	// made are the files that earlier runs made from it and that are unchanged, but for those of finished.
	made []stampedFile
	// outdated has the words of the fixes since it was finished.
	outdated []string
}

// Find returns an item for each input that files, folders and globs lead to, and the other files that they hold.
func Find(arguments []string) ([]*Item, input.LeftOut) {
	files, leftOut := input.Find(arguments)
	items := make([]*Item, len(files))
	parallel.Do(len(files), func(i int) {
		if items[i] = (&Item{Input: files[i].Path, Fault: files[i].Fault, place: files[i].Place}); files[i].Fault == nil {
			items[i].examine(files[i].Companions)
		}
	})
	return items, leftOut
}

// examine takes the input's stamp. That comes before its points are read, so a change in between shows at the next run.
func (item *Item) examine(companions []string) {
	info, err := os.Lstat(item.Input)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		item.target = input.Resolve(item.Input)
		info, err = os.Stat(item.Input)
	}
	if err != nil {
		item.Fault = input.InFile(item.Input, err)
		return
	}
	item.Size, item.stamp = info.Size(), inputStamp(info)
	for _, path := range companions {
		if info, err := os.Stat(path); err == nil {
			item.Size, item.stamp = item.Size+info.Size(), item.stamp+" "+inputStamp(info)
		}
	}
}

// weight is the bytes that the item comes to once it is read.
func (item *Item) weight() int64 { return input.Unpacked(item.Input, item.Size) }

func (item *Item) entry() input.Entry {
	if item.buffered == nil {
		return input.Entry{Name: item.Input}
	}
	return input.Entry{Name: item.Input, Value: item.buffered}
}
