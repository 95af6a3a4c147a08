package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

const (
	stateVersion = 2
	ownPrefix    = ".voxcast-batch-"
	stateSuffix  = ".state"
)

// record is a line of a shard's state. It gives a name to an input, and once the work is done, says what came of it.
// That is written before the files get their names, so a kill leaves none that is unrecorded.
type record struct {
	Version int `json:"version"`
	// Input is relative to the output folder, so that the two can move together.
	Input      fileName      `json:"input"`
	InputStamp string        `json:"input_stamp"`
	Name       fileName      `json:"name"`
	Extent     *storedExtent `json:"extent,omitempty"`
	// Command is the digest of what was asked for. It is empty if that is not known.
	Command string `json:"command,omitempty"`
	// Older are files that earlier runs made from the input, and that may still be there.
	Older []stampedFile `json:"older,omitempty"`

	Revisions op.Revisions    `json:"revisions,omitempty"`
	Job       string          `json:"job,omitempty"`
	Files     []stampedFile   `json:"files,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Warnings  []string        `json:"warnings,omitempty"`
}

type stampedFile struct {
	Name  fileName `json:"name"`
	Stamp string   `json:"stamp"`
}

func stamped(path string, info fs.FileInfo) stampedFile {
	return stampedFile{fileName(filepath.Base(path)), outputStamp(info)}
}

// isIn reports whether the folder holds the file as it was written.
func (f stampedFile) isIn(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, string(f.Name)))
	return err == nil && outputStamp(info) == f.Stamp
}

// fileName is stored escaped, since a JSON string cannot hold a name that is not UTF-8.
type fileName string

func (n fileName) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: filepath.ToSlash(string(n))}).EscapedPath()), nil
}

func (n *fileName) UnmarshalText(text []byte) error {
	name, err := url.PathUnescape(string(text))
	*n = fileName(filepath.FromSlash(name))
	return err
}

// readState returns the last record of each name. It passes over a damaged line, whose work is then done again.
func readState(path string) ([]record, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, input.InFile(path, err)
	}
	var records []record
	seen := map[fileName]bool{}
	for _, line := range slices.Backward(bytes.Split(content, []byte("\n"))) {
		var r record
		err := json.Unmarshal(line, &r)
		if r.Version > stateVersion {
			return nil, fmt.Errorf("%s is of version %d, and this program reads %d; upgrade it, or choose another --out", path, r.Version, stateVersion)
		}
		if err == nil && r.Version > 0 && !seen[r.Name] && filepath.Base(string(r.Name)) == string(r.Name) {
			if r.Version == 1 {
				r.upgrade(path)
			}
			records, seen[r.Name] = append(records, r), true
		}
	}
	slices.Reverse(records)
	return records, nil
}

func isState(name string) bool {
	return strings.HasPrefix(name, ownPrefix) && strings.HasSuffix(name, stateSuffix)
}

// isTrue reports whether the record's files are as they were written, by this job from this input.
func (r *record) isTrue(folder string, item *Item) bool {
	if r.Job != item.job || r.InputStamp != item.stamp || string(r.Name) != filepath.Base(item.Output) {
		return false
	}
	return len(r.Files) > 0 && !slices.ContainsFunc(r.Files, func(file stampedFile) bool { return !file.isIn(folder) })
}

// journal is a file of JSON lines that grows by whole lines.
type journal struct {
	file *os.File
	size int64
}

// startJournal replaces the file with one of these lines.
func startJournal[Line any](path string, lines []Line) (*journal, error) {
	err := atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for _, line := range lines {
			if err := encoder.Encode(line); err != nil {
				return err
			}
		}
		return nil
	})
	j := new(journal)
	if err == nil {
		j.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err == nil {
		j.size, err = j.file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		return nil, input.InFile(path, err)
	}
	return j, nil
}

func (j *journal) add(line any) error {
	text, err := json.Marshal(line)
	if err != nil {
		return err
	}
	if _, err := j.file.WriteAt(append(text, '\n'), j.size); err != nil {
		_ = j.file.Truncate(j.size) // The first failure is the one to report.
		return input.InFile(j.file.Name(), err)
	}
	j.size += int64(len(text)) + 1
	return nil
}

func (j *journal) close() error {
	if j == nil {
		return nil
	}
	return j.file.Close()
}
