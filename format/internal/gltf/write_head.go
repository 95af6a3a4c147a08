package gltf

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// The specification's numbers for types of component, and for what a buffer view holds.
const (
	unsignedInt, float          = 5125, 5126
	vertexTarget, indicesTarget = 34962, 34963
)

type object = map[string]any

// attributeNames are in the order of a vertex's triples.
func (m *model) attributeNames() []string {
	names := []string{"POSITION"}
	if m.hasColor {
		names = append(names, "COLOR_0")
	}
	if m.hasNormals {
		names = append(names, "NORMAL")
	}
	return names
}

func (m *model) vertexBytes() int { return tripleBytes * len(m.attributeNames()) * m.vertices }
func (m *model) bufferBytes() int { return m.vertexBytes() + 4*len(m.triangles) }

// head returns all that precedes the vertices.
func (m *model) head() ([]byte, error) {
	content, err := json.Marshal(m.document())
	if err != nil {
		return nil, err
	}
	for len(content)%4 != 0 {
		content = append(content, ' ')
	}
	chunks := append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(content))), "JSON"...), content...)
	if m.vertices > 0 {
		chunks = append(binary.LittleEndian.AppendUint32(chunks, uint32(m.bufferBytes())), "BIN\x00"...)
	}
	size := glbHeaderBytes + len(chunks) + m.bufferBytes()
	if size > math.MaxUint32 {
		return nil, fmt.Errorf("the file would take %d bytes, past GLB's limit of 4 GiB; write .ply, or use a larger voxel size", size)
	}
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte(glbMagic), 2), uint32(size))
	return append(header, chunks...), nil
}

// document leaves out the mesh if it has no vertices, since glTF allows no empty list, accessor or buffer.
func (m *model) document() object {
	turn := uprightOf(m.frame)
	root := object{"extras": object{upKey: turn.up}}
	if turn.matrix != nil {
		root["matrix"] = turn.matrix
	}
	doc := object{"asset": object{"version": "2.0", "generator": "Voxcast"}, "scene": 0, "scenes": []object{{"nodes": []int{0}}}, "nodes": []object{root}}
	if m.vertices == 0 {
		return doc
	}
	placed := object{"mesh": 0}
	if m.shift != (geom.Vec3{}) {
		placed["translation"] = m.shift
	}
	root["children"], doc["nodes"] = []int{1}, []object{root, placed}
	doc["materials"], doc["buffers"] = []object{m.material()}, []object{{"byteLength": m.bufferBytes()}}
	m.describePrimitive(doc)
	return doc
}

func (m *model) describePrimitive(doc object) {
	names, attributes := m.attributeNames(), object{}
	var accessors []object
	for i, name := range names {
		attributes[name] = i
		accessors = append(accessors, object{"bufferView": 0, "byteOffset": tripleBytes * i, "componentType": float, "count": m.vertices, "type": "VEC3"})
	}
	accessors[0]["min"], accessors[0]["max"] = m.stored(m.box.Min), m.stored(m.box.Max)
	views := []object{{"buffer": 0, "byteLength": m.vertexBytes(), "byteStride": tripleBytes * len(names), "target": vertexTarget}}
	primitive := object{"attributes": attributes, "material": 0, "mode": pointList}
	if len(m.triangles) > 0 {
		primitive["mode"], primitive["indices"] = triangleList, len(accessors)
		accessors = append(accessors, object{"bufferView": 1, "componentType": unsignedInt, "count": len(m.triangles), "type": "SCALAR"})
		views = append(views, object{"buffer": 0, "byteOffset": m.vertexBytes(), "byteLength": 4 * len(m.triangles), "target": indicesTarget})
	}
	doc["meshes"], doc["accessors"], doc["bufferViews"] = []object{{"primitives": []object{primitive}}}, accessors, views
}

func (m *model) stored(point geom.Vec3) geom.Vec3 {
	for axis, value := range point.Sub(m.shift) {
		point[axis] = float64(float32(value))
	}
	return point
}

// material is matt, since the default is a metal that shows black without surroundings. It multiplies the vertices' colours.
func (m *model) material() object {
	surface := object{"metallicFactor": 0, "roughnessFactor": 1}
	if !m.hasColor {
		surface["baseColorFactor"] = []float64{0.6, 0.6, 0.6, 1}
	}
	return object{"pbrMetallicRoughness": surface, "doubleSided": true}
}
