package gpu

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// openAs returns a device of the test's own. Whatever befalls it, it must be freed in the end.
func openAs(t *testing.T, adjust func(*Traits)) *Device {
	adapter := soundAdapter(t)
	before := wgpu.LiveHandles()
	d, err := Open(WithTraits(t.Context(), adjust), adapter, Options{})
	succeed(t, err)
	t.Cleanup(func() {
		d.waiter.hung.Store(false)
		d.Close()
		for pause := time.Millisecond; wgpu.LiveHandles() > before; pause *= 2 {
			if time.Sleep(pause); pause > 30*time.Second {
				t.Fatalf("%d native handles before, %d after", before, wgpu.LiveHandles())
			}
		}
	})
	return d
}

// befalling returns a context in which a mishap befalls the nth step of one kind.
func befalling(ctx context.Context, at Step, n int, mishap Mishap) context.Context {
	return WithMishaps(ctx, func(_ *Device, step Step) Mishap {
		if step == at {
			if n--; n == -1 {
				return mishap
			}
		}
		return NoMishap
	})
}

func asItIs(*Traits) {}

func TestADeviceThatNeverAnswersIsLost(t *testing.T) {
	for _, polled := range []bool{false, true} {
		d := openAs(t, func(traits *Traits) { traits.Polled = polled })
		succeed(t, fillAndCheck(t.Context(), d, 100, 1))
		d.traits.Patience = 2 * tick
		err := fillAndCheck(befalling(t.Context(), Waiting, 0, Hang), d, 100, 2)
		if !errors.Is(err, ErrDeviceLost) || !d.Lost() || !errors.Is(fillAndCheck(t.Context(), d, 4, 0), ErrDeviceLost) {
			t.Errorf("got %v, want ErrDeviceLost now and from then on", err)
		}
	}
}

func TestCancellingEndsAWaitAndTheDeviceGoesOnLater(t *testing.T) {
	for _, maps := range []wgpu.BufferUsage{0, wgpu.UsageMapRead | wgpu.UsageMapWrite} {
		d := openAs(t, func(traits *Traits) { traits.Maps = maps })
		ctx, cancel := context.WithCancel(t.Context())
		ctx = WithMishaps(ctx, func(_ *Device, step Step) Mishap {
			if step != Mapping {
				return NoMishap
			}
			cancel()
			return Hang
		})
		if err := fillAndCheck(ctx, d, 100, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
		brief, stop := context.WithTimeout(t.Context(), tick/2)
		if err := fillAndCheck(brief, d, 100, 1); !errors.Is(err, context.DeadlineExceeded) || d.Lost() {
			t.Errorf("the next job gave %v, want the end of its time", err)
		}
		stop()
		d.waiter.hung.Store(false)
		for range 2 { // a buffer that was left mapped would abort one of them
			succeed(t, fillAndCheck(t.Context(), d, 100, 2))
		}
	}
}

// It also runs under the race detector.
func TestAWaitThatWasGivenUpMayReportALoss(t *testing.T) {
	d := openAs(t, asItIs)
	ctx, cancel := context.WithCancel(t.Context())
	err := fillAndCheck(WithMishaps(ctx, func(_ *Device, step Step) Mishap {
		if step != Waiting {
			return NoMishap
		}
		cancel()
		return Hang
	}), d, 100, 1)
	go d.noteFault(wgpu.Fault{Lost: true, Message: "reset"}) // as the runtime would, on the goroutine that still waits
	for errors.Is(err, context.Canceled) {
		err = fillAndCheck(ctx, d, 100, 1)
	}
	if !errors.Is(err, ErrDeviceLost) || !d.Lost() {
		t.Errorf("got %v, want ErrDeviceLost", err)
	}
}

func TestClosingDoesNotHangWithTheDevice(t *testing.T) {
	d := openAs(t, asItIs)
	hung, ended := make(chan struct{}), make(chan error)
	ctx := WithMishaps(t.Context(), func(_ *Device, step Step) Mishap {
		if step != Waiting {
			return NoMishap
		}
		d.waiter.waited = closingTime - 2*tick
		close(hung)
		return Hang
	})
	go func() { ended <- fillAndCheck(ctx, d, 100, 1) }()
	<-hung
	d.Close()
	if err := <-ended; !errors.Is(err, ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}

func TestKilledWorkIsNeverTakenForDone(t *testing.T) {
	// It has a submission that only copies, one of two passes that nobody waits for, and a last one.
	job := func(read bool) func(*Job) error {
		return func(j *Job) (err error) {
			a, b := Upload(j, make([]uint32, 5000)), j.Alloc(16)
			j.Start()
			fill(j, a, 4, 1)
			j.Copy(b, 0, a, 16)
			fill(j, a, 4, 2)
			j.Start()
			if fill(j, a, 4, 3); read {
				if _, err = j.ReadWords(b, 0, 4); err == nil {
					err = errors.New("the read succeeded")
				}
			}
			return err
		}
	}
	for _, mishap := range []Mishap{Kill, KillPass} {
		for n := range 3 {
			for _, read := range []bool{false, true} {
				d := openAs(t, func(traits *Traits) { traits.Numbered, traits.Maps = true, 0 })
				succeed(t, d.Run(t.Context(), job(false)))
				if err := d.Run(befalling(t.Context(), Submitting, n, mishap), job(read)); !errors.Is(err, ErrDeviceLost) || !d.Lost() {
					t.Errorf("mishap %d at submission %d, read %v: got %v, want ErrDeviceLost", mishap, n, read, err)
				}
			}
		}
	}
}

func TestNumbersSurviveWorkThatIsDroppedOrCut(t *testing.T) {
	d := openAs(t, func(traits *Traits) { traits.Numbered = true })
	refusal := errors.New("refused")
	passes := func(err error) func(*Job) error {
		return func(j *Job) error {
			b := j.Alloc(inlineBytes)
			for i := range 3 * maxCommands {
				j.Stage([]string{"one", "two"}[i%2])
				if fill(j, b, 4, 0); i > 2*maxCommands {
					j.WriteBytes(b, 0, make([]byte, inlineBytes))
				}
			}
			return err
		}
	}
	if err := d.Run(t.Context(), passes(refusal)); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	ctx, _ := WithProfile(t.Context())
	succeed(t, d.Run(ctx, passes(nil)))
}

func stepsOf(ctx context.Context, t *testing.T, d *Device) (steps []Step) {
	succeed(t, fillAndCheck(WithMishaps(ctx, func(_ *Device, step Step) Mishap {
		if step >= Submitting {
			steps = append(steps, step)
		}
		return NoMishap
	}), d, 100, 1))
	return steps
}

func TestASmallJobOnAnNVIDIACardIsOneSubmissionAndOneMap(t *testing.T) {
	d := openAs(t, func(traits *Traits) {
		*traits = traitsOf(&wgpu.Adapter{Type: wgpu.AdapterDiscrete, Backend: "vulkan", VendorID: nvidia})
	})
	if got, want := stepsOf(t.Context(), t, d), []Step{Submitting, Mapping, Waiting, Waiting}; !slices.Equal(got, want) {
		t.Errorf("the steps are %v, want %v", got, want)
	}
}

func TestMetalIsAlwaysNumberedAndPolled(t *testing.T) {
	for _, kind := range []wgpu.AdapterType{wgpu.AdapterDiscrete, wgpu.AdapterIntegrated} {
		if traits := traitsOf(&wgpu.Adapter{Type: kind, Backend: "metal", VendorID: nvidia}); !traits.Numbered || !traits.Polled {
			t.Errorf("kind %d: got %+v", kind, traits)
		}
	}
}
