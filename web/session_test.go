package web

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/devicetest"
)

func TestFrameLayout(t *testing.T) {
	var header payload
	header.addUint8("a", []uint8{7})
	header.addInt32("b", []int32{-2})
	f, err := newFrame(header, header.parts...)
	check(t, err)
	want := "\x01\x00\x00\x00\x60\x00\x00\x00" +
		`{"arrays":{"a":{"type":"uint8","offset":0,"count":1},"b":{"type":"int32","offset":8,"count":1}}}` +
		"\x07\x00\x00\x00\x00\x00\x00\x00\xfe\xff\xff\xff\x00\x00\x00\x00"
	if got := string(bytes.Join(f, nil)); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// cellsOf returns the cells that cloud occupies at the level that a grid frame describes.
func cellsOf(cloud *geom.Cloud, grid gridHeader) map[[3]int32]bool {
	cells := map[[3]int32]bool{}
	for i := range cloud.Len() {
		var cell [3]int32
		for axis, offset := range cloud.Point(i).Sub(grid.Origin) {
			cell[axis] = int32(math.Floor(offset/grid.Size)) >> grid.Level
		}
		cells[cell] = true
	}
	return cells
}

func checkLevel(t *testing.T, cloud *geom.Cloud, level reply) (count int) {
	t.Helper()
	want, index := cellsOf(cloud, headerOf[gridHeader](t, level)), arrayOf[int32](t, level, "index")
	if len(index) != 3*len(want) || level.Arrays["color"].Count != 4*len(want) {
		t.Fatalf("got %s; want %d voxels", level.header, len(want))
	}
	for cell := range slices.Chunk(index, 3) {
		if !want[[3]int32(cell)] {
			t.Fatalf("cell %v is empty or repeated", cell)
		}
		delete(want, [3]int32(cell))
	}
	return len(index) / 3
}

func TestSliderRevoxelizesForItsOwnClient(t *testing.T) { devicetest.Each(t, checkSlider) }

func checkSlider(t *testing.T, dev *engine.Device) {
	cloud := hills(geom.Vec3{700000, 5000000, 0})
	_, url := serve(t, dev, cloud, Options{Name: "hills", Size: 0.25}, defaultLimits)
	c, levels := join(t, url)
	if s := c.scene; s.Name != "hills" || s.Device.ID != dev.Info().ID || s.Points != cloud.Len() || s.Sizes.Initial != 0.25 {
		t.Errorf("the scene is %+v", s)
	}
	fine := checkLevel(t, cloud, levels[0])
	c.send(voxelizeRequest(5, 0.5))
	c.send(castRequest(6, c.smallView()))
	if level := c.levels()[0]; level.ID != 5 || checkLevel(t, cloud, level) >= fine {
		t.Errorf("got %s; want grid 5 with fewer than %d voxels", level.header, fine)
	}
	if hitMap := headerOf[hitMapHeader](t, c.expect("hit_map")); hitMap.ID != 6 || hitMap.Grid != 5 {
		t.Errorf("got %+v; want hit map 6 of grid 5", hitMap)
	}
	if _, levels := join(t, url); checkLevel(t, cloud, levels[0]) != fine {
		t.Error("one client's slider changed another's grid")
	}
}

func TestGridOverBudgetIsSentCoarserAndCastExactly(t *testing.T) { devicetest.Each(t, checkOverBudget) }

func checkOverBudget(t *testing.T, dev *engine.Device) {
	cloud, tight := hills(geom.Vec3{}), defaultLimits
	tight.Voxels, tight.PreviewVoxels = 3000, 200
	_, url := serve(t, dev, cloud, Options{Size: 0.125}, tight)
	c, levels := join(t, url)
	if len(levels) != 2 || checkLevel(t, cloud, levels[0]) > tight.PreviewVoxels || checkLevel(t, cloud, levels[1]) > tight.Voxels {
		t.Fatalf("got %d levels; want two, each within its budget", len(levels))
	}
	grid := headerOf[gridHeader](t, levels[1])
	grid.Level = 0
	exact := cellsOf(cloud, grid)
	if grid.Voxels != len(exact) {
		t.Errorf("the header counts %d voxels; want the exact grid's %d", grid.Voxels, len(exact))
	}

	c.send(castRequest(1, c.smallView()))
	depths := arrayOf[float32](t, c.expect("hit_map"), "depth")
	camera, err := c.smallView().camera(tight)
	check(t, err)
	var hits, onExactCell int
	for i, depth := range depths {
		if math.IsInf(float64(depth), 1) {
			continue
		}
		hits++
		direction := camera.Unprojection().Apply(geom.Vec3{float64(i%camera.Width) + 0.5, float64(i/camera.Width) + 0.5, 1})
		p := camera.Eye.Add(direction.Scale(float64(depth) + 1e-4)).Sub(grid.Origin).Scale(1 / grid.Size)
		if exact[[3]int32{int32(p[0]), int32(p[1]), int32(p[2])}] {
			onExactCell++
		}
	}
	if hits < len(depths)/5 || onExactCell < hits*99/100 {
		t.Errorf("%d of %d rays hit, %d of them on a cell of the exact grid", hits, len(depths), onExactCell)
	}
}

func TestBadRequestsAreExplainedAndTheSessionGoesOn(t *testing.T) {
	_, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	c, _ := join(t, url)
	changedCast := func(change func(*request)) []byte {
		r := castRequest(1, c.smallView())
		change(&r)
		return encode(t, r)
	}
	for _, test := range []struct {
		message []byte
		want    string
	}{
		{[]byte{1}, "too short"},
		{[]byte("\x02\x00\x00\x00\x02\x00\x00\x00{}"), "version 2"},
		{[]byte("\x01\x00\x00\x00\xff\xff\xff\xff{}"), "ends inside"},
		{[]byte("\x01\x00\x00\x00\x01\x00\x00\x00{"), "not a valid request"},
		{encode(t, envelope{Type: "open"}), `"open"`},
		{encode(t, voxelizeRequest(1, 0)), "voxel size is 0"},
		{encode(t, voxelizeRequest(1, 1e300)), "voxel size is 1e+300"},
		{changedCast(func(r *request) { r.Mode = "x-ray" }), `"x-ray"`},
		{changedCast(func(r *request) { r.Camera.Width = 4097 }), "4097x64"},
		{changedCast(func(r *request) { r.Camera.Width, r.Camera.Height = 4096, 4096 }), "4096x4096"},
		{changedCast(func(r *request) { r.Camera.Height = -1 }), "96x-1"},
		{changedCast(func(r *request) { r.Camera.Eye = r.Camera.Target }), "eye and the target"},
	} {
		check(t, c.conn.WriteMessage(websocket.BinaryMessage, test.message))
		if got := c.expect("error").Message; !strings.Contains(got, test.want) {
			t.Errorf("got %q; want it to contain %q", got, test.want)
		}
	}
	check(t, c.conn.WriteMessage(websocket.TextMessage, []byte("{}")))
	c.expect("error")
	c.send(map[string]any{"type": "cast", "camera": c.smallView(), "mode": "depth", "unknown_key": true})
	c.expect("hit_map")
	check(t, c.conn.WriteMessage(websocket.BinaryMessage, make([]byte, defaultLimits.RequestBytes+1)))
	c.expectClose(websocket.CloseMessageTooBig)
}

func TestNewestRequestWins(t *testing.T) {
	handler, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	c, _ := join(t, url)
	check(t, handler.scene.jobs.Acquire(t.Context(), concurrentJobs))
	const last = 50
	for id := range uint32(last) {
		c.send(castRequest(id+1, c.smallView()))
	}
	// The reader itself answers this, so it has read all the others while the engine was held.
	c.send(envelope{Type: "unknown"})
	c.expect("error")
	handler.scene.jobs.Release(concurrentJobs)
	answered := c.expect("hit_map").ID
	if answered != last { // The worker had begun one.
		answered = c.expect("hit_map").ID
	}
	if answered != last {
		t.Errorf("the outdated request %d was answered", answered)
	}
}

func TestClientsThatNeverReadDelayNobody(t *testing.T) {
	handler, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	c, _ := join(t, url)
	for range concurrentJobs + 1 {
		stalled, _ := join(t, url)
		// Empty sky is quick to cast, and this much of it is more than a socket's buffers hold.
		sky := view{Eye: geom.Vec3{0, 0, 9}, Target: geom.Vec3{0, 1, 19}, Up: geom.Vec3{0, 0, 1}, FOV: 60, Width: 1920, Height: 1080}
		stalled.send(castRequest(1, sky))
		_, _, err := stalled.conn.NextReader()
		check(t, err)
		stalled.send(castRequest(2, c.smallView()))
	}
	c.send(castRequest(1, c.smallView()))
	c.expect("hit_map")
	check(t, handler.Close())
	c.expectClose(websocket.CloseGoingAway)
	dial(t, url).expectClose(websocket.CloseTryAgainLater)
}

func TestClientsPastTheLimitAreTurnedAwayUntilOneLeaves(t *testing.T) {
	single := defaultLimits
	single.Clients = 1
	_, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, single)
	first, _ := join(t, url)
	dial(t, url).expectClose(websocket.CloseTryAgainLater)
	check(t, first.conn.Close())
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if _, _, err := dial(t, url).conn.ReadMessage(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestBadInitialSizeIsAnError(t *testing.T) {
	dev := openDevice(t, "cpu")
	for _, size := range []float64{-1, math.NaN(), math.Inf(1), 1e-7} {
		if _, err := NewHandler(t.Context(), dev, hills(geom.Vec3{}), Options{Size: size}); err == nil {
			t.Errorf("size %g was accepted", size)
		}
	}
}
