package web

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// A frame is the version, the header's length, the JSON header, and then the arrays that the header lists.
const (
	protocolVersion = 1
	prefixBytes     = 8
	// alignment lets a client view an array of any type in place.
	alignment = 8
)

// arrayPlace says where an array lies after the header.
type arrayPlace struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Count  int    `json:"count"`
}

// payload gathers the arrays of a frame. Headers that have arrays embed it.
type payload struct {
	Arrays map[string]arrayPlace `json:"arrays"`
	parts  [][]byte
	length int
}

func (p *payload) add(name, elementType string, count int, data []byte) {
	if p.Arrays == nil {
		p.Arrays = map[string]arrayPlace{}
	}
	p.Arrays[name] = arrayPlace{Type: elementType, Offset: p.length, Count: count}
	p.parts = append(p.parts, data, make([]byte, padding(len(data))))
	p.length += len(data) + padding(len(data))
}

func (p *payload) addUint8(name string, values []uint8) { p.add(name, "uint8", len(values), values) }

func (p *payload) addInt32(name string, values []int32) {
	data := make([]byte, 0, 4*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	p.add(name, "int32", len(values), data)
}

func (p *payload) addFloat32(name string, values []float32) {
	data := make([]byte, 0, 4*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	p.add(name, "float32", len(values), data)
}

func padding(length int) int { return -length & (alignment - 1) }

// frame is one websocket message, in parts so that large arrays are not copied to join them.
type frame [][]byte

func newFrame(header any, arrays ...[]byte) (frame, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	text = fmt.Appendf(text, "%*s", padding(len(text)), "")
	prefix := binary.LittleEndian.AppendUint32(nil, protocolVersion)
	prefix = binary.LittleEndian.AppendUint32(prefix, uint32(len(text)))
	return append(frame{prefix, text}, arrays...), nil
}

// parseFrame decodes a message's header into header and returns the bytes after it.
func parseFrame(message []byte, header any) ([]byte, error) {
	if len(message) < prefixBytes {
		return nil, errors.New("the message is too short to be a frame")
	}
	if version := binary.LittleEndian.Uint32(message); version != protocolVersion {
		return nil, fmt.Errorf("the frame is of version %d; this server speaks version %d", version, protocolVersion)
	}
	length, rest := binary.LittleEndian.Uint32(message[4:]), message[prefixBytes:]
	if uint64(length) > uint64(len(rest)) {
		return nil, errors.New("the frame ends inside its header")
	}
	if err := json.Unmarshal(rest[:length], header); err != nil {
		return nil, fmt.Errorf("the frame's header is not a valid request: %w", err)
	}
	return rest[length:], nil
}
