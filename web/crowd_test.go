package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// orbit returns one of many square views of the hills.
func orbit(number, side int) wire.Camera {
	sin, cos := math.Sincos(float64(number))
	return wire.Camera{Eye: geom.Vec3{6 + 8*cos, 6 + 8*sin, 8}, Target: geom.Vec3{6, 6, 0}, Up: geom.Vec3{0, 0, 1}, FOV: 60, Width: side, Height: side}
}

// bulky asks for a frame of 2 MiB, which no socket of shareViewer's holds.
var bulky = wire.Request{Camera: orbit(0, 512), Mode: "depth", Quality: "draft"}

// stallMidFrame reads the start of a hit map, and leaves the server writing the rest.
func stallMidFrame(client *viewerclient.Client) error {
	_, err := client.Send("cast", bulky)
	err = errors.Join(err, client.Conn.NetConn().(*net.TCPConn).SetReadBuffer(socketBytes))
	for start := make([]byte, 32); err == nil && !strings.Contains(string(start), "hit_map"); {
		var message io.Reader
		if _, message, err = client.Conn.NextReader(); err == nil {
			_, err = io.ReadFull(message, start)
		}
	}
	return err
}

// watch requires the first level of a model that follows the stale one, and the same hit maps as the presenter's.
func watch(client *viewerclient.Client, stale int, views []viewerclient.HitMap, first int) error {
	root, err := client.FirstLevel(stale)
	for i := first; err == nil && i < first+2; i++ {
		var got viewerclient.HitMap
		want := views[i%len(views)]
		got, err = client.Cast(orbit(i%len(views), want.Width), want.Mode, want.Quality)
		if err == nil && (root.Model != want.Model || got.Model != want.Model || !slices.Equal(got.Depth, want.Depth) || !slices.Equal(got.Color, want.Color)) {
			err = fmt.Errorf("a guest's first level, of model %d, or hit map %+v is not the presenter's %+v", root.Model, got.HitMap, want.HitMap)
		}
	}
	return err
}

// gather has a presenter change the size and change it back, before guests who watch, guests who vanish, and one
// who stops reading. It calls whileStuck when only that one is left.
func gather(t *testing.T, v sharedViewer, watching, vanishing int, whileStuck func()) {
	host, stuck := v.join(t, v.presenterURL), v.join(t, v.guestURL)
	defer stuck.Close()
	check(t, stallMidFrame(stuck))
	guests := make([]*viewerclient.Client, watching+vanishing)
	for i := range guests {
		guests[i] = v.join(t, v.guestURL)
	}
	check(t, host.AwaitScene(func(s wire.Scene) bool { return s.Guests == len(guests)+1 }))
	for round, size := range []float64{2 * sharedSize, sharedSize} {
		stale := host.Scene.Model
		for range 3 {
			_, castErr := stuck.Send("cast", bulky)
			_, tilesErr := stuck.Send("tiles", wire.Request{Model: stale, Tiles: slices.Repeat([]wire.TileID{{Layer: 1, Key: "r"}}, 4)})
			check(t, errors.Join(castErr, tilesErr))
		}
		_, err := host.Call("voxelize", wire.Request{Size: size})
		check(t, err)
		views := make([]viewerclient.HitMap, 5)
		for i := range views {
			views[i], err = host.Cast(orbit(i, 32), "shaded", "draft")
			check(t, err)
			if slices.Min(views[i].Depth) > 20 {
				t.Fatalf("view %d shows nothing", i)
			}
		}
		var group errgroup.Group
		for i, client := range guests {
			if i < watching {
				group.Go(func() error { return watch(client, stale, views, i) })
			} else if i%2 == round {
				group.Go(func() error {
					defer client.Close()
					return stallMidFrame(client)
				})
			}
		}
		check(t, group.Wait())
	}
	for _, client := range guests {
		client.Close()
	}
	check(t, host.AwaitScene(func(s wire.Scene) bool { return s.Guests == 1 }))
	whileStuck()
	stuck.Close()
	check(t, host.AwaitScene(func(s wire.Scene) bool { return s.Guests == 0 }))
	host.Close()
}

// deviceBytes returns the size of the buffers that are in use. On cpu they are part of the heap.
func deviceBytes(t *testing.T, dev *engine.Device) (bytes int64) {
	if dev.Info().ID == "cpu" {
		return 0
	}
	native := devicetest.GPU(dev)
	check(t, native.Run(context.Background(), func(*gpu.Job) error {
		pool := reflect.ValueOf(native).Elem().FieldByName("pool")
		bytes = pool.FieldByName("held").Int()
		for _, block := range pool.FieldByName("idle").Seq2() {
			bytes -= block.Elem().FieldByName("size").Int()
		}
		return nil
	}))
	return bytes
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFiftyClientsKeepTheirFramesAndLeaveNothingBehind(t *testing.T) {
	for _, spec := range []string{"cpu", "gpu"} {
		t.Run(spec, func(t *testing.T) {
			dev := openDevice(t, spec)
			v := shareViewer(t, dev)
			goroutines := runtime.NumGoroutine()
			requireGoroutines := func() {
				settles(t, func() error {
					if now := runtime.NumGoroutine(); now > goroutines {
						return fmt.Errorf("%d goroutines have become %d", goroutines, now)
					}
					return nil
				})
			}
			// A few clients first, so that the level includes what is made once: kernels, and staging buffers.
			gather(t, v, 1, 1, func() {})
			goroutines-- // The one that lists the devices ends after a presenter has come.
			requireGoroutines()
			heap, device := heapBytes(), deviceBytes(t, dev)
			requireDevice := func() {
				settles(t, func() error {
					if now := deviceBytes(t, dev); now > device {
						return fmt.Errorf("%d bytes on the device have become %d", device, now)
					}
					return nil
				})
			}
			gather(t, v, 38, 10, requireDevice)
			requireGoroutines()
			requireDevice()
			const slack = 1 << 20 // Half a bulky frame.
			if now := heapBytes(); now > heap+slack {
				t.Errorf("%d bytes of heap have become %d", heap, now)
			}
		})
	}
}

func TestThePresenterDoesNotQueueBehindGuests(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	host := v.join(t, v.presenterURL)
	guests := make([]*viewerclient.Client, 48)
	for i := range guests {
		guests[i] = v.join(t, v.guestURL)
	}
	var served atomic.Int32
	answers := make(chan error, len(guests))
	for i, client := range guests {
		id, err := client.Send("cast", wire.Request{Camera: orbit(i, 256), Mode: "shaded", Quality: "final"})
		check(t, err)
		go func() {
			_, err := client.Reply(id)
			served.Add(1)
			answers <- err
		}()
	}
	check(t, <-answers) // By now the others are waiting.
	for i := range 3 {
		_, err := host.Cast(orbit(i, 16), "shaded", "draft")
		check(t, err)
	}
	_, err := host.Call("voxelize", wire.Request{Size: 2 * sharedSize})
	check(t, err)
	if count := int(served.Load()); count > len(guests)/2 {
		t.Errorf("%d of %d waiting guests were served before the presenter", count, len(guests))
	}
}
