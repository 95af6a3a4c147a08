package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// maxPrograms is how many of its users' kernels a device keeps compiled. Any other is compiled again when it is used.
const maxPrograms = 32

// program is a user's kernel, which is known by its text.
type program struct {
	compiled
	text string
}

// keepPrograms frees all but those that were used last. No work may be recorded.
func (d *Device) keepPrograms(count int) {
	excess := len(d.programs) - count
	if excess <= 0 {
		return
	}
	d.dropGroups()
	for _, old := range d.programs[:excess] {
		old.release()
	}
	d.programs = slices.Delete(d.programs, 0, excess)
}

// Compile fails the job with a *shader.Error unless the device can run a user's kernel.
func (j *Job) Compile(p *shader.Program) {
	limits := j.device.Limits
	if j.fail(p.CheckLimits(limits.StorageBindings, limits.WorkgroupThreads, limits.WorkgroupBytes)); j.err != nil {
		return
	}
	arrays := Arrays{}
	for _, array := range p.Arrays {
		arrays[array.Name] = j.Alloc(0)
	}
	j.prepareProgram(p, arrays)
}

func (j *Job) prepareProgram(p *shader.Program, arrays Arrays) (*pipeline, wgpu.BindGroup) {
	d, entry := j.device, &program{compiled{&p.Source, map[string]*pipeline{}}, p.Text}
	if at := slices.IndexFunc(d.programs, func(kept *program) bool { return kept.text == p.Text }); at >= 0 {
		entry = d.programs[at]
		d.programs = slices.Delete(d.programs, at, at+1)
	}
	d.programs = append(d.programs, entry)
	return j.variantFor(p.File, &entry.compiled, arrays, func(segments []int) *pipeline {
		code, err := p.Bind(segments)
		if err != nil {
			j.fail(fmt.Errorf("%w: %w", ErrTooLarge, err))
			return nil
		}
		compile := func(code string) (*pipeline, string) {
			if j.fail(j.ctx.Err()); j.err != nil {
				return nil, ""
			}
			variant, err := j.compile(shader.ProgramLabel, shader.ProgramEntry, code, p.Arrays, segments)
			refusal, isRefused := errors.AsType[runtimeError](err)
			if !isRefused {
				j.fail(err)
			}
			return variant, string(refusal)
		}
		variant, refusal := compile(code)
		if variant == nil && j.err == nil {
			j.fail(p.Explain(refusal, code, func(trial string) string {
				variant, refusal := compile(trial)
				if variant != nil {
					variant.native.Release()
				}
				return refusal
			}))
		}
		return variant
	})
}

// RunProgram runs a user's kernel, which has passed Compile on this device, and returns how long that took.
// Parameters are the words of all its Parameters.
func (j *Job) RunProgram(p *shader.Program, launch shader.Launch, parameters []uint32, arrays Arrays) time.Duration {
	if j.err != nil || launch.Items == 0 {
		return 0
	}
	variant, group := j.prepareProgram(p, arrays)
	if j.Flush() != nil {
		return 0
	}
	// Nothing is known of its cost, which may even depend on a parameter, so each run starts as a walk does.
	unknown := &cost{each: float64(submissionTime) / float64(j.device.width), width: j.device.width}
	uniform, _ := binary.Append(nil, binary.LittleEndian, parameters) // words always encode
	started := time.Now()
	j.dispatch(variant, group, unknown, Groups(launch.Items, p.Threads), 1, p.Header(launch), uniform)
	j.fail(j.Flush())
	return time.Since(started)
}
