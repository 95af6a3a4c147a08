package format_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func describedCloud() *geom.Cloud {
	cloud := geom.NewCloud([]float64{500000.25, 2, 3, 500001, 5, 6.125})
	cloud.Colors, cloud.RowSplits, cloud.Frame = []float32{1, 0.2, 0, 0, 0, 1}, []int64{0, 1, 2}, geom.YUpFrame
	cloud.Georeference = &geom.Georeference{
		WKT: `LOCAL_CS["Höhe"]`, GeoKeys: []uint16{1, 1, 0, 1, 3072, 0, 1, 2154}, GeoDoubles: []float64{0.3048, math.Inf(-1)}, GeoASCII: "45\xb0|\x00",
		AdjustedGPSTime: true, Scale: geom.Vec3{0.01, 0.01, 0.001}, Offset: geom.Vec3{5e5, 0, -1}, Computed: true, EightBitColor: true,
	}
	cloud.Attributes = []geom.NamedArray{
		marked(named("height", []float32{1, 2}, 2), math.NaN()), marked(named("tree", []int16{7, -9999}, 2), -9999),
		named("up", []float32{0, 0, 1, 0, 1, 0}, 2, 3), named("kind", []uint8{1, 2}, 2), named("when", []float64{1, 2}, 2), named("plain", []bool{true, false}, 2),
	}
	for i, role := range []geom.Role{geom.MeasurementRole, geom.IDRole, geom.NormalRole, geom.ClassRole, geom.TimeRole} {
		cloud.Attributes[i].Role = role
	}
	return cloud
}

// Every later release must read this file, so it is never written again.
func TestCloudOfVersion1Opens(t *testing.T) {
	equal(t, new(cloudOf(t, contentOf(t, "testdata/cloud-v1.npz"))), describedCloud())
}

func TestArchivesKeepAllThatDescribesACloud(t *testing.T) {
	mesh := &geom.Mesh{Vertices: *describedCloud(), Triangles: []uint32{0, 1, 1}}
	equal(t, rewritten(t, "a.npz", mesh), mesh)
	equal(t, format.Losses("a.npz", mesh), nil)
	renamed := rewritten(t, "a.npz", pointWith(marked(named("voxcast_metadata", []uint8{1}, 1), 3)))
	equal(t, renamed.Vertices.Attributes, []geom.NamedArray{marked(named("voxcast_metadata_2", []uint8{1}, 1), 3)})
}

func TestMetadataNeverHasARowForEachPoint(t *testing.T) {
	const content = `{"version":1,"frame":"camera"}`
	for n, want := range map[int]string{1: content, len(content): content + " "} {
		cloud := geom.NewCloud(make([]float32, 3*n))
		cloud.Frame = geom.CameraFrame
		equal(t, arraysIn(t, written(t, "a.npz", cloud))[1], named("voxcast_metadata", []byte(want), len(want)))
	}
}

func withMetadata(content string) string {
	return npz(zip.Store, "points", twoPoints, "a", npy("|u1", "2,", "ab"), "voxcast_metadata", npy("|u1", fmt.Sprint(len(content), ","), content))
}

func TestMetadataMayHaveOtherKeysAndAttributes(t *testing.T) {
	got := cloudOf(t, withMetadata(`{"version":1.0,"unit":"foot","attributes":{"gone":{"role":"id"},"a":{"role":"class","more":[]}}}`))
	equal(t, got.Attributes, []geom.NamedArray{{Name: "a", Array: geom.NewArray([]uint8("ab"), 2), Role: geom.ClassRole}})
	equal(t, got.Georeference, nil)
}

func TestBadMetadataIsRefused(t *testing.T) {
	newer := withMetadata(`{"version":2,"georeference":"elsewhere"}`)
	wantRefusals(t, map[string]string{
		"update Voxcast":    newer,
		"states no version": withMetadata(`{}`),
		"unexpected end":    withMetadata(`{"version":1`),
		"no role boss":      withMetadata(`{"version":1,"attributes":{"a":{"role":"boss"}}}`),
		"no frame up":       withMetadata(`{"version":1,"frame":"up"}`),
		"invalid syntax":    withMetadata(`{"version":1,"attributes":{"a":{"no_data":"none"}}}`),
		"of JSON, as uint8": npz(zip.Store, "points", twoPoints, "voxcast_metadata", twoPoints),
	})
	_, err := load(t, save(t, newer))
	equal(t, errors.Is(err, format.ErrVersion), true)
}

// FuzzNPZMetadata changes the JSON alone, since an archive's checksum would stop nearly every change to it.
func FuzzNPZMetadata(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		metadata, err := io.ReadAll(content)
		check(t, err)
		archive := withMetadata(string(metadata))
		return readSoundMesh(t, io.NewSectionReader(strings.NewReader(archive), 0, int64(len(archive))))
	}, `{"version":1,"frame":"y_up","georeference":{"wkt":[176],"geo_ascii":"a|","geo_keys":[1],"geo_doubles":[1,"NaN"],"scale":[1,2,3],"computed":true},`+
		`"attributes":{"a":{"role":"id","no_data":-1}}}`)
}
