package web

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func rawFrame(version uint32, header string) []byte {
	return append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, version), uint32(len(header))), header...)
}

func (d desk) write(kind int, message []byte) {
	d.t.Helper()
	check(d.t, d.Conn.WriteMessage(kind, message))
}

func (d desk) requireClose(code int) {
	d.t.Helper()
	if _, err := d.Await("nothing"); !websocket.IsCloseError(err, code) {
		d.t.Errorf("reading gave %v; want close code %d", err, code)
	}
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	d := deskWith(t, saved(t, "hills.ply", hills(geom.Vec3{})))
	model := d.Scene.Model
	const camera = `"camera":{"eye":[0,0,9],"up":[0,1,0],"fov":60,"width":8,"height":8}`
	for keys, words := range map[string]string{
		`"type":"dance"`:                                               `no request of type "dance"`,
		`"type":"voxelize","size":"big"`:                               `the key "size"`,
		`"type":"voxelize","size":1e-9`:                                "choose one from",
		`"type":"color","by":"smell"`:                                  "height",
		`"type":"orient","up":[1e308,1e308,0]`:                         "a direction",
		`"type":"use_device","device":"abacus"`:                        "no such device",
		`"type":"show_layer","layer":7`:                                "no layer 7",
		`"type":"remove_layer","layer":7`:                              "no layer 7",
		`"type":"clip","box":{"min":[1,1,1]}`:                          "swap",
		`"type":"sensor","sensor":{"kind":"ear"}`:                      "lidar or camera",
		`"type":"sensor","sensor":{"kind":"lidar"}`:                    "vlp16",
		`"type":"cast","mode":"x-ray",` + camera:                       "shaded",
		`"type":"cast","mode":"id","quality":"best",` + camera:         "draft",
		`"type":"cast","mode":"id","camera":{"width":99999}`:           "4096 pixels a side",
		`"type":"pick","x":9,` + camera:                                "outside",
		`"type":"present","mode":"id"`:                                 "field of view",
		`"type":"present","mode":"id","picture":"dots"`:                "there is no picture",
		`"type":"mesh","model":1,"layer":1`:                            "drawn as a mesh",
		`"type":"tiles","model":1,"tiles":[{"layer":2}]`:               "no layer 2",
		`"type":"tiles","model":1,"tiles":[{"layer":1,"key":"x"}]`:     `"x"`,
		`"type":"tiles","tiles":[` + strings.Repeat("{},", 64) + `{}]`: "at most 64",
		`"type":"command","of":"sensor"`:                               "no sensor",
		`"type":"flight","path":"{"`:                                   "not valid JSON",
	} {
		d.write(websocket.BinaryMessage, rawFrame(1, `{"id":77,`+keys+`}`))
		frame, err := d.Reply(77)
		if d.requireRefusal(err, words); frame.ID != 77 {
			t.Errorf("%s was answered with id %d", keys, frame.ID)
		}
	}
	for message, words := range map[string]string{"hi": "too short", string(rawFrame(2, "{}")): "version 2", string(rawFrame(1, "[")): "JSON"} {
		d.write(websocket.BinaryMessage, []byte(message))
		_, err := d.Await("error")
		d.requireRefusal(err, words)
	}
	d.write(websocket.TextMessage, []byte("{}"))
	_, err := d.Await("error")
	d.requireRefusal(err, "binary")

	hitMap, err := d.Cast(fromAbove(geom.Vec3{}), "shaded", "")
	if s := d.Scene; err != nil || hitMap.Model != model || s.Model != model || s.Busy || s.Clip != nil || s.Sensor != nil {
		t.Errorf("afterwards the scene is %+v, and casting gives %v", s, err)
	}
	d.write(websocket.BinaryMessage, make([]byte, defaultLimits.RequestBytes+1))
	settles(t, func() error { return requireClients(d.handler, 0) })
}

func requireClients(h *Handler, want int) error {
	h.scene.mu.Lock()
	defer h.scene.mu.Unlock()
	if got := h.scene.clients[access.Presenter]; got != want {
		return fmt.Errorf("%d presenters are connected; want %d", got, want)
	}
	return nil
}

func TestTheNewestChangeWinsAndEveryRequestIsAnswered(t *testing.T) {
	d := deskWith(t, saved(t, "hills.ply", hills(geom.Vec3{})))
	check(t, d.handler.scene.building.Acquire(t.Context(), 1))
	var ids []uint32
	for _, size := range []float64{0.25, 0.3, 0.4, 0.5} {
		id, err := d.Send("voxelize", wire.Request{Size: size})
		check(t, err)
		ids = append(ids, id)
	}
	answer := func(id uint32) wire.Done {
		frame, err := d.Reply(id)
		check(t, err)
		return headerOf[wire.Done](t, frame)
	}
	if !answer(ids[1]).Superseded || !answer(ids[2]).Superseded {
		t.Error("the requests in the middle were not superseded")
	}
	check(t, d.AwaitScene(func(s wire.Scene) bool { return s.Busy }))
	if hitMap, err := d.Cast(fromAbove(geom.Vec3{}), "id", "draft"); err != nil || hitMap.Model != 1 {
		t.Errorf("a cast during the build gave model %d, %v", hitMap.Model, err)
	}
	d.handler.scene.building.Release(1)
	if answer(ids[0]).Superseded || answer(ids[3]).Superseded || d.Scene.Size != 0.5 || d.Scene.Model != 3 || d.Scene.Busy {
		t.Errorf("the scene has size %g and model %d; want the first and the last change built", d.Scene.Size, d.Scene.Model)
	}
}

func TestRequestsPastTheRateAreRefused(t *testing.T) {
	limits := defaultLimits
	limits.RequestsPerSecond = 1
	d := newDesk(t, openDevice(t, "cpu"), limits)
	d.do("clip", wire.Request{})
	var err error
	for range 1000 {
		if _, err = d.Call("clip", wire.Request{}); err != nil {
			break
		}
	}
	d.requireRefusal(err, "at most 1 a second")
}

func TestClientsPastTheLimitAreTurnedAwayUntilOneLeaves(t *testing.T) {
	limits := defaultLimits
	limits.Clients = 1
	d := newDesk(t, openDevice(t, "cpu"), limits)
	if _, err := viewerclient.Dial(t.Context(), d.url); !websocket.IsCloseError(err, websocket.CloseTryAgainLater) {
		t.Errorf("a second client got %v", err)
	}
	check(t, d.handler.scene.admit(access.Guest))
	d.handler.scene.leave(access.Guest)
	d.Close()
	settles(t, func() error { return requireClients(d.handler, 0) })
	d = d.another()
	check(t, d.handler.Close())
	d.requireClose(websocket.CloseGoingAway)
}

func TestGuestsFollowThePresenterWithSmallerPictures(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	host, camera := desk{Client: v.join(t, v.presenterURL), t: t}, fromAbove(geom.Vec3{})
	_, err := host.Send("present", wire.Request{Camera: camera, Mode: "normal"})
	check(t, err)
	host.do("clip", wire.Request{})
	visitor := desk{Client: v.join(t, v.guestURL), t: t}
	frame, err := visitor.Await("presenter")
	check(t, err)
	if got := headerOf[wire.Presenter](t, frame); got.Camera != camera || got.Mode != "normal" {
		t.Errorf("a late guest was told %+v", got)
	}
	camera.Width, camera.Height = 1281, 720
	_, err = visitor.Cast(camera, "id", "draft")
	visitor.requireRefusal(err, "921600 in all")
	check(t, host.AwaitScene(func(s wire.Scene) bool { return s.Guests == 1 }))
}

func TestAFlightIsSampledOnTheServer(t *testing.T) {
	d := deskWith(t)
	const path = `{"version": 1, "fps": 4, "viewpoints": [{"eye": [0,0,5], "target": [0,9,0]}, {"time": 3, "eye": [6,0,5], "target": [0,9,0], "fov": 30}]}`
	for fps, frames := range map[float64]int{0: 13, 10: 31, 1e9: 10000} {
		flight := headerOf[wire.Flight](t, d.do("flight", wire.Request{Path: path, FPS: fps}))
		first := wire.Pose{Eye: geom.Vec3{0, 0, 5}, Target: geom.Vec3{0, 9, 0}, Up: geom.Vec3{0, 0, 1}, FOV: 60}
		last := wire.Pose{Eye: geom.Vec3{6, 0, 5}, Target: first.Target, Up: first.Up, FOV: 30}
		if !slices.Equal(flight.Viewpoints, []wire.Viewpoint{{Time: 0, Pose: first}, {Time: 3, Pose: last}}) || len(flight.Poses) != frames {
			t.Fatalf("at %g fps there are %d poses through %v", fps, len(flight.Poses), flight.Viewpoints)
		}
		if middle := flight.Poses[frames/2]; flight.Poses[0] != first || math.Abs(middle.Eye[0]-3) > 0.01 || math.Abs(middle.FOV-45) > 0.01 {
			t.Errorf("at %g fps the middle is %+v", fps, middle)
		}
	}
}

func TestABadInitialSizeIsAnError(t *testing.T) {
	for _, size := range []float64{-1, math.NaN(), math.Inf(1)} {
		if _, err := NewHandler(openDevice(t, "cpu"), Options{Size: size}); err == nil {
			t.Errorf("the size %g was taken", size)
		}
	}
}
