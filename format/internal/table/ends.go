package table

import (
	"bytes"
	"io"

	"github.com/dustin/go-humanize/english"
)

const (
	// longRun of zero records is suspect in a file of any size. In a small one, a tenth of the records is.
	longRun = 16
	// The search for the last byte that is not zero starts with a page, since in a sound file it ends at once.
	firstSearchBytes, mostSearchBytes = 4 << 10, 1 << 20
)

// IsLongRun reports whether so many blank records, at the end of all rows, are more than chance would give.
func IsLongRun(run, rows int) bool { return run >= min(longRun, max(2, rows/10)) }

// WarnOfZeroTail warns if records of stride bytes, which are such things, end in a long run of zeros.
func (t *Table) WarnOfZeroTail(records io.ReaderAt, rows, stride int, thing string) {
	if run := ZeroTail(records, rows, stride); IsLongRun(run, rows) {
		t.WarnOfZeros(run, thing)
	}
}

// WarnOfZeroBytes is for a compressed file, whose zeros would decode as points that look real.
func (t *Table) WarnOfZeroBytes(file *io.SectionReader) {
	const longPadding = 256
	if run := file.Size() - withoutZeroTail(file, file.Size()); run > longPadding && t.Rows > 0 {
		t.WarnOfZeros(int(run), "byte")
	}
}

// WarnOfZeros is for a reader that finds the long run itself.
func (t *Table) WarnOfZeros(run int, thing string) {
	t.Warnf("ends in %s of nothing but zeros, as an unfinished copy or download does; check that it is complete", english.Plural(run, thing, ""))
}

// ZeroTail counts the records at the end that are all zero bytes.
func ZeroTail(records io.ReaderAt, rows, stride int) int {
	size := int64(rows) * int64(stride)
	return int((size - withoutZeroTail(records, size)) / int64(max(1, stride)))
}

// WarnOfUncounted warns if what follows the counted things has room for more. Padding with zeros or blanks does not count.
func (t *Table) WarnOfUncounted(data *io.SectionReader, end int64, stride int, thing string) {
	rest, step := io.NewSectionReader(data, end, data.Size()-end), int64(max(1, stride))
	filled := withoutZeroTail(rest, rest.Size())
	start, _ := io.ReadAll(io.NewSectionReader(rest, 0, min(filled, firstSearchBytes))) // A pass reports a fault.
	if more := min((filled+step-1)/step, rest.Size()/step); more > 0 && len(bytes.TrimSpace(start)) > 0 {
		t.WarnOfSurplus(int(more), thing)
	}
}

// WarnOfSurplus tells of so many things past a file's count.
func (t *Table) WarnOfSurplus(more int, thing string) {
	t.Warnf("has data for %s past its count, which is left out; correct the count, or export it again", english.Plural(more, thing, ""))
}

// withoutZeroTail returns the size of content up to its last byte that is not zero. It leaves a fault for a pass to report.
func withoutZeroTail(content io.ReaderAt, size int64) int64 {
	for step := int64(firstSearchBytes); size > 0; step = min(2*step, mostSearchBytes) {
		block := make([]byte, min(step, size))
		if n, _ := content.ReadAt(block, size-int64(len(block))); n < len(block) {
			break
		}
		kept := len(bytes.TrimRight(block, "\x00"))
		if size -= int64(len(block) - kept); kept > 0 {
			break
		}
	}
	return size
}
