package wire

import (
	"bytes"
	"slices"
	"testing"
)

const documented = "\x01\x00\x00\x00\x78\x00\x00\x00" +
	`{"type":"t","id":9,"arrays":{"a":{"type":"uint8","offset":0,"count":1},"b":{"type":"int32","offset":8,"count":1}}}      ` +
	"\x07\x00\x00\x00\x00\x00\x00\x00\xfe\xff\xff\xff\x00\x00\x00\x00"

func TestFramesHaveTheDocumentedLayout(t *testing.T) {
	parts, err := Encode(&Envelope{Type: "t", ID: 9}, NewArray("a", []uint8{7}), NewArray("b", []int32{-2}))
	if got := string(bytes.Join(parts, nil)); err != nil || got != documented {
		t.Errorf("got %q, %v\nwant %q", got, err, documented)
	}
	frame, err := Decode([]byte(documented))
	if err != nil || frame.Type != "t" || frame.ID != 9 {
		t.Fatalf("got %+v, %v", frame, err)
	}
	if values, err := Values[int32](frame, "b"); err != nil || !slices.Equal(values, []int32{-2}) {
		t.Errorf("got %v, %v", values, err)
	}
	if values, err := Values[float32](frame, "b"); err == nil {
		t.Errorf("int32 was read as the float32 %v", values)
	}
}

func TestAFrameThatIsCutShortIsAnError(t *testing.T) {
	const trailingPadding = 4
	for length := range len(documented) - trailingPadding {
		frame, err := Decode([]byte(documented[:length]))
		if err == nil {
			_, err = Values[int32](frame, "b")
		}
		if err == nil {
			t.Errorf("the first %d bytes were taken", length)
		}
	}
}
