package format_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

// e57QuarterTurn is 90 degrees about z, then a shift of (10,0,0).
const e57QuarterTurn = `<pose type="Structure"><rotation type="Structure"><w type="Float">0.7071067811865476</w><x type="Float"/><y type="Float"/>
<z type="Float">0.7071067811865476</z></rotation><translation type="Structure"><x type="Float"> 1e+001 </x><y type="Float"/><z type="Float"/></translation></pose>`

func TestE57PosesPlaceTheirOwnScans(t *testing.T) {
	scan := e57OnX([]float64{1}, e57Singles("nor:normalX", 1), e57Singles("nor:normalY", 0), e57Singles("nor:normalZ", 0))
	farShift := `<pose><rotation><w/><x/><y/><z/></rotation><translation><y type="Float">5000000.005</y></translation></pose>`
	longQuaternion := `<pose><rotation><w>3</w><x>3</x><y>3</y><z>3</z></rotation></pose>`
	cloud := cloudOf(t, e57File(scan.with(e57QuarterTurn), scan, scan.with(farShift), scan.with(longQuaternion)))
	for i, want := range []geom.Vec3{{10, 1, 0}, {1, 0, 0}, {1, 5000000.005, 0}, {0, 1, 0}} {
		near(t, "point", cloud.Point(i), &want, 1e-12)
	}
	normals := geom.NewCloud(attribute(t, cloud, "normals").([]float32))
	for i, want := range []geom.Vec3{{0, 1, 0}, {1, 0, 0}, {1, 0, 0}, {0, 1, 0}} {
		near(t, "normal", normals.Point(i), &want, 1e-7)
	}
}

func TestE57SphericalAndInvalidPoints(t *testing.T) {
	spherical := e57Scan{fields: []e57Field{
		e57Integers("sphericalRange", 0, 5000, 2000, 3000, 1000, 1000).scaled(0.001, 0), e57Doubles("sphericalAzimuth", math.Pi/2, 0, 0, 0),
		e57Doubles("sphericalElevation", 0, math.Pi/6, 0, 0), e57Integers("sphericalInvalidState", 0, 2, 0, 0, 1, 2),
	}}
	cloud := cloudOf(t, e57File(spherical.with(e57QuarterTurn), e57OnX([]float64{4, 5}, e57Integers("cartesianInvalidState", 0, 2, 2, 0))))
	for i, want := range map[int]geom.Vec3{0: {8, 0, 0}, 1: {10, 1.5 * math.Sqrt(3), 1.5}, 5: {5, 0, 0}} {
		near(t, "point", cloud.Point(i), &want, 1e-12)
	}
	equal(t, cloud.Points.Data.([]float64)[6:15], slices.Repeat([]float64{math.NaN()}, 9))
}

func TestE57FieldsOfEveryWidthAcrossUnevenPackets(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 7))
	const points = 2500
	scan, want := e57OnX(make([]float64, points)), map[string]string{}
	for width := range 65 {
		span := ^uint64(0) >> (64 - width)
		minimum, values := -int64(span/2)-1, make([]int64, points)
		for i := range values {
			values[i] = minimum + int64(random.Uint64()&span)
		}
		name := fmt.Sprint("bits", width)
		scan.fields, want[name] = append(scan.fields, e57Integers(name, minimum, minimum+int64(span), values...)), fmt.Sprint(values)
	}
	scan.share = func(field int) int { return random.IntN(2) * random.IntN(1500-20*field) }
	cloud := cloudOf(t, e57File(scan))
	for name, values := range want {
		if fmt.Sprint(attribute(t, cloud, name)) != values {
			t.Errorf("%s differs", name)
		}
	}
}

func e57Colors(maximum int64, rgb ...int64) []e57Field {
	return []e57Field{e57Integers("colorRed", 0, maximum, rgb[0]), e57Integers("colorGreen", 0, maximum, rgb[1]), e57Integers("colorBlue", 0, maximum, rgb[2])}
}

func e57MixedScans() []e57Scan {
	return []e57Scan{
		e57OnX([]float64{1}, append(e57Colors(255, 255, 51, 0), e57Integers("intensity", 0, 2047, 2000), e57Doubles("timeStamp", 1e9+0.25))...),
		{fields: []e57Field{e57Integers("intensity", 0, 1)}},
		e57OnX([]float64{2, 3}, e57Field{`<note type="String"/>`, 8, []uint64{0, 0}}, e57Integers("intensity", -100, 100, -7, 7),
			e57Field{`<echo type="Structure"><width type="Float" precision="single"/></echo>`, 32, []uint64{0x3f000000, 0}},
			e57Integers("gain", -4, 4, -4, 1).scaled(0.5, 100)),
	}
}

func TestE57ScansWithDifferentFieldsJoin(t *testing.T) {
	const system = `<coordinateMetadata type="String"><![CDATA[LOCAL_CS["site"]]]></coordinateMetadata>` +
		`<images2D type="Vector"><vectorChild type="Structure"/></images2D></e57Root>`
	none := math.NaN()
	equal(t, cloudOf(t, e57Paged(e57Logical(e57MixedScans(), "</e57Root>", system))), geom.Cloud{
		Points: geom.NewArray([]float32{1, 0, 0, 2, 0, 0, 3, 0, 0}, 3, 3),
		Colors: []float32{1, 0.2, 0, 0, 0, 0, 0, 0, 0}, PartlyColored: true,
		Attributes: []geom.NamedArray{
			named("intensity", []int16{2000, -7, 7}, 3), named("time", []float64{1e9 + 0.25, none, none}, 3), named("scan_index", []uint8{0, 2, 2}, 3),
			named("echo_width", []float32{float32(none), 0.5, 0}, 3), named("gain", []float64{none, 98, 100.5}, 3),
		},
		Omitted:      []string{"the E57 file's images"},
		Georeference: &geom.Georeference{WKT: `LOCAL_CS["site"]`},
	})
	equal(t, cloudOf(t, e57File()).Points.Shape, []int{0, 3})
}

func TestAnE57ScanWithoutColoursDarkensNoVoxel(t *testing.T) {
	scans := e57File(e57OnX([]float64{1, 21}), e57OnX([]float64{2}, e57Colors(255, 255, 51, 0)...), e57OnX([]float64{3}, e57Colors(255, 0, 0, 0)...))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		grid, err := voxel.NewGrid(t.Context(), dev, open(t, save(t, scans)), voxel.GridOptions{Size: 10})
		check(t, err)
		defer func() { check(t, grid.Close()) }()
		voxels, err := grid.Read(t.Context())
		check(t, err)
		equal(t, fmt.Sprintf("%d %.3f", voxels.Counts, voxels.Colors), "[3 1] [0.500 0.100 0.000 0.000 0.000 0.000]")
	})
}

func TestE57ColorFollowsItsLimits(t *testing.T) {
	limits := func(least, most int) (xml string) {
		for _, channel := range []string{"Red", "Green", "Blue"} {
			xml += fmt.Sprintf("<color%sMinimum>%d</color%[1]sMinimum><color%[1]sMaximum>%[3]d</color%[1]sMaximum>", channel, least, most)
		}
		return "<colorLimits>" + xml + "</colorLimits>"
	}
	one := func(fields []e57Field) e57Scan { return e57OnX([]float64{0}, fields...) }
	floats := func(white float64) e57Scan {
		return one([]e57Field{e57Doubles("colorRed", white), e57Doubles("colorGreen", white/5), e57Doubles("colorBlue", 0)})
	}
	for name, scans := range map[string][]e57Scan{
		"12 bits":               {one(e57Colors(4095, 4095, 819, 0))},
		"8 bits in 16":          {one(e57Colors(65535, 255, 51, 0))},
		"stated limits":         {one(e57Colors(65535, 1200, 300, 100)).with(limits(100, 1100))},
		"empty limits":          {one(e57Colors(255, 255, 51, 0)).with(limits(0, 0))},
		"floats to 255":         {floats(255)},
		"a scale for each scan": {one(e57Colors(255, 255, 51, 0)), one(e57Colors(65535, 65535, 13107, 0)), floats(1)},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, cloudOf(t, e57File(scans...)).Colors, slices.Repeat([]float32{1, 0.2, 0}, len(scans)))
		})
	}
}

func TestE57ComesInPieces(t *testing.T) {
	xs := make([]float64, 100_000)
	for i := range xs {
		xs[i] = float64(i)
	}
	pieces, points := 0, 0
	for piece, err := range open(t, save(t, e57File(e57OnX(xs), e57OnX(xs)))).Pieces(t.Context()) {
		check(t, err)
		for i := range piece.Len() {
			if piece.Point(i) != (geom.Vec3{xs[points%len(xs)]}) {
				t.Fatalf("point %d is %v", points, piece.Point(i))
			}
			points++
		}
		pieces++
	}
	equal(t, []int{pieces, points}, []int{3, 200_000})
}

func TestE57Refusals(t *testing.T) {
	scans := []e57Scan{e57OnX(make([]float64, 300), e57Integers("ring", 0, 3, make([]int64, 300)...))}
	good, logical := e57File(scans...), e57Logical(scans)
	edited := func(edits ...string) string { return e57Paged(e57Logical(scans, edits...)) }
	patched := func(at int, value any) string {
		return e57Paged(logical[:at] + pack(value) + logical[at+len(pack(value)):])
	}
	constant := e57Scan{fields: []e57Field{e57Integers("cartesianX", 1, 1, 1), e57Integers("cartesianY", 1, 1), e57Integers("cartesianZ", 1, 1)}}
	wantRefusals(t, map[string]string{
		"cut short":                       good[:len(good)-1024],
		"byte 2048 fails its checksum":    good[:2500] + "x" + good[2501:],
		"version 2.0":                     patched(8, uint32(2)),
		"limit of 64 MiB":                 patched(32, uint64(1<<40)),
		"not where its description says":  patched(48, uint8(0)),
		"promises 1099511627776 bytes of": patched(56, uint64(1<<40)),
		"unknown type 9":                  patched(80, uint8(9)),
		"does not fit":                    patched(82, uint16(60000)),
		"5 fields where the scan has 4":   patched(84, uint16(5)),
		"claims to hold":                  patched(86, uint16(60000)),
		"promises 4000000000 points":      edited(`"300"`, `"4000000000"`),
		"promises 9000000000 points":      e57Paged(e57Logical([]e57Scan{constant}, `recordCount="1"`, `recordCount="9000000000"`)),
		"scan 1: it holds fewer points":   edited(`"300"`, `"301"`),
		`"3,0" where a number belongs`:    edited(`maximum="3"`, `maximum="3,0"`),
		"minimum is above":                edited(`maximum="3"`, `maximum="-3"`),
		"cannot be read":                  edited("</data3D>", ""),
		"neither three Cartesian":         edited("cartesianZ", "height"),
		"pose is not finite":              edited("<points", "<pose><rotation><w>NaN</w></rotation></pose><points"),
		`compressed with "zipCodec"`:      edited("</codecs>", "<vectorChild><inputs/><zipCodec/></vectorChild></codecs>"),
		"limit of 256 fields":             edited("</prototype>", strings.Repeat(`<s type="String"/>`, 300)+"</prototype>"),
	})
}

// FuzzE57 adds the checksums after each change, since nearly every change would otherwise end at one.
func FuzzE57(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		logical, err := io.ReadAll(content)
		check(t, err)
		file := e57Paged(string(logical))
		return readSoundMesh(t, io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))))
	}, e57Logical(e57MixedScans()), e57Logical([]e57Scan{e57OnX([]float64{1, 2}, e57Integers("cartesianInvalidState", 0, 2, 2, 0)).with(e57QuarterTurn)}))
}
