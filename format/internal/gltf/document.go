package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
)

// document is the part of the JSON that bears on geometry, or on what is lost. Keys match the fields' names in any letter case.
type document struct {
	Asset                              struct{ Version string }
	ExtensionsUsed, ExtensionsRequired []string
	Scene                              whole
	Scenes                             []struct{ Nodes []whole }
	Nodes                              []nodeSpec
	Meshes                             []meshSpec
	Materials, Animations              []struct{}
	Skins                              []skinSpec
	Accessors                          []accessorSpec
	BufferViews                        []struct{ Buffer, ByteOffset, ByteLength, ByteStride whole }
	Buffers                            []bufferSpec
}

type nodeSpec struct {
	Children                             []whole
	Mesh, Skin                           *whole
	Matrix, Translation, Rotation, Scale numbers
	Weights                              numbers
	Extras                               json.RawMessage
	Extensions                           struct {
		Instancing struct{ Attributes map[string]whole } `json:"EXT_mesh_gpu_instancing"`
	}
}

type meshSpec struct {
	Primitives []primitiveSpec
	Weights    numbers
}

type skinSpec struct {
	Joints              []whole
	InverseBindMatrices *whole
}

type primitiveSpec struct {
	Targets       []map[string]whole
	Attributes    map[string]whole
	Indices, Mode *whole
}

type accessorSpec struct {
	place
	Count      whole
	Type       string
	Normalized bool
	Sparse     *struct {
		Count           whole
		Indices, Values place
	}
}

// place says where a run of numbers starts.
type place struct {
	BufferView                *whole
	ByteOffset, ComponentType whole
}

type bufferSpec struct {
	URI        string
	ByteLength whole
}

// whole is an index, count or offset. The specification lets it be written as 3.0 too.
type whole int

func (w *whole) UnmarshalJSON(number []byte) error {
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil || value < 0 || value > 1<<53 || value != math.Trunc(value) {
		return fmt.Errorf("%.40q stands where an index, count or offset belongs", number)
	}
	*w = whole(value)
	return nil
}

// numbers refuses a null among them, which is how JavaScript writes NaN, and which would pass for 0.
type numbers []float64

func (n *numbers) UnmarshalJSON(list []byte) error {
	if bytes.Index(list, []byte("null")) > 0 {
		return errors.New("a matrix, scale, rotation, translation or list of weights holds a null")
	}
	return json.Unmarshal(list, (*[]float64)(n))
}

// lookUp returns list[index], or an error that calls it a what.
func lookUp[T any](list []T, index whole, what string) (*T, error) {
	if int(index) >= len(list) {
		return nil, fmt.Errorf("%s %d is used, but there are %d, counted from 0; export the file again", what, index, len(list))
	}
	return &list[index], nil
}

var errVersion = errors.New("only glTF 2 is read, and this file does not say that it is; export it as glTF 2.0")

func readDocument(content *io.SectionReader) (*document, error) {
	const parsedGrowth = 6
	if err := table.CheckWhole(parsedGrowth*content.Size(), "export it as .glb"); err != nil {
		return nil, err
	}
	var raw json.RawMessage
	if err := json.NewDecoder(text.Decode(content)).Decode(&raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("%w, at byte %d; correct it, or export the file again", err, syntax.Offset)
		}
		return nil, fmt.Errorf("the glTF's JSON is not valid: %w", table.EndIsTruncation(err))
	}
	doc := &document{}
	if err := json.Unmarshal(raw, doc); err != nil {
		// Version 1 has another layout altogether, and saying so helps more than naming the first difference.
		var first struct{ Asset struct{ Version any } }
		if json.Unmarshal(raw, &first) == nil && !strings.HasPrefix(fmt.Sprint(first.Asset.Version), "2") {
			return nil, errVersion
		}
		return nil, fmt.Errorf("the JSON is not that of glTF: %s; export the file again", text.DescribeJSON(err, raw))
	}
	if !strings.HasPrefix(doc.Asset.Version, "2") {
		return nil, errVersion
	}
	for _, name := range doc.ExtensionsRequired {
		if !slices.ContainsFunc(readableExtensions, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return nil, lacking(name)
		}
	}
	return doc, nil
}

// readableExtensions holds the beginnings of names: two that are implemented, and those that leave geometry alone.
var readableExtensions = []string{
	"KHR_mesh_quantization", "EXT_mesh_gpu_instancing",
	"KHR_materials_", "EXT_materials_", "ADOBE_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "MSFT_packing_",
	"KHR_lights_", "EXT_lights_", "KHR_technique", "KHR_blend", "KHR_animation_pointer", "KHR_xmp", "KHR_audio",
	"EXT_mesh_features", "EXT_instance_features", "EXT_structural_metadata",
}

var compressions = []string{"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}

func lacking(extension string) error {
	return fmt.Errorf("the file needs the extension %.80q, which is not read; export it without that", extension)
}

// checkUncompressed explains missing data in a file that uses a compression but fails to say that it requires it.
func (d *document) checkUncompressed() error {
	for _, name := range compressions {
		if slices.Contains(d.ExtensionsUsed, name) {
			return lacking(name)
		}
	}
	return nil
}
