package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// The kinds of fault that package format exports.
var (
	ErrUnknownFormat = errors.New("the format is unknown")
	ErrVersion       = errors.New("the file is from a newer version of Voxcast")
	ErrVolume        = errors.New("this is a fused volume, without points; `voxcast mesh` makes its surface")
)

// ErrNoVolume reports any other file where a volume is wanted.
var ErrNoVolume = OfKind(ErrUnknownFormat, errors.New("this is not a fused volume; `voxcast fuse` writes one to a .npz"))

// ErrTruncated reports a file that holds less than its header promises.
var ErrTruncated = errors.New("the file is cut short; copy or export it again")

// ErrWideRow reports rows of more than MaxRowBytes.
var ErrWideRow = fmt.Errorf("one point takes more than the limit of %d bytes; export fewer fields", MaxRowBytes)

// CheckRoom refuses a claim of count things, of at least size bytes each, that room bytes cannot hold.
func CheckRoom(count uint64, things string, size int, room int64) error {
	if room < 0 || (size > 0 && count > uint64(room)/uint64(size)) {
		return fmt.Errorf("the header promises %d %s, but %w", count, things, ErrTruncated)
	}
	return nil
}

// EndIsTruncation turns the end of input into ErrTruncated.
func EndIsTruncation(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTruncated
	}
	return err
}

// WithoutPath returns the bare cause of a failed file operation, for a message that names the file itself.
func WithoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// OfKind returns an error that has the words of err, and that errors.Is also takes for kind.
func OfKind(kind, err error) error { return kindError{err, kind} }

type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }
