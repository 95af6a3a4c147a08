// Package atomicfile writes files that appear whole or not at all.
// Its errors give the cause alone, for the caller to put the path in front.
package atomicfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Write replaces the file at path with what fill writes. If anything fails, the old file is left as it was.
// A write-protected file is refused, and any other keeps its permissions. A symbolic link is written through.
func Write(path string, fill func(io.Writer) error) error {
	return WriteAt(context.Background(), path, func(file *File) error {
		buffered := bufio.NewWriter(io.NewOffsetWriter(file, 0))
		if err := fill(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}

// WriteAt is Write for content that is not made in order. If ctx is from Group.Collect, the file waits for that group.
func WriteAt(ctx context.Context, path string, fill func(*File) error) error {
	if group, ok := ctx.Value(groupKey{}).(*Group); ok {
		return group.write(path, fill)
	}
	var alone Group
	defer alone.Discard()
	if err := alone.write(path, fill); err != nil {
		return err
	}
	_, err := alone.publish()
	return err
}

// Check reports why Write could not start on path. It leaves nothing behind.
func Check(path string) error {
	if _, isReserved := reservedPrefix(path); isReserved {
		return nil
	}
	var trial Group
	defer trial.Discard()
	draft, err := trial.newDraft(path)
	if err == nil {
		draft.discard()
	}
	return err
}

// withoutPath drops the draft's name, which means nothing to the user, from a system error.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// explained words the failure of a write for the user.
func explained(err error) error {
	if isFull(err) {
		return fmt.Errorf("the disk is full (%w); free some space, or write to another disk", withoutPath(err))
	}
	return withoutPath(err)
}
