package outofcore

import (
	"context"
	"math"
	"runtime"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// Below so many rows, a budget counts as too small.
	fewestRows = 1 << 8
	// sortBytes is what a point takes while it is sorted and reduced, beside its columns and their results.
	sortBytes = 56
	// A GPU sorts in at least sortArrays of a word for each point. From stockedRows on, they take milliseconds to create.
	sortArrays, stockedRows = 6, 1 << 24
	// A block on cpu stays in the cores' caches from one step to the next. One on a GPU makes its round trips negligible.
	coreBlockRows, gpuBlockRows = 1 << 15, 1 << 23
	// Parts that are larger than this are no faster.
	cpuPartRows, gpuPartRows = 1 << 22, 1 << 25
)

type mostRowsKey struct{}

// WithMostRows returns a context in which no more points than that count as fitting, so that tests can cut small clouds.
func WithMostRows(ctx context.Context, rows int) context.Context {
	return context.WithValue(ctx, mostRowsKey{}, max(rows, fewestRows))
}

func mostRowsOf(ctx context.Context) int {
	if rows, ok := ctx.Value(mostRowsKey{}).(int); ok {
		return rows
	}
	return math.MaxInt
}

// RowBytes is what one point takes with all its values.
func RowBytes(schema *geom.Cloud) int { return record.Plain(schema).Stride }

// capacity returns how many of the cloud's points the device has room to sort and reduce at once, as things stand.
func (c *Cloud) capacity(ctx context.Context) (int, error) {
	return c.RowsThatFit(ctx, 2*RowBytes(c.Schema)+sortBytes)
}

// RowsThatFit returns how many of the cloud's points the device has room for as things stand, at so many bytes each.
func (c *Cloud) RowsThatFit(ctx context.Context, bytesEach int) (int, error) {
	widest, mostValues := 1, 1
	for _, array := range record.Arrays(c.Schema) {
		width := record.Width(array.Shape)
		widest, mostValues = max(widest, width*max(4, record.ElementType(array.Data).Size())), max(mostValues, width)
	}
	rows := min(mostRowsOf(ctx), device.MaxElements/max(3, mostValues))
	g := c.Device.GPU
	if g == nil {
		return max(fewestRows, min(rows, int(hostRoom(c.Device)/4*3)/bytesEach)), nil
	}
	_, kept, err := g.Room(ctx)
	// A kernel has up to eight buffers, and binds each in segments.
	bound := int(g.Limits.BindingBytes) * max(1, int(g.Limits.StorageBindings)/8)
	return max(fewestRows, min(rows, int(g.Usable()-kept)/bytesEach, bound/widest)), err
}

// BlockRows is the size that Blocks picks. It leaves room for the blocks of several steps, and for whatever collects them.
func (c *Cloud) BlockRows(ctx context.Context) (int, error) {
	capacity, err := c.capacity(ctx)
	rows := gpuBlockRows
	if c.Device.GPU == nil {
		rows = coreBlockRows * runtime.GOMAXPROCS(0)
	}
	return max(fewestRows, min(rows, capacity/4)), err
}

// PartRows returns how many points make a part as fast as it gets.
func PartRows(dev *device.Device) int {
	if dev.GPU == nil {
		return cpuPartRows
	}
	return gpuPartRows
}

// spillMemory returns how much of the host's budget may hold spilled points, before they go to a file.
func spillMemory(dev *device.Device) int64 { return hostRoom(dev) / 4 }

// isSpare reports whether half of the host's budget would still be free after so many bytes.
func isSpare(dev *device.Device, bytes int) bool {
	wanted := dev.HostBudget()/2 + int64(bytes)
	return memory.Room(dev.HostMemory, wanted) >= wanted
}

// hostRoom is what other steps, layers and items have left of the host's budget. However little, a stream may go on.
func hostRoom(dev *device.Device) int64 {
	const least = 16 << 20
	budget := dev.HostBudget()
	return min(budget, max(least, memory.Room(dev.HostMemory, budget/2)))
}

// reserve keeps the host's room to sort and reduce a cloud from the items that run beside this one.
func (c *Cloud) reserve() (release func(), err error) {
	need := memory.Need{Count: c.most(), Each: RowBytes(c.Schema) + sortBytes, What: "points"}
	if c.Device.GPU != nil {
		need.Count = 0
	} else if !c.isHeld {
		need.Each += RowBytes(c.Schema)
	}
	return need.Reserve(c.Device.HostMemory)
}
