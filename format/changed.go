package format

import (
	"errors"
	"iter"
)

var errChanged = errors.New("the file has changed since it was opened; open it again once nothing is writing to it")

// Changed reports whether the file has been written to since Open. Its points can then no longer be read.
// One that was replaced under its name, or deleted, has not changed: it is still read as it was.
func (f *File) Changed() bool {
	if f.file == nil {
		return false
	}
	now, err := f.file.Stat()
	return err == nil && (now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime()))
}

// whileUnchanged makes a pass over the file fail if that has changed before it, or by its end.
func whileUnchanged[T any](f *File, pass iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if !f.Changed() {
			for value, err := range pass {
				if err != nil && f.Changed() {
					break
				}
				if !yield(value, err) || err != nil {
					return
				}
			}
		}
		if f.Changed() {
			var none T
			yield(none, errChanged)
		}
	}
}
