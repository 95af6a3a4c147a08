package gpu

import (
	"encoding/binary"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

var serialKernel = Declare("gpu/serial", Writes("reached"))

// serials expose work that the system killed and the runtime took for done. On Metal each pass is a command buffer
// that may be killed alone, so the last dispatch of each takes the next number, and a gap stops the count for good.
// Each submission ends by copying the count to where the host can read it.
type serials struct {
	reached       Arrays
	receipt       slot
	sent, checked uint32
}

func (j *Job) prepareSerials() {
	d := j.device
	if !d.traits.Numbered || d.serials != nil {
		return
	}
	reached := j.newBlock(wgpu.UsageStorage|wgpu.UsageCopySrc, largestElement) // a new one holds zeros
	receipt := j.newBlock(d.download.usage, largestElement)
	if j.err == nil {
		d.serials = &serials{reached: Arrays{"reached": {device: d, segments: []*block{reached}}}, receipt: slot{block: receipt}}
	}
}

// numberPass ends the pass that is being recorded, if there is one.
func (j *Job) numberPass() {
	if last := len(j.commands) - 1; last >= 0 && j.commands[last].kind == dispatchCommand {
		j.number(j.commands[last].stage)
	}
}

func (j *Job) number(stage string) {
	s := j.device.serials
	if s == nil || j.err != nil {
		return
	}
	kernel, files := j.intercept(serialKernel)
	variant, group := j.prepare(kernel, files, s.reached)
	j.numbered++
	at := j.stash(binary.LittleEndian.AppendUint32(nil, s.sent+j.numbered))
	j.commands = append(j.commands, command{stage: stage, pipeline: variant, group: group, offsets: [2]uint32{at, at}, workgroups: 1})
}

// numberSubmission ends the recording. One that only copies gets a pass for its number.
func (j *Job) numberSubmission() {
	s := j.device.serials
	if s == nil || len(j.commands) == 0 {
		return
	}
	if j.numberPass(); j.numbered == 0 {
		j.number(untimed)
	}
	j.commands = append(j.commands, command{kind: copyCommand, dst: s.receipt.native, src: s.reached["reached"].segments[0].native, size: 4})
}

// checkSerials waits for all that was submitted, and loses the device unless it ran.
func (j *Job) checkSerials() {
	d, s := j.device, j.device.serials
	if s == nil || s.checked == s.sent {
		return
	}
	j.withMapped(&s.receipt, wgpu.MapRead, 0, 4, func(receipt []byte) {
		if s.checked = binary.LittleEndian.Uint32(receipt); s.checked != s.sent {
			d.noteLoss("the system stopped some of its work")
			j.fail(d.unusable())
		}
	})
}
