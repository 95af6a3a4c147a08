package denoise

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// noiseClass is "low noise" in LAS.
const noiseClass = 7

// marker gives noise its class in one array, which starts as the source's own, or else as zeros.
type marker struct {
	schema *geom.Cloud
	array  int
	stored record.Type
	// selector leaves out the withheld.
	selector *rasterize.Selector

	minPoints uint32
	// limits is nil if the scores are counts.
	limits []float64
	splits []int64
}

func newMarker(in, out *geom.Cloud, array, minPoints int) (*marker, error) {
	selector, err := rasterize.NewSelector(in, nil)
	stored := record.ElementType(record.Arrays(out)[array].Data)
	return &marker{schema: out, array: array, stored: stored, selector: selector, minPoints: uint32(minPoints), splits: in.RowSplits}, err
}

// countPassed returns how many scores are within their limits.
func (m *marker) countPassed(ctx context.Context, scores *regions.Result) (passed int, err error) {
	if m.limits == nil {
		err = eachRun(ctx, scores, m.splits, func(_ int, counts []uint32) { passed += len(counts) - countUpTo(counts, m.minPoints) })
	} else {
		err = eachRun(ctx, scores, m.splits, func(item int, means []float64) { passed += countUpTo(means, m.limits[item]) })
	}
	return passed, err
}

func countUpTo[T uint32 | float64](scores []T, limit T) (count int) {
	for _, score := range scores {
		if score <= limit {
			count++
		}
	}
	return count
}

func (m *marker) itemOf(row int) int {
	next, _ := slices.BinarySearch(m.splits, int64(row+1))
	return next - 1
}

func (m *marker) mark(ctx context.Context, block *device.Cloud, first int, scores []*device.Column) (*device.Cloud, error) {
	mark := m.markCPU
	if block.Device.GPU != nil {
		mark = m.markGPU
	}
	classes, err := mark(ctx, block, first, scores[0])
	if err != nil {
		return nil, err
	}
	return block.With(m.schema, map[int]*device.Column{m.array: classes}), nil
}

func (m *marker) markCPU(ctx context.Context, block *device.Cloud, first int, scores *device.Column) (*device.Column, error) {
	host, err := block.View(ctx)
	if err != nil {
		return nil, err
	}
	arrays, size := record.Arrays(host), m.stored.Size()
	noise := binary.LittleEndian.AppendUint64(nil, attribute.ClassBits(noiseClass, m.stored))[:size]
	column, counts, means := device.NewHostColumn(block.Device, m.stored, block.Len, 1), device.Values[uint32](scores), device.Values[float64](scores)
	return column, parallel.For(ctx, block.Len, coreRows, func(_, start, end int) {
		var isSelected [coreRows]bool
		m.selector.Mark(isSelected[:end-start], arrays, start)
		classes := column.Bytes[start*size : end*size]
		if clear(classes); m.array < len(arrays) {
			copy(classes, record.Bytes(arrays[m.array].Data)[start*size:])
		}
		for row, item := start, m.itemOf(first+start); row < end; row++ {
			for int(m.splits[item+1]) <= first+row {
				item++
			}
			isNoise := (counts != nil && counts.Host[row] <= m.minPoints) || (means != nil && means.Host[row] > m.limits[item])
			if isNoise && isSelected[row-start] {
				copy(column.Bytes[row*size:], noise)
			}
		}
	})
}

// markParams mirrors wgsl/denoise/mark.wgsl.
type markParams struct {
	Selector                             rasterize.SelectorParams
	NoiseBits                            uint64
	Count, Bytes, Items, MinPoints, _, _ uint32
}

func (m *marker) markGPU(ctx context.Context, block *device.Cloud, first int, scores *device.Column) (classes *device.Column, err error) {
	if err := block.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("noise")
		size := (block.Len*m.stored.Size() + 3) &^ 3
		arrays := gpu.Arrays{"scores": scores.Buffer, "result": j.Zeros(size)}
		if m.array < len(block.Columns) {
			j.Copy(arrays["result"], 0, block.Columns[m.array].Buffer, size)
		}
		params := markParams{
			Selector: m.selector.Bind(block, arrays), NoiseBits: attribute.ClassBits(noiseClass, m.stored),
			Count: uint32(block.Len), Bytes: uint32(m.stored.Size()), MinPoints: m.minPoints,
		}
		if m.limits != nil {
			firstItem, endItem := m.itemOf(first), m.itemOf(first+block.Len-1)+1
			var splits []uint32
			for _, split := range m.splits[firstItem:endItem] {
				splits = append(splits, uint32(max(0, int(split)-first)))
			}
			params.Items, arrays["splits"], arrays["limits"] = uint32(len(splits)), gpu.Upload(j, splits), gpu.Upload(j, m.limits[firstItem:endItem])
		}
		j.Launch(markKernel.With("COUNTS", m.limits == nil), gpu.Groups(block.Len, gpu.Threads), &params, arrays)
		classes = device.KeepColumn(j, block.Device, arrays["result"], m.stored, block.Len, 1)
		return nil
	}); err != nil {
		return nil, err
	}
	return classes, nil
}
