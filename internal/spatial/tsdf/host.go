package tsdf

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Host is a volume as plain data. Its values are those of a Volume's fields, for each of Blocks in turn.
type Host struct {
	Layout
	Blocks                  []Block
	Distance, Weight, Color []float32
}

// Read returns a copy of the volume, with its blocks in canonical order.
func (v *Volume) Read(ctx context.Context) (*Host, error) {
	if err := v.Check(); err != nil {
		return nil, err
	}
	if err := v.Flush(ctx); err != nil {
		return nil, err
	}
	need := memory.Need{Count: v.Len(), Each: v.BlockBytes(), What: "blocks of the volume", Remedy: memory.Say("use a larger voxel size")}
	if err := need.Check(v.Device.HostMemory); err != nil {
		return nil, err
	}
	order := v.Order()
	host := &Host{Layout: v.Layout, Blocks: make([]Block, len(order))}
	for i, slot := range order {
		host.Blocks[i] = v.Blocks[slot]
	}
	into := []*[]float32{&host.Distance, &host.Weight, &host.Color}
	for i, field := range v.fields() {
		values := memory.Large[float32](v.Len() * field.perBlock)
		if field.Buffer == nil {
			parallel.Copy(values, field.Host[:len(values)])
		} else if err := v.Device.GPU.Run(ctx, func(j *gpu.Job) error { return gpu.Download(j, values, field.Buffer) }); err != nil {
			return nil, err
		}
		gatherInPlace(values, field.perBlock, slices.Clone(order))
		*into[i] = values
	}
	return host, nil
}

// gatherInPlace makes row i what row order[i] was, and uses order up.
func gatherInPlace(values []float32, width int, order []uint32) {
	row := func(i uint32) []float32 { return values[int(i)*width:][:width] }
	held := make([]float32, width)
	for first := range uint32(len(order)) {
		if order[first] == first {
			continue
		}
		copy(held, row(first))
		at := first
		for order[at] != first {
			from := order[at]
			copy(row(at), row(from))
			order[at], at = at, from
		}
		copy(row(at), held)
		order[at] = at
	}
}

// FromHost puts a copy of a volume on a device. Its blocks may come in any order, which becomes that of their slots.
func FromHost(ctx context.Context, dev *device.Device, host *Host) (*Volume, error) {
	v, err := New(dev, host.Layout)
	if err != nil {
		return nil, err
	}
	n := len(host.Blocks)
	if len(host.Distance) != n*Samples || len(host.Weight) != n*Samples || len(host.Color) != n*Samples*host.channels() {
		return nil, fmt.Errorf("the volume has %d distances, %d weights and %d values of colour, which is not what its %d blocks hold",
			len(host.Distance), len(host.Weight), len(host.Color), n)
	}
	if err := v.Reserve(ctx, n); err != nil {
		return nil, err
	}
	if err := v.fill(ctx, host); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *Volume) fill(ctx context.Context, host *Host) error {
	for i, b := range host.Blocks {
		if !b.inRange() || v.Insert(b) != i {
			return fmt.Errorf("the volume's block %v is listed twice, or lies over %d blocks from its origin", b, MaxBlock)
		}
	}
	from := [][]float32{host.Distance, host.Weight, host.Color}
	for i, field := range v.fields() {
		if field.Buffer == nil {
			parallel.Copy(field.Host, from[i])
		} else if err := v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
			j.WriteBytes(field.Buffer, 0, device.Reinterpret[byte](from[i]))
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
