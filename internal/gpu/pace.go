package gpu

import (
	"math"
	"time"
)

const (
	// submissionTime is the aim for one submission. Nothing can interrupt one, so this bounds how long a
	// cancellation, or the desktop on the same GPU, has to wait.
	submissionTime = 50 * time.Millisecond
	// Until a kernel has been timed, a workgroup is taken to cost this much.
	hardwareGuess = time.Microsecond
	softwareGuess = 100 * time.Microsecond
)

// pace estimates how long the work since the last wait takes, and corrects each kernel's cost by how long it took.
type pace struct {
	estimates map[*pipeline]float64 // nanoseconds
	total     float64
	started   time.Time
}

// room returns how many more workgroups of a kernel fit in this submission. An empty one always has room.
func (p *pace) room(kernel *pipeline) int {
	room := int(max(0, min((float64(submissionTime)-p.total)/kernel.cost, math.MaxInt32)))
	if p.total == 0 {
		return max(room, 1)
	}
	return room
}

func (p *pace) add(kernel *pipeline, workgroups int) {
	if p.estimates == nil {
		p.estimates = map[*pipeline]float64{}
	}
	estimate := kernel.cost * float64(workgroups)
	p.estimates[kernel] += estimate
	p.total += estimate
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
		kernel.cost = max(kernel.cost*math.Pow(ratio, estimate/largest), 1)
	}
}
