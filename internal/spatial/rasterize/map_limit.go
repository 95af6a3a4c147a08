package rasterize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/gaps"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// Past smallMap cells, a map has at most mostCellsAPoint for each point.
	smallMap, mostCellsAPoint = 1 << 26, 1000
	// Past doubtfulBytes of pages, a pass to look ahead is worth its time. One cause is a box that still grows, and has
	// so many cells for each point.
	doubtfulBytes, doubtfulCellsAPoint = 128 << 20, 16
	// allPages stands for every page of a box.
	allPages = math.MaxInt
)

// mapLimit says which dense rasters can be made of a cloud.
type mapLimit struct {
	totals
	dev       *device.Device
	selection *selection
	size      float64
	// points is at least the number of them.
	points int
	// A cell takes denseBytes in the result, and fillBytes more while that is filled.
	denseBytes, fillBytes int
	room                  int64
}

func newMapLimit(c *outofcore.Cloud, o MapOptions, s *selection, valueBytes int) (*mapLimit, error) {
	t, err := newTotals(o.options(), valueBytes == 8, s.isCoarse)
	l := &mapLimit{totals: t, dev: c.Device, selection: s, size: o.Size, points: c.Most, denseBytes: valueBytes}
	if o.Fill {
		l.fillBytes = gaps.BytesPerCell(c.Device.Host(), valueBytes)
	}
	l.room = memory.Room(l.dev.HostMemory, l.dev.HostBudget()/2)
	return l, err
}

// bytes returns the most that the host holds at a time: totals, then pages beside the result, then that while it is filled.
func (l *mapLimit) bytes(box image.Rectangle, pages int) float64 {
	paged := min(float64(pages), Area(pagesOf(box))) * PageCells
	dense := float64(l.denseBytes)
	return max(paged*float64(4*l.words), (paged+Area(box))*dense, Area(box)*(dense+float64(l.fillBytes)))
}

// objection says what is wrong with a box of cells, if anything is.
func (l *mapLimit) objection(box image.Rectangle, pages int, room int64) string {
	switch bytes := l.bytes(box, pages); {
	case max(box.Dx(), box.Dy()) > gaps.MaxSide:
		return "are more than a raster holds"
	case Area(box) > max(smallMap, mostCellsAPoint*float64(l.points)):
		return fmt.Sprintf("are over %s for each point", humanize.Comma(mostCellsAPoint))
	case bytes > float64(room):
		return memory.Shortfall(int64(bytes), room, "need")
	}
	return ""
}

var errDoubt = fmt.Errorf("%w: the raster outgrows its limit; use larger cells", gpu.ErrTooLarge)

// accept stops the work if the pages are too many already, or have taken much memory and may well become so.
func (l *mapLimit) accept(g growth) error {
	least := g.box.Inset(PageSide - 1) // Each outermost page has a point somewhere.
	if l.objection(least, g.pages, l.room) != "" {
		return errDoubt
	}
	isSpreading := g.isWider && g.pages*PageCells > doubtfulCellsAPoint*g.points
	if g.pages*l.pageBytes() > doubtfulBytes && (isSpreading || l.objection(least, allPages, l.room) != "") {
		return errDoubt
	}
	return nil
}

// withinLimit is Cloud for a raster that will be made dense. Headers lie, so it starts without knowing the extent.
// Only if the pages look like too many does it stop, and make a pass to find out.
func withinLimit[T Value](ctx context.Context, c *outofcore.Cloud, options Options, l *mapLimit) (*Raster[T], Tally, error) {
	options.accept = l.accept
	for {
		r, tally, err := Cloud[T](ctx, c, options)
		if err == nil {
			l.points = min(l.points, max(tally.Points, knownMost(c)))
			if tally.Far == 0 && l.objection(r.Extent, r.Pages(), l.room) == "" {
				return r, tally, nil
			}
			err = errDoubt
		}
		if !errors.Is(err, gpu.ErrTooLarge) {
			return nil, tally, err
		}
		o, failure := findOutline(ctx, c, l.selection, NewLattice(l.size), int(l.room)/l.pageBytes())
		if failure != nil {
			return nil, tally, failure
		}
		l.points = min(l.points, max(o.points, knownMost(c)))
		if refusal := l.refusal(o); refusal != nil || options.accept == nil || !errors.Is(err, errDoubt) {
			return nil, tally, cmp.Or(refusal, err)
		}
		options.accept = nil
	}
}

// knownMost is the number of points before any filter, or 0 if the source does not tell it.
func knownMost(c *outofcore.Cloud) int {
	if c.Most == math.MaxInt {
		return 0
	}
	return c.Most
}

// refusal returns nil if a raster of the outline is within the limit.
func (l *mapLimit) refusal(o *outline) error {
	if o.used == 0 {
		return nil
	}
	whole := o.bounds(0)
	cause := fmt.Sprintf("cells of size %g cannot reach from zero to points so far away", l.size)
	if box, ok := whole.cells(l.size); ok {
		objection := l.objection(box, o.pages, l.room)
		if objection == "" {
			return nil
		}
		cause = fmt.Sprintf("%s × %s cells of size %g %s", humanize.Comma(int64(box.Dx())), humanize.Comma(int64(box.Dy())), l.size, objection)
	}
	remedy := "use a larger size"
	for size := cells.SizeAbove(l.size); CheckSize(size) == nil; size = cells.SizeAbove(size) {
		if l.surelyFits(whole, size) {
			remedy = fmt.Sprintf("use a size of at least %g", size)
			break
		}
	}
	if rest, strays, example := o.withoutStrays(); strays > 0 {
		return fmt.Errorf("%w: %s, since %s far from the rest, at %.10g,%.10g; %s, or first filter --where '%s'",
			gpu.ErrTooLarge, cause, strayWords(strays), example[0], example[1], remedy, rest.condition())
	}
	return fmt.Errorf("%w: %s; %s", gpu.ErrTooLarge, cause, remedy)
}

func (l *mapLimit) surelyFits(b bounds, size float64) bool {
	box, ok := b.cells(size)
	return ok && l.objection(box, allPages, memory.Spare(l.room)) == ""
}

func strayWords(count int) string {
	if count == 1 {
		return "one stray point lies"
	}
	return fmt.Sprintf("%d stray points lie", count)
}
