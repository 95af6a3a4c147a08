package gpu

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	// Threads is the size of every kernel's workgroups: THREADS in wgsl/lib/launch.wgsl.
	Threads = 256
	// RoomyBytes is the workgroup memory that a variant with the flag ROOMY may take. Any other has the 16 KiB of WebGPU.
	RoomyBytes = 32 << 10

	maxParamsBytes = 512
	usualArrays    = 8    // so many fit on the stack
	maxGroups      = 1024 // cached bind groups
)

// compiled is a kernel's source and its pipelines, one for each pattern of segment counts.
type compiled struct {
	source    *shader.Source
	pipelines map[string]*pipeline
}

func (c *compiled) release() {
	for _, variant := range c.pipelines {
		variant.native.Release()
	}
}

type pipeline struct {
	native wgpu.Pipeline
	serial int
	cost   cost
}

// IsRoomy reports whether to launch ROOMY variants. An integrated GPU may have their memory, but has too few registers.
func (j *Job) IsRoomy() bool {
	return j.device.Limits.WorkgroupBytes >= RoomyBytes && (j.device.software || !j.device.pool.onHost)
}

// Groups returns how many workgroups cover n items at perGroup each.
func Groups(n, perGroup int) int { return parallel.Blocks(n, perGroup) }

// Launch records any number of independent workgroups of a kernel, compiling it on first use.
// Params is a value of fixed size that is laid out like the kernel's Params.
//
// The work is cut wherever a dispatch would pass the device's limit or a submission would run too long.
func (j *Job) Launch(kernel Kernel, workgroups int, params any, arrays Arrays) {
	if j.err != nil || workgroups == 0 {
		return
	}
	uniform, err := binary.Append(j.device.params[:0], binary.LittleEndian, params)
	if err != nil || len(uniform) > maxParamsBytes || len(uniform)%4 != 0 {
		j.fail(fmt.Errorf("kernel %s: %T cannot serve as its parameters", kernel.File, params))
		return
	}
	for name := range arrays {
		if !kernel.hasBuffer(name) {
			j.fail(fmt.Errorf("kernel %s declares no buffer %s", kernel.File, name))
			return
		}
	}
	load := max(kernel.load, 1)
	kernel, files := j.intercept(kernel.Loaded(0)) // a load makes no variant
	variant, group := j.prepare(kernel, files, arrays)
	if j.err != nil {
		return
	}
	j.dispatch(variant, group, j.costOf(kernel, variant, arrays), workgroups, load, make([]byte, 4), uniform)
}

// dispatch records the workgroups in as many pieces as it takes. Each piece's first is put at the start of header.
func (j *Job) dispatch(variant *pipeline, group wgpu.BindGroup, cost *cost, workgroups, load int, header, uniform []byte) {
	for first := 0; first < workgroups && j.err == nil; {
		count := min(workgroups-first, j.device.Limits.DispatchGroups, j.pace.room(cost, load))
		if count == 0 {
			j.fail(j.Flush())
			continue
		}
		j.pace.add(cost, count, load)
		binary.LittleEndian.PutUint32(header, uint32(first))
		offsets := [2]uint32{j.stash(header), j.stash(uniform)}
		j.record(command{stage: j.stage, pipeline: variant, group: group, offsets: offsets, workgroups: count})
		first += count
	}
}

// prepare returns the pipeline and bind group for a launch, or fails the job.
func (j *Job) prepare(kernel Kernel, files fs.FS, arrays Arrays) (*pipeline, wgpu.BindGroup) {
	d := j.device
	entry := d.kernels[kernel]
	if entry == nil {
		source, err := kernel.Assemble(files, d.flags)
		if err != nil {
			j.fail(err)
			return nil, 0
		}
		entry = &compiled{source: source, pipelines: map[string]*pipeline{}}
		d.kernels[kernel] = entry
	}
	return j.variantFor(kernel.File, entry, arrays, func(segments []int) *pipeline {
		variant, err := j.compile(kernel.File, "main", entry.source.Bind(segments), entry.source.Arrays, segments)
		if err != nil {
			j.fail(fmt.Errorf("compiling kernel %s: %w", kernel.File, err))
		}
		return variant
	})
}

// variantFor returns the pipeline for the segments that the buffers have, and their bind group. Compile makes one that
// is missing, or fails the job.
func (j *Job) variantFor(name string, entry *compiled, arrays Arrays, compile func(segments []int) *pipeline) (*pipeline, wgpu.BindGroup) {
	d := j.device
	var (
		segments = make([]int, 0, usualArrays)
		pattern  = make([]byte, 0, usualArrays)
		blocks   = make([]*block, 0, usualArrays)
	)
	for _, array := range entry.source.Arrays {
		buffer := arrays[array.Name]
		if buffer == nil {
			j.fail(fmt.Errorf("kernel %s: buffer %s is missing", name, array.Name))
		}
		if !j.usable(buffer) {
			return nil, 0
		}
		segments = append(segments, len(buffer.segments))
		pattern = binary.AppendUvarint(pattern, uint64(len(buffer.segments)))
		blocks = append(blocks, buffer.segments...)
	}
	if len(blocks) > d.Limits.StorageBindings {
		j.fail(fmt.Errorf("%w: the job needs %d buffers of up to %d MiB at once, but this device binds %d; use less input or another device",
			ErrTooLarge, len(blocks), d.Limits.BindingBytes>>20, d.Limits.StorageBindings))
		return nil, 0
	}
	variant := entry.pipelines[string(pattern)]
	if variant == nil {
		if variant = compile(slices.Clone(segments)); variant == nil {
			return nil, 0
		}
		entry.pipelines[string(pattern)] = variant
	}
	return variant, j.bind(variant, blocks)
}

func (j *Job) compile(name, entry, code string, arrays []shader.Array, segments []int) (*pipeline, error) {
	d := j.device
	bindings := []wgpu.BindingType{wgpu.BindUniform, wgpu.BindUniform}
	for i, array := range arrays {
		kind := wgpu.BindReadOnly
		if array.Writable {
			kind = wgpu.BindStorage
		}
		for range segments[i] {
			bindings = append(bindings, kind)
		}
	}
	j.reach(Compiling)
	native := d.native.NewPipelineAt(entry, name, code, bindings)
	if err := d.takeFault(); err != nil {
		native.Release()
		return nil, err
	}
	d.pool.made++
	return &pipeline{native: native, serial: d.pool.made, cost: cost{each: float64(firstGuess) / float64(d.width)}}, nil
}

// bind returns the bind group of blocks for a pipeline. Creating one costs more than the dispatch, so they are kept.
func (j *Job) bind(variant *pipeline, blocks []*block) wgpu.BindGroup {
	d := j.device
	key := binary.AppendUvarint(make([]byte, 0, 32), uint64(variant.serial))
	for _, b := range blocks {
		key = binary.AppendUvarint(key, uint64(b.serial))
	}
	if group, ok := d.groups[string(key)]; ok {
		return group
	}
	bindings := []wgpu.Binding{{Buffer: d.arena.native, Size: maxParamsBytes}, {Buffer: d.arena.native, Size: maxParamsBytes}}
	for _, b := range blocks {
		bindings = append(bindings, wgpu.Binding{Buffer: b.native, Size: b.size})
	}
	j.reach(Binding)
	group := d.native.NewBindGroup(variant.native, bindings)
	if err := d.takeFault(); err != nil {
		group.Release()
		j.fail(err)
		return 0
	}
	d.groups[string(key)] = group
	return group
}

// dropGroups forgets all bind groups. No work may be recorded.
func (d *Device) dropGroups() {
	for _, group := range d.groups {
		group.Release()
	}
	clear(d.groups)
}

// dropKernels forgets all that was compiled of our own kernels. No work may be recorded.
func (d *Device) dropKernels() {
	d.dropGroups()
	for _, kernel := range d.kernels {
		kernel.release()
	}
	clear(d.kernels)
}
