package gpu

import (
	"context"
	"errors"
)

var probeKernel = Declare("gpu/probe", Writes("state"))

// ErrFaultyDriver is the one reason for which an adapter will never open, whatever else the machine is doing.
var ErrFaultyDriver = errors.New("its driver ends long loops early, which gives wrong results; update the driver, or run `voxcast setup --software`")

// probe refuses a driver that cuts long loops short without a word, as Mesa 22's software driver does after about
// 65,535 iterations.
func (d *Device) probe(ctx context.Context) error {
	const iterations = 70_000
	want := uint32(1)
	for i := range uint32(iterations) {
		want = (want*1664525 + i) ^ (want >> 15)
	}
	return d.Run(ctx, func(j *Job) error {
		state := j.Alloc(4)
		j.Launch(probeKernel, 1, uint32(iterations), Arrays{"state": state})
		got, err := j.ReadWords(state, 0, 1)
		if err == nil && got[0] != want {
			err = ErrFaultyDriver
		}
		return err
	})
}
