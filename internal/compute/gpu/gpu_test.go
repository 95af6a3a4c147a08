package gpu

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

type setup struct {
	budget int64
	// refused is how many faulty recordings the test makes. The runtime never frees the handle of one.
	refused int
}

// eachMode gives a test a device of its own, in full and in minimal mode, and checks that closing it leaves no native
// handle behind.
func eachMode(t *testing.T, s setup, run func(*testing.T, *Device)) {
	adapters, err := wgpu.Adapters()
	if len(adapters) == 0 {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	for name, minimal := range map[string]bool{"full": false, "minimal": true} {
		t.Run(name, func(t *testing.T) {
			before := wgpu.LiveHandles()
			var d *Device
			for _, adapter := range adapters {
				if d, err = Open(t.Context(), adapter, Options{Budget: s.budget, Minimal: minimal}); err == nil {
					break
				}
			}
			if err != nil {
				sharedtest.Missing(t, "a usable adapter", err)
			}
			run(t, d)
			d.Close()
			if after := wgpu.LiveHandles(); after > before+s.refused {
				t.Errorf("%d native handles before, %d after", before, after)
			}
		})
	}
}

var (
	fillKernel   = Declare("prim/fill", Writes("filled"))
	gatherKernel = Declare("prim/gather", Reads("source rows"), Writes("gathered"))
)

func fill(j *Job, b *Buffer, words int, word uint32) {
	vectors := Groups(words, 4)
	j.Launch(fillKernel, Groups(vectors, Threads), []uint32{uint32(vectors), word}, Arrays{"filled": b})
}

// fillAndCheck shows that a device works.
func fillAndCheck(ctx context.Context, d *Device, words int, word uint32) error {
	return d.Run(ctx, func(j *Job) error {
		b := j.Alloc(4 * words)
		fill(j, b, words, word)
		got, err := j.ReadWords(b, 0, words)
		if err == nil && slices.ContainsFunc(got, func(w uint32) bool { return w != word }) {
			return errors.New("a word was not filled")
		}
		return err
	})
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDataSurvivesStagingSegmentsAndCopies(t *testing.T) {
	eachMode(t, setup{budget: 4 << 20}, func(t *testing.T, d *Device) {
		d.Limits.BindingBytes = 300_000 // not a power of two, and larger than a staged chunk
		for _, n := range []int{0, 1, 1024, 1025, 75_000, 75_001, 200_003} {
			data := make([]uint32, n)
			for i := range data {
				data[i] = uint32(i) * 2654435761
			}
			succeed(t, d.Run(t.Context(), func(j *Job) error {
				shifted, wide := j.Zeros(4*(n+3)), make([]int64, n+3)
				j.Copy(shifted, 8, Upload(j, data), 4*n)
				err := j.Read(WidenedInto(wide, shifted))
				if !slices.EqualFunc(wide, slices.Concat([]uint32{0, 0}, data, []uint32{0}), func(a int64, b uint32) bool { return a == int64(b) }) {
					t.Errorf("%d words came back changed", n)
				}
				return err
			}))
		}
	})
}

func TestLaunchesPastTheDispatchLimitRunWhole(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		d.Limits.DispatchGroups = 3 // also makes more commands than one submission holds
		succeed(t, fillAndCheck(t.Context(), d, 1_000_000, 7))
	})
}

func TestMisuseIsAnErrorAndLeavesTheDeviceWorking(t *testing.T) {
	eachMode(t, setup{refused: 1}, func(t *testing.T, d *Device) {
		var freed *Buffer
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			freed = j.Alloc(16)
			return nil
		}))
		for want, work := range map[string]func(*Job){
			"already closed": func(j *Job) { fill(j, freed, 4, 0) },
			"another device": func(j *Job) { fill(j, &Buffer{}, 4, 0) },
			"is missing":     func(j *Job) { fill(j, nil, 4, 0) },
			"whole words":    func(j *Job) { j.Copy(j.Alloc(16), 2, j.Alloc(16), 8) },
			"inside a buffer": func(j *Job) {
				_, _ = j.ReadWords(j.Alloc(16), 4, 1)
			},
			"absent.wgsl":                  func(j *Job) { j.Launch(Declare("absent"), 1, uint32(0), nil) },
			"as its parameter":             func(j *Job) { j.Launch(fillKernel, 1, "text", nil) },
			"declares no buffer other":     func(j *Job) { j.Launch(fillKernel, 1, uint32(0), Arrays{"filled": j.Alloc(4), "other": nil}) },
			`declares no variant "TAGGED"`: func(j *Job) { j.Launch(gatherKernel.With("TAGGED", true), 1, uint32(0), nil) },
			`declares no variant "N=3"`:    func(j *Job) { j.Launch(Declare("prim/fill", Range("N", 1, 2)).Set("N", 3), 1, uint32(0), nil) },
			`declares no variant ""`:       func(j *Job) { j.Launch(Declare("prim/fill", OneOf("A", "B")), 1, uint32(0), nil) },
			"among its declared Writes":    func(j *Job) { j.Launch(Declare("prim/fill", Reads("filled")), 1, uint32(0), nil) },
			"compiling kernel": func(j *Job) {
				definedTwice := Declare("prim/fill", Writes("filled"), Constant("THREADS", 1))
				j.Launch(definedTwice, 1, uint32(0), Arrays{"filled": j.Alloc(4)})
			},
			"conflicting usages": func(j *Job) { // found only when the encoder finishes; submitting it would abort
				b := j.Alloc(16)
				j.Launch(gatherKernel, 1, []uint32{1, 1, 0}, Arrays{"source": b, "rows": b, "gathered": b})
			},
		} {
			err := d.Run(t.Context(), func(j *Job) error {
				work(j)
				return nil
			})
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want one line with %q", err, want)
			}
			succeed(t, fillAndCheck(t.Context(), d, 100, 1))
		}
	})
}

func TestEmptyWorkIsAccepted(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			empty := j.Zeros(0)
			j.Copy(empty, 0, Upload[uint32](j, nil), 0)
			j.Launch(fillKernel, 1, []uint32{0, 0}, Arrays{"filled": empty})
			return Download[uint32](j, nil, empty)
		}))
	})
}

func TestTooManySegmentsAreRefused(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		d.Limits.BindingBytes, d.Limits.StorageBindings = 4096, 4
		succeed(t, fillAndCheck(t.Context(), d, 4096, 5))
		if err := fillAndCheck(t.Context(), d, 4097, 5); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v, want ErrTooLarge", err)
		}
	})
}

func TestThePoolReusesBlocksAndKeepsToItsBudget(t *testing.T) {
	const budget = 4 << 20
	eachMode(t, setup{budget: budget}, func(t *testing.T, d *Device) {
		succeed(t, fillAndCheck(t.Context(), d, 500_000, 1))
		made := d.pool.made
		succeed(t, fillAndCheck(t.Context(), d, 499_000, 2))
		if d.pool.made != made {
			t.Errorf("a job of nearly the same size made %d new objects", d.pool.made-made)
		}
		for _, words := range []int{700_000, 600_000} { // each fits only once the last one's block has gone
			succeed(t, fillAndCheck(t.Context(), d, words, 3))
			if d.pool.held > budget {
				t.Errorf("the pool holds %d bytes", d.pool.held)
			}
		}
		for _, words := range []int{budget / 4, 1 << 40} {
			if err := d.Run(t.Context(), func(j *Job) error {
				j.Keep(j.Alloc(1024), j.Alloc(4*words))
				return nil
			}); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "budget is 4.0 MiB") {
				t.Errorf("got %v, want ErrTooLarge with the budget", err)
			}
		}
		for range idleJobs {
			succeed(t, d.Run(t.Context(), func(*Job) error { return nil }))
		}
		if fixed := d.arena.size + d.download.slots[0].size + d.download.slots[1].size; d.pool.held != fixed {
			t.Errorf("after many idle jobs the pool holds %d bytes, want %d", d.pool.held, fixed)
		}
	})
}

func TestAFailedAllocationShrinksTheBudget(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		err := d.Run(t.Context(), func(j *Job) error {
			d.trim(0)                                  // or giving up idle blocks would earn a second try
			d.noteFault(wgpu.Fault{OutOfMemory: true}) // as if the next allocation had raised it
			j.Alloc(64 << 20)
			return nil
		})
		if !errors.Is(err, ErrTooLarge) || d.Budget() > 65<<20 {
			t.Errorf("got %v and a budget of %d", err, d.Budget())
		}
		succeed(t, fillAndCheck(t.Context(), d, 1000, 1))
	})
}

func TestALostDeviceIsAnErrorWhereverItIsLost(t *testing.T) {
	for name, after := range map[string]func(*Job, *Buffer){
		"submit":   func(j *Job, b *Buffer) { fill(j, b, 4, 0) },
		"allocate": func(j *Job, _ *Buffer) { j.Alloc(1 << 20) },
		"upload":   func(j *Job, b *Buffer) { j.WriteBytes(b, 0, make([]byte, b.size)) },
		"download": func(j *Job, b *Buffer) { _, _ = j.ReadWords(b, 0, 5000) },
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, setup{refused: 1}, func(t *testing.T, d *Device) {
				err := d.Run(t.Context(), func(j *Job) error {
					b := Upload(j, make([]uint32, 5000))
					fill(j, b, 4, 0)
					_, err := j.ReadWords(b, 0, 5000)
					d.native.Destroy()
					after(j, b)
					return err
				})
				if !errors.Is(err, ErrDeviceLost) || !errors.Is(fillAndCheck(t.Context(), d, 4, 0), ErrDeviceLost) {
					t.Errorf("got %v, want ErrDeviceLost now and from then on", err)
				}
			})
		})
	}
}

// stopsAfter is a context that ends once it has been asked so many times.
type stopsAfter struct {
	context.Context
	left int
}

func (c *stopsAfter) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingStopsALaunchBetweenSubmissions(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		const words = 400_000
		var b *Buffer
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			b = j.Alloc(4 * words)
			fill(j, b, words, 1)
			j.Keep(b)
			return nil
		}))
		for _, variant := range d.kernels[fillKernel].pipelines {
			variant.cost.each = float64(submissionTime)
		}
		if err := d.Run(&stopsAfter{t.Context(), 3}, func(j *Job) error {
			fill(j, b, words, 2)
			return nil
		}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			got, err := j.ReadWords(b, 0, words)
			if got[0] != 2 || got[words-1] != 1 {
				t.Errorf("the first word is %d and the last %d; only the start should have run", got[0], got[words-1])
			}
			return err
		}))
	})
}

func TestFreeingAndAskingTheBudgetDoNotWaitForARunningJob(t *testing.T) {
	eachMode(t, setup{budget: 4 << 20}, func(t *testing.T, d *Device) {
		var b *Buffer
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			b = j.Alloc(1000)
			j.Keep(b)
			return nil
		}))
		if _, kept, err := d.Room(t.Context()); err != nil || kept != d.Footprint(1000) {
			t.Errorf("%d bytes are kept, want %d; %v", kept, d.Footprint(1000), err)
		}
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			b.Free()
			if d.Budget() != 4<<20 {
				t.Errorf("the budget is %d", d.Budget())
			}
			fill(j, b, 4, 0) // the running job may go on with it
			return nil
		}))
		if _, kept, err := d.Room(t.Context()); err != nil || kept != 0 {
			t.Errorf("%d bytes are kept after the free; %v", kept, err)
		}
	})
}

func TestAPanicGivesTheDeviceBack(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		func() {
			defer func() { _ = recover() }()
			_ = d.Run(t.Context(), func(j *Job) error {
				return j.Read(Readback{j.Alloc(4), 0, 4, func(int64, []byte) { panic("while mapped") }})
			})
		}()
		for range 2 { // once through each staging slot
			succeed(t, fillAndCheck(t.Context(), d, 4, 9))
		}
	})
}

func TestConcurrentJobsGetTheirOwnResultsAndErrors(t *testing.T) {
	eachMode(t, setup{refused: 8}, func(t *testing.T, d *Device) {
		var workers sync.WaitGroup
		for worker := range uint32(8) {
			workers.Go(func() {
				for range 300 { // more maps than a process may have callbacks
					if err := fillAndCheck(t.Context(), d, 64, worker); err != nil {
						t.Error(err)
					}
				}
				if err := d.Run(t.Context(), func(j *Job) error {
					b := j.Alloc(16)
					j.Copy(b, 8, b, 4)
					return nil
				}); err == nil {
					t.Error("a copy within one buffer passed")
				}
			})
		}
		workers.Wait()
	})
}

func TestAClosedDeviceRefusesWork(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		var b *Buffer
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			b = j.Alloc(4)
			j.Keep(b)
			return nil
		}))
		d.Close()
		b.Free()
		if err := fillAndCheck(t.Context(), d, 4, 0); !errors.Is(err, ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
	})
}

func TestAProfileTimesEachStage(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		if !slices.Contains(d.Features, wgpu.FeatureTimestamps) {
			sharedtest.Missing(t, "timestamps", "the adapter has none")
		}
		ctx, profile := WithProfile(t.Context())
		succeed(t, d.Run(ctx, func(j *Job) error {
			b := j.Alloc(4 << 20)
			for _, stage := range []string{"one", "two", "one"} {
				j.Stage(stage)
				fill(j, b, 1<<20, 0)
			}
			return nil
		}))
		if s := profile.Stages(); len(s) != 2 || s[0].Name != "one" || s[1].Name != "two" || min(s[0].Time, s[1].Time) <= 0 {
			t.Errorf("got stages %v", s)
		}
	})
}
