package web

import (
	"context"
	"encoding/csv"
	"iter"
	"math"
	"mime"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/raster"
	"github.com/voxcast/voxcast/voxel"
)

const autzen = "data/laz/autzen_trim.laz"

// export returns the content of a file that it has asked for.
func (d desk) export(request wire.Request) (wire.Exported, string) {
	d.t.Helper()
	file := headerOf[wire.Exported](d.t, d.do("export", request))
	status, content := exchange(d.t, http.MethodGet, d.url+"export?ticket="+file.Ticket, "")
	if again, _ := exchange(d.t, http.MethodGet, d.url+"export?ticket="+file.Ticket, ""); status != http.StatusOK || again != http.StatusNotFound {
		d.t.Fatalf("fetching %s gave %d, and then %d", file.Name, status, again)
	}
	return file, content
}

func TestAFilterHoldsForNodesVoxelsPicksAndTheCommand(t *testing.T) {
	cloud := surveyed(onMap)
	cloud.Attributes[0].Name = `pulse "width"`
	path := saved(t, "scan.npz", cloud)
	d, last := deskWith(t, path), cloud.Len()-1
	offered := headerOf[wire.Filterable](t, d.do("filterable", wire.Request{Layer: 1}))
	if want := []wire.Class{{Value: 2, Name: "Ground", Points: last}, {Value: 9, Name: "Water", Points: 1}}; !slices.Equal(offered.Classes, want) {
		t.Errorf("the classes are %v; want %v", offered.Classes, want)
	}
	if at := slices.IndexFunc(offered.Ranges, func(r wire.Range) bool { return r.Of == `pulse "width"` }); at < 0 || *offered.Ranges[at].Max != float64(last) {
		t.Errorf("the ranges are %v", offered.Ranges)
	}
	for _, c := range []struct {
		filter *wire.Filter
		keeps  func(row int) bool
	}{
		{&wire.Filter{Hide: []float64{3, 2, 0, 1}}, func(row int) bool { return row == last }},
		{&wire.Filter{Hide: []float64{2, 9}}, func(int) bool { return false }},
		{nil, func(row int) bool { return row > 0 }},
		{
			&wire.Filter{Hide: []float64{9}, Ranges: []wire.Range{{Of: `pulse "width"`, Min: new(20000.0)}, {Of: "z", Min: new(-0.5), Max: new(0.25)}}},
			func(row int) bool {
				return row >= 20000 && row < last && cloud.Point(row)[2] >= -0.5 && cloud.Point(row)[2] <= 0.25
			},
		},
	} {
		before := d.Scene.Layers[0]
		d.do("filter", wire.Request{Layer: 1, Filter: c.filter})
		nodes, xyz := d.allNodes(1), []float64{}
		for row := range cloud.Len() {
			p := cloud.Point(row)
			if _, has := nodes[p]; has != c.keeps(row) {
				t.Fatalf("under %+v, point %d is among the nodes: %t", c.filter, row, has)
			} else if has {
				xyz = append(xyz, p[:]...)
			}
		}
		grid := must(voxel.NewGrid(t.Context(), openDevice(t, "cpu"), geom.NewCloud(xyz), voxel.GridOptions{Size: sharedSize}))
		t.Cleanup(func() { check(t, grid.Close()) })
		if l := d.Scene.Layers[0]; l.Voxels != grid.Len() || l.Nodes.Revision == before.Nodes.Revision || l.Revision == before.Revision {
			t.Errorf("under %+v the layer is %+v; want %d voxels, and new revisions", c.filter, l, grid.Len())
		}
		for _, ofPoints := range []bool{false, true} {
			picked := headerOf[wire.Picked](t, d.do("pick", wire.Request{Camera: fromAbove(onMap), X: 40.1, Y: 90.1, Points: ofPoints, Radius: 1}))
			if (picked.Hit != nil) != (c.filter == nil) {
				t.Errorf("under %+v a pick gave %+v", c.filter, picked.Hit)
			}
		}
		d.do("cast", wire.Request{Camera: fromAbove(onMap), Mode: "shaded"})
	}
	d.handler.scene.options.Columns = 5
	line := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: fromAbove(onMap)})).Line
	if want := "voxcast filter " + path + " --where 'classification != 9 && `pulse \"width\"` >= 20000 && z >= -0.5 && z <= 0.25' --columns 5 "; !strings.HasPrefix(line, want) {
		t.Errorf("the command is %s; want %s…", line, want)
	}
	kept := d.Scene.Layers[0].Voxels
	for words, r := range map[string]wire.Range{"no attribute": {Of: "z > 0 || z"}, "swap": {Of: "z", Min: new(1.0), Max: new(0.0)}} {
		_, err := d.Call("filter", wire.Request{Layer: 1, Filter: &wire.Filter{Ranges: []wire.Range{r}}})
		if d.requireRefusal(err, words); d.Scene.Layers[0].Voxels != kept {
			t.Error("a refused filter has changed the layer")
		}
	}
}

func TestToolsUseEveryPointOfASampledSurvey(t *testing.T) {
	folder, points := tiled(t)
	d := deskWith(t)
	d.handler.scene.pointLimits = pointLimits{atOnce: 1000, first: 1000, held: 5000, heldBytes: 1 << 20}
	d.open(folder)
	d.awaitIndexes()
	check(t, os.Remove(filepath.Join(folder, "broken.laz")))
	d.do("filter", wire.Request{Layer: 1, Filter: &wire.Filter{Hide: []float64{9}}})
	// The line runs along a row of points, through two tiles.
	line := []geom.Vec3{onMap.Add(geom.Vec3{-1, 3, 0}), onMap.Add(geom.Vec3{30, 3, 0})}
	frame := d.do("profile", wire.Request{Vertices: line, Width: 0.05})
	profile, dots := headerOf[wire.Profile](t, frame), valuesOf[float32](t, frame, "dot")
	if !d.Scene.Layers[0].Sampled || profile.Points != 2*192 || len(dots) != 2*profile.Points || !slices.Equal(profile.Stations, []float64{0, 31}) {
		t.Fatalf("got %+v with %d numbers", profile, len(dots))
	}
	for dot := range slices.Chunk(dots, 2) {
		if want := math.Sin(math.Mod(float64(dot[0])-1, 12)) * math.Cos(1.5); math.Abs(profile.Low+float64(dot[1])-want) > 0.002 {
			t.Fatalf("the height at %v is %v; want %v", dot[0], profile.Low+float64(dot[1]), want)
		}
	}

	tiles, err := format.OpenTiles(t.Context(), must(filepath.Glob(filepath.Join(folder, "*"))), format.Options{})
	check(t, err)
	defer func() { check(t, tiles.Close()) }()
	outline := []geom.Vec3{onMap.Add(geom.Vec3{9, 9, 0}), onMap.Add(geom.Vec3{16, 10, 0}), onMap.Add(geom.Vec3{11, 15, 0})}
	polygon := geom.Polygon{{[2]float64(outline[0][:2]), [2]float64(outline[1][:2]), [2]float64(outline[2][:2])}}
	got := headerOf[wire.Volume](t, d.do("volume", wire.Request{Layer: 1, Vertices: outline}))
	want := must(raster.Volume(t.Context(), openDevice(t, "cpu"), tiles, raster.VolumeOptions{Size: got.CellSize, Level: got.Base, Polygons: []geom.Polygon{polygon}}))
	if math.Abs(got.Above-want.Above)+math.Abs(got.Below-want.Below)+math.Abs(got.Area-20) > 1e-6 || want.Above < 1 || !got.UsedGround || got.CellSize != 0.2 {
		t.Errorf("got %+v; want %+v", got, want)
	}
	if file, _ := d.export(wire.Request{Layer: 1, Of: "points"}); file.Points != points-4 || file.Name != "survey-part.laz" {
		t.Errorf("got %+v; want all %d points but the four of water", file, points)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNamesStayTextInAProfilesFileAndItsHeader(t *testing.T) {
	cloud := surveyed(onMap)
	cloud.Attributes[0].Name, cloud.Attributes[1].Name = `=1+1,"<b>"`, "station (foot)"
	d := deskWith(t)
	cloud.Georeference = &geom.Georeference{Unit: "foot"}
	const name = `a "b"; é`
	d.open(saved(t, "scan.npz", cloud))
	check(t, d.handler.AddCloud(t.Context(), name, cloud))
	request := wire.Request{Layer: 1, Of: "profile", Vertices: []geom.Vec3{onMap.Add(geom.Vec3{2, 0, 0}), onMap}, Width: 0.01}
	_, content := d.export(request)
	rows := must(csv.NewReader(strings.NewReader(content)).ReadAll())
	for _, want := range []string{"x", "profile station (foot)", "offset (foot)", `'=1+1,"<b>"`, "station (foot)"} {
		if !slices.Contains(rows[0], want) {
			t.Fatalf("the header %q lacks %q", rows[0], want)
		}
	}
	// The first point is withheld.
	station, row := slices.Index(rows[0], "profile station (foot)"), slices.Index(rows[0], `'=1+1,"<b>"`)
	for i, cells := range rows[1:] {
		if len(rows) != 33 || must(strconv.ParseFloat(cells[station], 64)) != float64(i)/16 || cells[row] != strconv.Itoa(32-i) {
			t.Fatalf("row %d of %d is %q", i, len(rows)-1, cells)
		}
	}

	request.Layer = 2
	file := headerOf[wire.Exported](t, d.do("export", request))
	response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, d.url+"export?ticket="+file.Ticket, nil))))
	check(t, response.Body.Close())
	if _, keys, err := mime.ParseMediaType(response.Header.Get("Content-Disposition")); err != nil || keys["filename"] != name+"-profile.csv" {
		t.Errorf("the file is called %q: %v", keys["filename"], err)
	}
}

const compareInLaspy = `
import sys, laspy, numpy
whole, part = laspy.read(sys.argv[1]), laspy.read(sys.argv[2])
x, y = numpy.asarray(whole.x), numpy.asarray(whole.y)
kept = whole.points[(x >= 636500.005) & (x <= 636900.005) & (y >= 849000.005) & (y <= 849200.005) & (whole.classification != 2) & (whole.intensity >= 20)]
assert 1000 < len(kept) == len(part.points), (len(kept), len(part.points))
assert (whole.header.scales == part.header.scales).all() and (whole.header.offsets == part.header.offsets).all()
systems = lambda las: {(r.record_id, r.record_data_bytes().rstrip(b"\0")) for r in las.vlrs if r.user_id == "LASF_Projection"}
assert systems(part) and systems(part) <= systems(whole), systems(part)
order = lambda points: numpy.lexsort((points.X, points.Y, points.Z, points.gps_time))
for name in whole.point_format.dimension_names:
    assert (numpy.asarray(kept[name])[order(kept)] == numpy.asarray(part[name])[order(part.points)]).all(), name
`

func TestLaspyReadsWhatIsClippedAndFiltered(t *testing.T) {
	readers := os.Getenv("VOXCAST_READERS")
	if readers == "" {
		sharedtest.Missing(t, "laspy", "VOXCAST_READERS is not set; use make test on Linux for x86-64")
	}
	whole, part := sharedtest.Path(t, autzen), filepath.Join(t.TempDir(), "part.laz")
	d := deskWith(t, whole)
	d.do("clip", wire.Request{Box: &wire.Box{Min: geom.Vec3{636500.005, 849000.005, 0}, Max: geom.Vec3{636900.005, 849200.005, 999}}})
	d.do("filter", wire.Request{Layer: 1, Filter: &wire.Filter{Hide: []float64{2}, Ranges: []wire.Range{{Of: "intensity", Min: new(20.0)}}}})
	file, content := d.export(wire.Request{Layer: 1, Of: "points"})
	check(t, os.WriteFile(part, []byte(content), 0o600))
	if output, err := exec.CommandContext(t.Context(), filepath.Join(readers, "bin", "python"), "-B", "-c", compareInLaspy, whole, part).CombinedOutput(); err != nil || len(file.Lost) > 0 {
		t.Errorf("%v, and %q is lost:\n%s", err, file.Lost, output)
	}
	d.do("clip", wire.Request{Box: &wire.Box{}})
	_, err := d.Call("export", wire.Request{Layer: 1, Of: "points"})
	d.requireRefusal(err, "no point of autzen_trim.laz is left")
}

// endless is a cloud that, once it is armed, says that a pass has begun and holds it until it is cancelled.
type endless struct {
	cloud   *geom.Cloud
	isArmed atomic.Bool
	begun   chan struct{}
}

func (e *endless) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if yield(e.cloud, nil) && e.isArmed.Load() {
			e.begun <- struct{}{}
			<-ctx.Done()
			yield(nil, ctx.Err())
		}
	}
}

func TestAnExportCanBeCalledOffAndLeavesNoFile(t *testing.T) {
	d := deskWith(t)
	d.handler.scene.pointLimits.atOnce = 10
	source := &endless{cloud: hills(onMap), begun: make(chan struct{})}
	check(t, d.handler.AddCloud(t.Context(), "hills", source))
	d.do("filterable", wire.Request{Layer: 1})
	d.awaitIndexes()
	list := uploadFolder(t)
	request := wire.Request{Layer: 1, Of: "points"}
	d.do("export", request) // Nobody fetches it.
	source.isArmed.Store(true)
	first := must(d.Send("export", request))
	<-source.begun
	second := must(d.Send("export", request))
	<-source.begun
	if !headerOf[wire.Done](t, must(d.Reply(first))).Superseded {
		t.Error("a newer export has not called off the older")
	}
	must(d.Send("stop_reading", wire.Request{Of: "export"}))
	if !headerOf[wire.Done](t, must(d.Reply(second))).Superseded {
		t.Error("the export was not stopped")
	}
	check(t, d.handler.Close())
	if left := list(); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}
