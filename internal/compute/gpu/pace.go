package gpu

import (
	"encoding/binary"
	"math"
	"runtime"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	// submissionTime is the aim for one submission. Nothing can interrupt one, so this bounds how long a
	// cancellation, or the desktop on the same GPU, has to wait.
	submissionTime = 50 * time.Millisecond
	// Until a kernel has been timed, a device's width of its workgroups is taken to cost this much.
	firstGuess = 256 * time.Microsecond
	// mostWalks, times the device's width, is the most load of unbounded kernels in a submission, however quick the
	// last were: rays into the sky say nothing of the next ones.
	mostWalks = 64
	maxWalks  = 1024 // remembered costs of unbounded kernels
)

// widthOf guesses how many workgroups a device runs at once, since WebGPU does not say.
func widthOf(kind wgpu.AdapterType) int {
	switch kind {
	case wgpu.AdapterDiscrete:
		return 256
	case wgpu.AdapterSoftware:
		return runtime.GOMAXPROCS(0)
	}
	return 32
}

// Width returns about how many workgroups the device runs at once.
func (d *Device) Width() int { return d.width }

// cost is what has been learned of a kernel. An ordinary workgroup is a load of 1.
type cost struct {
	each float64 // nanoseconds for a load of 1
	// width is the device's for an unbounded kernel, and else 0. Fewer workgroups would take as long, and leave it partly idle.
	width int
}

// costOf returns the cost of a launch. An unbounded kernel's is learned anew for each scene, which is known by the
// buffers that earlier jobs have kept, and starts so high that the first submission holds one width of workgroups.
func (j *Job) costOf(kernel Kernel, variant *pipeline, arrays Arrays) *cost {
	if !kernel.unbounded {
		return &variant.cost
	}
	d := j.device
	var scene []byte
	for _, array := range d.kernels[kernel].source.Arrays {
		b := arrays[array.Name]
		if _, ours := j.owned[b]; !ours {
			scene = binary.AppendUvarint(scene, uint64(b.serial))
		}
	}
	if scene == nil {
		scene = binary.AppendUvarint([]byte{0}, uint64(d.pool.jobs))
	}
	key := string(binary.AppendUvarint(scene, uint64(variant.serial)))
	if d.walks[key] == nil {
		width := d.width
		if kernel.narrow {
			width *= Threads / NarrowThreads
		}
		d.walks[key] = &cost{each: float64(submissionTime) / float64(width), width: width}
	}
	return d.walks[key]
}

// pace estimates how long the work since the last wait takes, and corrects each kernel's cost by how long it took.
type pace struct {
	estimates map[*cost]float64 // nanoseconds
	total     float64
	walks     int // the load of unbounded kernels
	started   time.Time
}

// room returns how many more workgroups of a kernel fit in this submission. An empty one always has room.
func (p *pace) room(kernel *cost, load int) int {
	room := int(max(0, min((float64(submissionTime)-p.total)/(kernel.each*float64(load)), math.MaxInt32)))
	if kernel.width > 0 {
		room = min(room, max(0, mostWalks*kernel.width-p.walks)/load)
	}
	if p.total == 0 {
		return max(room, kernel.width, 1)
	}
	return room
}

func (p *pace) add(kernel *cost, workgroups, load int) {
	if p.estimates == nil {
		p.estimates = map[*cost]float64{}
	}
	estimate := kernel.each * float64(workgroups*load)
	p.estimates[kernel] += estimate
	p.total += estimate
	if kernel.width > 0 {
		p.walks += workgroups * load
	}
}

func (p *pace) start() {
	if p.started.IsZero() {
		p.started = time.Now()
	}
}

func (p *pace) learn() {
	if !p.started.IsZero() {
		p.correct(time.Since(p.started))
		*p = pace{}
	}
}

// correct scales costs towards the time taken, each by its share of the estimate.
func (p *pace) correct(took time.Duration) {
	ratio := max(float64(took)/p.total, 0.25) // one cheap submission must not make the next one huge
	if ratio > 1 && took < submissionTime/5 {
		return // a short submission is mostly overhead
	}
	largest := 0.0
	for _, estimate := range p.estimates {
		largest = max(largest, estimate)
	}
	for kernel, estimate := range p.estimates {
		kernel.each = max(kernel.each*math.Pow(ratio, estimate/largest), 1)
	}
}
