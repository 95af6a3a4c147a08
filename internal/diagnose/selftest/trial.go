package selftest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/tensor"
)

// trial is one run of a step. Like a test, a step ends at its first failure, here by a panic that attempt catches.
type trial struct {
	ctx    context.Context
	device *engine.Device
	random *rand.Rand
	held   []io.Closer
}

// attempt also catches the index out of range that a wrong kernel's output can cause on the host.
func attempt(ctx context.Context, device *engine.Device, run func(*trial)) (err error) {
	t := &trial{ctx: ctx, device: device, random: rand.New(rand.NewPCG(1, 2))}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case error:
			err = failure
		default:
			err = fmt.Errorf("%v", failure)
		}
		for _, closer := range slices.Backward(t.held) {
			err = errors.Join(err, closer.Close())
		}
	}()
	run(t)
	return nil
}

func failf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

// hold closes value when the step ends.
func hold[T io.Closer](t *trial, value T) T {
	t.held = append(t.held, value)
	return value
}

func upload[T tensor.Element](t *trial, values []T, shape ...int) *tensor.Array[T] {
	return hold(t, must(tensor.From(t.ctx, t.device, values, shape...)))
}

func download[T tensor.Element](t *trial, array *tensor.Array[T]) []T {
	return must(hold(t, array).Read(t.ctx))
}

func requireEqual[T comparable](what string, got, want []T) {
	requireAlike(what, got, want, func(a, b T) bool { return a == b })
}

func requireNear[G, W float32 | float64](what string, got []G, want []W, tolerance float64) {
	requireAlike(what, got, want, func(a G, b W) bool { return isNear(float64(a), float64(b), tolerance) })
}

func requireAlike[G, W any](what string, got []G, want []W, alike func(G, W) bool) {
	if len(got) != len(want) {
		failf("%s: there are %d values, not %d", what, len(got), len(want))
	}
	for i := range got {
		if !alike(got[i], want[i]) {
			failf("%s: value %d is %v, not %v", what, i, got[i], want[i])
		}
	}
}

// isNear is false for a NaN, and true for equal infinities.
func isNear(a, b, tolerance float64) bool { return a == b || math.Abs(a-b) <= tolerance }

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}
