package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Timeline is the state of a layer that is a sequence. Frames count from 0.
type Timeline struct {
	Frames int `json:"frames"`
	// Frame is the one that the layer has, and Name its file's.
	Frame int    `json:"frame"`
	Name  string `json:"name"`
	// Sensor is its position in that frame, or nil.
	Sensor *geom.Vec3 `json:"sensor"`
	// Sought is the frame that was last asked for until it shows, and otherwise Frame.
	Sought  int  `json:"sought"`
	Playing bool `json:"playing"`
	// FPS is the recording's rate, which is played Speed times as fast.
	FPS   float64 `json:"fps"`
	Speed float64 `json:"speed"`
}

// Playback has the keys of a play request. What it leaves out stays as it is.
type Playback struct {
	Playing *bool   `json:"playing,omitzero"`
	Frame   *int    `json:"frame,omitzero"`
	Step    int     `json:"step,omitzero"`
	Speed   float64 `json:"speed,omitzero"`
}

// Push is the header of a layer's data. Its arrays follow in their order, each at a multiple of 8 bytes.
type Push struct {
	Envelope
	Data []Layout `json:"data"`
}

// Layout describes an array as NumPy does. Its Type is a name such as "float32".
type Layout struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

// DecodePush returns the arrays of a push, which share its memory.
func DecodePush(message []byte) (arrays []geom.NamedArray, err error) {
	frame, err := Decode(message)
	if err != nil {
		return nil, err
	}
	var push Push
	if err := frame.Unmarshal(&push); err != nil {
		return nil, err
	}
	if len(push.Data) == 0 || len(frame.Header)%alignment != 0 {
		return nil, errors.New("a push's header lists its arrays under \"data\", and is padded to a multiple of 8 bytes")
	}
	rest := frame.Body
	for _, layout := range push.Data {
		element := record.TypeNamed(layout.Type)
		if element == 0 {
			return nil, fmt.Errorf("the array %.80q is of type %.40q; give one such as float32 or uint8", layout.Name, layout.Type)
		}
		size := element.Size()
		if slices.Contains(layout.Shape, 0) {
			size = 0
		}
		for _, length := range layout.Shape {
			if length < 0 || length > 1<<31 || size > 0 && length > len(rest)/size {
				size = len(rest) + 1
				break
			}
			size *= length
		}
		if size > len(rest) {
			return nil, fmt.Errorf("the array %.80q lies outside its frame", layout.Name)
		}
		array := geom.Array{Shape: layout.Shape, Data: element.Slice(rest[:size])}
		if err := array.Validate(); err != nil {
			return nil, err
		}
		arrays, rest = append(arrays, geom.NamedArray{Name: layout.Name, Array: array}), rest[min(size+padding(size), len(rest)):]
	}
	return arrays, nil
}
