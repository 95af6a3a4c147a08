package web

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// The sample is a talk with the first release about the same cloud: each request and then its reply, each after its length.
// It is never recorded again.
func TestAClientOfVersion1GetsTheRepliesThatItDid(t *testing.T) {
	talk, err := os.ReadFile("testdata/frames-v1.bin")
	check(t, err)
	next := func() (frame []byte) {
		end := 4 + binary.LittleEndian.Uint32(talk)
		frame, talk = talk[4:end], talk[end:]
		return frame
	}
	var xyz []float64
	for i := range 64 {
		xyz = append(xyz, float64(i%8), float64(i/8), float64(i%8/4))
	}
	d := deskWith(t, saved(t, "steps.npy", geom.NewCloud(xyz)))

	// A reply may gain keys.
	mayDiffer := cmp.FilterPath(func(path cmp.Path) bool {
		entry, isEntry := path.Last().(cmp.MapIndex)
		released, _ := path.Last().Values()
		return isEntry && (!released.IsValid() || entry.Key().String() == "seconds" || entry.Key().String() == "model")
	}, cmp.Ignore())
	for len(talk) > 0 {
		request := next()
		want, err := wire.Decode(next())
		check(t, err)
		check(t, d.Conn.WriteMessage(websocket.BinaryMessage, request))
		got, err := d.Reply(want.ID)
		check(t, err)
		diff := cmp.Diff(headerOf[map[string]any](t, want), headerOf[map[string]any](t, got), mayDiffer, cmpopts.EquateApprox(0, 1e-6))
		if diff += cmp.Diff(want.Body, got.Body); diff != "" {
			t.Errorf("the reply to %s (-released +now):\n%s", request[8:], diff)
		}
	}
}
