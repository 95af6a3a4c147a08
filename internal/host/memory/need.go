package memory

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// ErrTooLarge is engine.ErrTooLarge.
var ErrTooLarge = errors.New("too large")

// Need is memory that is about to be allocated: Count things, which What names in the plural, of Each bytes.
// Its methods take a device's HostMemory, or 0 for the default budget.
type Need struct {
	Count, Each int
	What        string
	// Later is what each will probably take besides, further on. It refuses nothing, but advice allows for it.
	Later int
	// Remedy says what to change, given how many would fit with some to spare. The default is to split the input.
	Remedy func(most int) string
}

// Say is a Remedy that does not depend on the room.
func Say(words string) func(int) string { return func(int) string { return words } }

// AtATime is the Remedy for a call that takes any number of things.
func AtATime(most int) string {
	return fmt.Sprintf("take at most %s at a time", humanize.Comma(int64(most)))
}

// unchecked is the size below which a need is met without a look at the heap.
const unchecked = 256 << 10

func (n Need) bytes() int64 { return int64(min(float64(n.Count)*float64(n.Each), math.MaxInt64/4)) }

// Reserve refuses the need, or keeps its room from other reservations until release is called. What has been allocated
// counts by itself, so a reservation is for the time of allocating, and must not be held around another.
func (n Need) Reserve(budget int64) (release func(), err error) {
	bytes := n.bytes()
	if bytes < unchecked {
		return func() {}, nil
	}
	process.Lock()
	defer process.Unlock()
	if err := n.fit(budget, process.reserved); err != nil {
		return func() {}, err
	}
	process.reserved += bytes
	return func() {
		process.Lock()
		defer process.Unlock()
		process.reserved -= bytes
	}, nil
}

// Check is Reserve for what is allocated at once, or within a reservation, or by later calls that reserve their shares.
func (n Need) Check(budget int64) error {
	if n.bytes() < unchecked {
		return nil
	}
	process.Lock()
	defer process.Unlock()
	return n.fit(budget, 0)
}

func (n Need) fit(budget, reserved int64) error {
	room := process.room(budget, reserved, n.bytes())
	if n.bytes() <= room {
		return nil
	}
	remedy := "split the input"
	if most := int(Spare(room)) / (n.Each + n.Later); n.Remedy != nil && most > 0 {
		remedy = n.Remedy(most)
	}
	return fmt.Errorf("%w: %s %s %s; %s", ErrTooLarge, humanize.Comma(int64(n.Count)), n.What, Shortfall(n.bytes(), room, "need"),
		orMore(remedy, process.whole(budget), Need{Count: n.Count, Each: n.Each + n.Later}.bytes(), room))
}

// Spare returns the part of some room that advice may count on, since the next run will not find quite the same.
func Spare(room int64) int64 { return room / 8 * 7 }

// Shortfall says, after its verb, that so many bytes exceed the room.
func Shortfall(bytes, room int64, verb string) string {
	return fmt.Sprintf("%s %s MiB of the host's memory, and there is room for %s MiB", verb, humanize.Comma(mebibytes(bytes)), humanize.Comma(room>>20))
}

// OrMore adds to a remedy the budget in which so many bytes would fit, if the process can have it.
func OrMore(remedy string, budget, bytes, room int64) string {
	process.Lock()
	defer process.Unlock()
	return orMore(remedy, process.whole(budget), bytes, room)
}

func orMore(remedy string, whole, bytes, room int64) string {
	enough := (whole - room + bytes) / 7 * 8
	more := "run it with more memory"
	if enough <= mostBudget() {
		more = fmt.Sprintf("raise --host-memory to %dMiB", mebibytes(enough))
	}
	return remedy + ", or " + more
}

func mebibytes(bytes int64) int64 { return (bytes-1)>>20 + 1 }
