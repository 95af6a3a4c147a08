package format_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// gltfFile is a document in which each part of the data has a buffer view of the same number.
type gltfFile struct {
	parts           []string
	stride          int // of the first view
	accessors, rest string
}

func (g gltfFile) data() string { return strings.Join(g.parts, "") }

func (g gltfFile) json(uri string) string {
	var views []string
	offset, stride := 0, g.stride
	for _, part := range g.parts {
		views = append(views, fmt.Sprintf(`{"buffer":0,"byteOffset":%d,"byteLength":%d,"byteStride":%d}`, offset, len(part), stride))
		offset, stride = offset+len(part), 0
	}
	if uri != "" {
		uri = fmt.Sprintf(`,"uri":%q`, uri)
	}
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[{"byteLength":%d%s}],"bufferViews":[%s],"accessors":[%s],%s}`,
		offset, uri, strings.Join(views, ","), g.accessors, g.rest)
}

func (g gltfFile) embedded() string {
	return g.json("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(g.data())))
}

func (g gltfFile) glb() string {
	json, data := g.json(""), g.data()
	chunks := pack(uint32(len(json))) + "JSON" + json + pack(uint32(len(data))) + "BIN\x00" + data
	return "glTF" + pack(uint32(2), uint32(12+len(chunks))) + chunks
}

var gltfCorners = []float32{1, 0, 0, 0, 1, 0, 0, 0, 1}

// gltfTriangle has one mesh, whose normals equal its positions, and the given further members.
func gltfTriangle(members string) gltfFile {
	return gltfFile{
		parts:     []string{pack(gltfCorners), pack([]uint16{0, 1, 2})},
		accessors: `{"bufferView":0,"componentType":5126,"count":3.0,"type":"VEC3"},{"bufferView":1,"componentType":5123,"count":3,"type":"SCALAR"}`,
		rest:      members + `"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":0},"indices":1},{"attributes":{}}]}]`,
	}
}

func TestGLTFInEveryContainer(t *testing.T) {
	file := gltfTriangle(`"extensionsRequired":["KHR_materials_unlit","KHR_texture_basisu"],"extensionsUsed":["KHR_draco_mesh_compression"],`)
	want := &geom.Mesh{Vertices: *geom.NewCloud(gltfCorners), Triangles: []uint32{0, 1, 2}}
	want.Vertices.Attributes = []geom.NamedArray{named("normals", gltfCorners, 3, 3)}
	want.Vertices.Frame = geom.YUpFrame
	for _, content := range []string{file.glb(), file.embedded(), "\ufeff" + file.embedded()} {
		equal(t, meshOf(t, content), want)
	}
	for uri, name := range map[string]string{"my%20data.bin": "my data.bin", "100%.bin": "100%.bin", `.\ä.bin`: "ä.bin"} {
		path := saveAs(t, "a.gltf", file.json(uri))
		check(t, os.WriteFile(filepath.Join(filepath.Dir(path), name), []byte(file.data()), 0o600))
		mesh, err := load(t, path)
		check(t, err)
		equal(t, mesh, want)
	}
}

func TestGLTFFollowsOnlyRelativePathsToRegularFiles(t *testing.T) {
	file := gltfTriangle("")
	sound := filepath.ToSlash(saveAs(t, "a.bin", file.data()))
	for uri, cause := range map[string]string{
		sound: "relative path", "file://" + sound: "relative path", strings.ReplaceAll(sound, "/", "%2F"): "relative path", `C:\a.bin`: "relative path",
		".": "not a regular file", "gone.bin": "copy that file along", "short.bin": "has 2 of its 42 bytes", "data:;base64,@": "data URI is damaged",
	} {
		path := saveAs(t, "a.gltf", file.json(uri))
		check(t, os.WriteFile(filepath.Join(filepath.Dir(path), "short.bin"), []byte("ab"), 0o600))
		_, err := load(t, path)
		wantError(t, err, path, cause)
	}
}

var quantizedGLTF = gltfFile{
	parts: []string{
		pack([]int16{32767, -32768, 0, 0}, []uint8{255, 0, 51, 9}, []int16{0, 0, 32767, 0}, []uint8{0, 255, 0}),
		pack(uint8(1)), pack([]int16{-32767, 0, 0}), pack([]float32{5, 6, 7}),
	},
	stride: 12,
	accessors: `{"bufferView":0,"componentType":5122,"normalized":true,"count":2,"type":"VEC3",
		"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":2}}},
		{"bufferView":0,"byteOffset":8,"componentType":5121,"normalized":true,"count":2,"type":"VEC3"},
		{"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":3}}}`,
	rest: `"extensionsRequired":["KHR_mesh_quantization"],
		"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0,"COLOR_0":1}},{"mode":3,"attributes":{"POSITION":2}}]}]`,
}

func TestGLTFInterleavedNormalizedAndSparseAccessors(t *testing.T) {
	want := geom.NewCloud([]float64{1, -1, 0, -1, 0, 0, 0, 0, 0, 5, 6, 7, 0, 0, 0})
	want.Colors = []float32{1, 0, 0.48452920, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	want.Frame, want.Omitted = geom.YUpFrame, []string{"the lines between the vertices"}
	equal(t, meshOf(t, quantizedGLTF.glb()), &geom.Mesh{Vertices: *want})
}

func TestGLTFAlphaIsAmongTheLosses(t *testing.T) {
	file := gltfFile{
		parts:     []string{pack([]float32{1, 1, 1, 0.5})},
		accessors: `{"bufferView":0,"componentType":5126,"count":1,"type":"VEC3"},{"bufferView":0,"componentType":5126,"count":1,"type":"VEC4"}`,
		rest:      `"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0,"COLOR_0":1}}]}]`,
	}
	equal(t, format.Losses("a.npz", &meshOf(t, file.glb()).Vertices), []string{"the colours' alpha"})
}

func TestGLTFStripsAndFans(t *testing.T) {
	file := gltfFile{
		parts:     []string{pack(make([]float32, 15)), pack([]uint32{4, 3, 2, 1})},
		accessors: `{"bufferView":0,"componentType":5126,"count":5,"type":"VEC3"},{"bufferView":1,"componentType":5125,"count":4,"type":"SCALAR"}`,
		rest:      `"meshes":[{"primitives":[{"mode":5,"attributes":{"POSITION":0}},{"mode":6,"indices":1,"attributes":{"POSITION":0}}]}]`,
	}
	equal(t, meshOf(t, file.glb()).Triangles, []uint32{0, 1, 2, 1, 3, 2, 2, 3, 4, 8, 7, 9, 7, 6, 9})
}

var nestedGLTF = gltfTriangle(`"scene":1,"scenes":[{"nodes":[3]},{"nodes":[0,1]}],"nodes":[
	{"matrix":[0,1,0,0, -1,0,0,0, 0,0,1,0, 500000.005,5000000.005,0,1],"children":[2]},
	{"mesh":0,"scale":[-1,1,1]},
	{"mesh":0,"translation":[0,0,10],"rotation":[0.7071068,0,0,0.7071068],"scale":[2,3,4]},
	{"mesh":0}],`)

func TestGLTFNodesPlaceMeshesAndMirrorsKeepThemFacingOut(t *testing.T) {
	const x, y = 500000.005, 5000000.005
	mesh := meshOf(t, nestedGLTF.glb())
	equal(t, mesh.Triangles, []uint32{0, 1, 2, 3, 5, 4})
	normals := geom.NewCloud(attribute(t, mesh.Vertices, "normals").([]float32))
	for i, want := range [][2]geom.Vec3{
		{{x, y + 2, 10}, {0, 1, 0}}, {{x, y, 13}, {0, 0, 1}}, {{x + 4, y, 10}, {1, 0, 0}},
		{{-1, 0, 0}, {-1, 0, 0}}, {{0, 1, 0}, {0, 1, 0}}, {{0, 0, 1}, {0, 0, 1}},
	} {
		near(t, "position", mesh.Vertices.Point(i), &want[0], 1e-12)
		near(t, "normal", normals.Point(i), &want[1], 1e-6)
	}
	equal(t, areaVector(mesh, 1), geom.Vec3{-0.5, 0.5, 0.5})
}

func TestGLTFNormalsStayNormalUnderShear(t *testing.T) {
	mesh := meshOf(t, gltfTriangle(`"nodes":[{"mesh":0,"matrix":[1,0,0,0, 0.75,1,0,0, 0,0,1,0, 0,0,0,1]}],`).glb())
	equal(t, attribute(t, mesh.Vertices, "normals").([]float32)[:3], []float32{0.8, -0.6, 0})
}

func instancedGLTF() gltfFile {
	file := gltfTriangle(`"extensionsRequired":["EXT_mesh_gpu_instancing"],"nodes":[{"mesh":0,"children":[1],"scale":[2,2,2],
		"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":2,"ROTATION":3,"SCALE":4}}}},{"mesh":0}],`)
	file.parts = append(file.parts, pack([]float32{10, 0, 0, 0, 20, 0}), pack([]int8{0, 0, 0, 127, 0, 0, 127, 0}), pack([]float32{1, 1, 1, 1, 1, -3}))
	file.accessors += `,{"bufferView":2,"componentType":5126,"count":2,"type":"VEC3"},
		{"bufferView":3,"componentType":5120,"normalized":true,"count":2,"type":"VEC4"},{"bufferView":4,"componentType":5126,"count":2,"type":"VEC3"}`
	return file
}

func TestGLTFInstancesLieInsideTheirNodeAndLeaveItsChildrenAlone(t *testing.T) {
	equal(t, cornersOf(meshOf(t, instancedGLTF().glb())), []geom.Vec3{
		{22, 0, 0}, {20, 2, 0}, {20, 0, 2}, {-2, 40, 0}, {0, 40, -6}, {0, 38, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2},
	})
}

// skinnedGLTF has a rig in centimetres. Its second joint has moved since the mesh was bound, and the mesh's own node is far off.
func skinnedGLTF() gltfFile {
	unscale := []float32{128, 0, 0, 0, 0, 128, 0, 0, 0, 0, 128, 0, 0, 0, 0, 1}
	return gltfFile{
		parts: []string{
			pack(gltfCorners), pack(unscale, unscale), pack([]uint8{0, 9, 9, 9, 1, 0, 0, 0, 0, 0, 0, 0}),
			pack([]uint8{255, 0, 0, 0, 255, 0, 0, 0, 51, 0, 0, 0}), pack(make([]uint8, 8), []uint8{1, 0, 0, 0}), pack(make([]float32, 8), []float32{0.2, 0, 0, 0}),
		},
		accessors: `{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},{"bufferView":1,"componentType":5126,"count":2,"type":"MAT4"},
			{"bufferView":2,"componentType":5121,"count":3,"type":"VEC4"},{"bufferView":3,"componentType":5121,"normalized":true,"count":3,"type":"VEC4"},
			{"bufferView":4,"componentType":5121,"count":3,"type":"VEC4"},{"bufferView":5,"componentType":5126,"count":3,"type":"VEC4"}`,
		rest: `"nodes":[{"scale":[0.0078125,0.0078125,0.0078125],"children":[1,3]},{"children":[2]},{"translation":[0,1280,0]},
			{"mesh":0,"skin":0,"translation":[500,0,0],"scale":[-1,1,1]}],"skins":[{"joints":[1,2],"inverseBindMatrices":1}],
			"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":0,"JOINTS_0":2,"WEIGHTS_0":3,"JOINTS_1":4,"WEIGHTS_1":5}}]}]`,
	}
}

func TestGLTFSkinsFollowTheirJointsAndNotTheirNode(t *testing.T) {
	mesh := meshOf(t, skinnedGLTF().glb())
	for i, want := range []geom.Vec3{{1, 0, 0}, {0, 11, 0}, {0, 5, 1}} {
		near(t, "position", mesh.Vertices.Point(i), &want, 1e-6)
	}
	equal(t, mesh.Triangles, []uint32{0, 1, 2})
	equal(t, attribute(t, mesh.Vertices, "normals"), any(gltfCorners))
}

func morphedGLTF() gltfFile {
	return gltfFile{
		parts:     []string{pack(gltfCorners), pack([]float32{0, 0, 4, 0, 0, 4, 0, 0, 4})},
		accessors: `{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},{"bufferView":1,"componentType":5126,"count":3,"type":"VEC3"}`,
		rest: `"nodes":[{"mesh":0,"scale":[2,2,2]},{"mesh":0,"weights":[1,0]},{"mesh":0,"weights":[0,0]}],
			"meshes":[{"weights":[0,0.5],"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0},{"POSITION":1}]}]}]`,
	}
}

func TestGLTFMorphsByTheNodesWeightsOrElseTheMeshs(t *testing.T) {
	equal(t, cornersOf(meshOf(t, morphedGLTF().glb())), []geom.Vec3{
		{2, 0, 4}, {0, 2, 4}, {0, 0, 6}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1},
	})
}

var mixedGLTF = gltfFile{
	parts:     []string{pack(gltfCorners), pack([]uint16{2, 0})},
	accessors: `{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},{"bufferView":1,"componentType":5123,"count":2,"type":"SCALAR"}`,
	rest: `"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0}},{"attributes":{"POSITION":0}},
		{"mode":0,"indices":1,"attributes":{"POSITION":0}}]}]`,
}

func TestGLTFKeepsPointsBesideTriangles(t *testing.T) {
	mesh := meshOf(t, mixedGLTF.glb())
	equal(t, mesh.Triangles, []uint32{3, 4, 5})
	equal(t, mesh.Points, []uint32{0, 1, 2, 8, 6})
}

// gltfChain has levels of nodes that each list the next so many times, and then the triangle.
func gltfChain(levels, times int) gltfFile {
	var nodes strings.Builder
	for level := range levels {
		fmt.Fprintf(&nodes, `{"children":[%s%d]},`, strings.Repeat(fmt.Sprint(level+1, ","), times-1), level+1)
	}
	return gltfTriangle(`"nodes":[` + nodes.String() + `{"mesh":0}],`)
}

func TestGLTFNodesMayBeShared(t *testing.T) {
	mesh := meshOf(t, gltfChain(14, 2).glb())
	equal(t, []int{mesh.Len(), int(mesh.Triangles[3<<14-1])}, []int{1 << 14, 3<<14 - 1})
	equal(t, mesh.Vertices.Point(3<<14-1), geom.Vec3{0, 0, 1})
}

func TestGLTFRefusals(t *testing.T) {
	sound := gltfTriangle("").embedded()
	edit := func(old, with string) string { return strings.Replace(sound, old, with, 1) }
	heavy, stray, fallback := gltfChain(20, 2), gltfTriangle(""), gltfTriangle(`"extensionsUsed":["KHR_meshopt_compression"],`)
	heavy.parts[0], heavy.accessors = pack(make([]float32, 900)), strings.Replace(heavy.accessors, "3.0", "300", 1)
	stray.parts[1] = pack([]uint16{0, 1, 3})
	wantRefusalsAs(t, "a.gltf", map[string]string{
		"KHR_draco_mesh_compression":              gltfTriangle(`"extensionsRequired":["KHR_draco_mesh_compression"],`).glb(),
		"EXT_meshopt_compression":                 gltfTriangle(`"extensionsRequired":["EXT_meshopt_compression"],`).glb(),
		"CESIUM_RTC":                              gltfTriangle(`"extensionsRequired":["CESIUM_RTC"],`).glb(),
		"KHR_meshopt_compression":                 fallback.json(""),
		`extension "KHR_draco`:                    edit(`"accessors":[{"bufferView":0,`, `"extensionsUsed":["KHR_draco_mesh_compression"],"accessors":[{`),
		"node 0 is its own ancestor":              gltfTriangle(`"nodes":[{"children":[1]},{"children":[0]}],`).glb(),
		"node 1 is its own ancestor":              gltfTriangle(`"scenes":[{"nodes":[0]}],"nodes":[{"children":[1]},{"children":[1]}],`).glb(),
		"primitives than the limit of 16777216":   gltfChain(200, 10).glb(),
		"triangles than the limit of 268435456":   heavy.glb(),
		"deeper than the limit of 16384":          gltfChain(1<<14, 1).glb(),
		"mesh 1 is used, but there are 1":         gltfTriangle(`"nodes":[{"mesh":1}],`).glb(),
		"holds a null":                            gltfTriangle(`"nodes":[{"mesh":0,"translation":[null,0,0]}],`).glb(),
		"wrong length":                            gltfTriangle(`"nodes":[{"mesh":0,"scale":[2]}],`).glb(),
		"uses vertex 3, but its primitive has 3":  stray.glb(),
		"4000000000000 elements do not fit":       edit("3.0", "4e12"),
		"promises 1000000 elements":               edit(`"bufferView":0,"componentType":5126,"count":3.0`, `"componentType":5126,"count":1e6`),
		"buffer view 0 runs past":                 edit(`"byteLength":36`, `"byteLength":43`),
		"2 corners are not whole triangles":       edit(`"count":3,`, `"count":2,`),
		"accessor 1 is a \"SCALAR\" where a VEC3": edit(`"NORMAL":0`, `"NORMAL":1`),
		"stands where an index":                   edit(`"indices":1`, `"indices":-1`),
		"COLOR_0 has 1 elements":                  strings.Replace(quantizedGLTF.embedded(), `"count":2,"type":"VEC3"},`, `"count":1,"type":"VEC3"},`, 1),
		"sparse indices must rise":                strings.Replace(quantizedGLTF.embedded(), `"count":3`, `"count":1`, 1),
		"only glTF 2":                             `{"asset":{"version":"1.0"},"scene":"main","nodes":{}}`,
		"export it as glTF 2.0":                   "glTF" + pack(uint32(1), uint32(12)),
	})
}

func TestGLTFCutAnywhereIsAnError(t *testing.T) {
	for _, whole := range []string{gltfTriangle("").glb(), gltfTriangle("").embedded()} {
		for length := len("glTF"); length < len(whole); length += 3 {
			path := saveAs(t, "a.glb", whole[:length])
			_, err := load(t, path)
			wantError(t, err, path, "cut short")
		}
	}
}

// readSoundGLTF gives no path, so there are no companions. It skips scenes that instances have made large.
func readSoundGLTF(t *testing.T, content *io.SectionReader) error {
	if mesh, err := format.OpenTable(table.Input{SectionReader: content}); err != nil || mesh.Rows > 1e5 {
		return err
	}
	return readSoundMesh(t, content)
}

// A fuzzer seldom gets past the JSON parser, so this changes each number in turn.
func TestGLTFWithAnyNumberWrongIsSoundOrRefused(t *testing.T) {
	for _, file := range []gltfFile{quantizedGLTF, nestedGLTF, instancedGLTF(), skinnedGLTF(), morphedGLTF(), mixedGLTF} {
		sound, refused := file.embedded(), 0
		for _, number := range regexp.MustCompile(`[:,\[]\d[\d.]*`).FindAllStringIndex(sound, -1) {
			for _, wrong := range strings.Fields("0 1 2 3 4 5 6 13 5120 5125 5126 9e15 1e308 null") {
				content := strings.NewReader(sound[:number[0]+1] + wrong + sound[number[1]:])
				if readSoundGLTF(t, io.NewSectionReader(content, 0, content.Size())) != nil {
					refused++
				}
			}
		}
		equal(t, refused > 100, true)
	}
}

func FuzzGLTF(f *testing.F) {
	fuzz(f, readSoundGLTF, quantizedGLTF.glb(), quantizedGLTF.embedded(), nestedGLTF.glb(), instancedGLTF().glb(), gltfChain(3, 2).embedded(),
		skinnedGLTF().glb(), morphedGLTF().glb(), mixedGLTF.glb())
}

func TestGLTFMaterialsAndAnimationsAreNamedAsLost(t *testing.T) {
	mesh := meshNamed(t, "a.gltf", gltfTriangle(`"materials":[{"name":"paint"}],"animations":[{"channels":[]}],`).embedded())
	equal(t, format.Losses("a.ply", mesh), []string{"the materials and textures", "the animations"})
}
