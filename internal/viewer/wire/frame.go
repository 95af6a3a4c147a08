// Package wire holds the frames and messages of the viewer's protocol, which docs/reference/protocol.md describes.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Version opens every frame.
const Version = 1

const (
	prefixBytes = 8
	// alignment lets a client view an array of any type in place.
	alignment = 8
)

// Element is a type that a frame's arrays can have.
type Element interface {
	uint8 | int32 | uint32 | float32
}

// Place says where an array lies after the header.
type Place struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Count  int    `json:"count"`
}

// Envelope opens every header. A reply carries the id of its request, and a pushed message 0.
type Envelope struct {
	Type   string           `json:"type"`
	ID     uint32           `json:"id"`
	Arrays map[string]Place `json:"arrays,omitempty"`
}

// Head returns the envelope itself, which makes each struct that embeds it a Message.
func (e *Envelope) Head() *Envelope { return e }

// Message is a pointer to a header.
type Message interface{ Head() *Envelope }

// Array is one of a frame's arrays.
type Array struct {
	name, elementType string
	count             int
	data              []byte
}

// NewArray does not copy values. Like the engine's transfers, it relies on a little-endian processor.
func NewArray[T Element](name string, values []T) Array {
	return Array{name, typeName[T](), len(values), device.Reinterpret[byte](values)}
}

func typeName[T Element]() string { return fmt.Sprintf("%T", *new(T)) }

func padding(length int) int { return -length & (alignment - 1) }

// Parts is one websocket message, in pieces so that large arrays are not copied to join them.
type Parts [][]byte

// Encode lists the arrays in header and returns the frame, which shares their memory.
func Encode(header Message, arrays ...Array) (Parts, error) {
	places, offset := map[string]Place{}, 0
	var body Parts
	for _, array := range arrays {
		places[array.name] = Place{array.elementType, offset, array.count}
		gap := make([]byte, padding(len(array.data)))
		body, offset = append(body, array.data, gap), offset+len(array.data)+len(gap)
	}
	header.Head().Arrays = places
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	head := binary.LittleEndian.AppendUint32(nil, Version)
	head = binary.LittleEndian.AppendUint32(head, uint32(len(text)+padding(len(text))))
	return append(Parts{fmt.Appendf(head, "%s%*s", text, padding(len(text)), "")}, body...), nil
}

// Frame is a message that was received.
type Frame struct {
	Envelope
	// Header is the JSON, and Body the arrays after it.
	Header, Body []byte
}

// Decode splits a message, whose memory the frame shares.
func Decode(message []byte) (Frame, error) {
	if len(message) < prefixBytes {
		return Frame{}, errors.New("the message is too short to be a frame")
	}
	if version := binary.LittleEndian.Uint32(message); version != Version {
		return Frame{}, fmt.Errorf("the frame is of version %d; this program speaks version %d", version, Version)
	}
	length, rest := binary.LittleEndian.Uint32(message[4:]), message[prefixBytes:]
	if uint64(length) > uint64(len(rest)) {
		return Frame{}, errors.New("the frame ends inside its header")
	}
	frame := Frame{Header: rest[:length], Body: rest[length:]}
	err := frame.Unmarshal(&frame.Envelope)
	return frame, err
}

// Unmarshal fills a message's struct from the header.
func (f Frame) Unmarshal(header any) error {
	err := json.Unmarshal(f.Header, header)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("the key %q cannot be this %s", wrong.Field, wrong.Value)
	} else if err != nil {
		return fmt.Errorf("the frame's header is not a JSON object: %w", err)
	}
	return nil
}

// Values returns one of a frame's arrays, in place.
func Values[T Element](f Frame, name string) ([]T, error) {
	place := f.Arrays[name]
	if place.Type != typeName[T]() {
		return nil, fmt.Errorf("the %s frame has no %s array %q", f.Type, typeName[T](), name)
	}
	size := binary.Size(*new(T))
	if min(place.Offset, place.Count) < 0 || place.Offset > len(f.Body) || place.Count > (len(f.Body)-place.Offset)/size {
		return nil, fmt.Errorf("the array %q lies outside its frame", name)
	}
	return device.Reinterpret[T](f.Body[place.Offset:][:place.Count*size]), nil
}
