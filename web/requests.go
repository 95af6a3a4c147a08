package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// changeLane has the requests that build a model, so that one client's take effect in order.
const changeLane = "change"

// requestKind says how a type of request is served.
type requestKind struct {
	answer func(context.Context, wire.Request) (reply, error)
	// Requests of one lane run in order, and beside those of others. The reader itself answers those with none.
	lane string
	// queues keeps a newer request from superseding an older one of its type and layer.
	queues    bool
	forGuests bool
	// reads lets a newer request of its type call off one that has begun.
	reads bool
}

// kindOf has no answer for an unknown type.
func (s *session) kindOf(requestType string) requestKind {
	switch requestType {
	case "voxelize", "color", "orient", "use_device", "filter":
		return requestKind{answer: s.change, lane: changeLane}
	case "show_layer":
		return requestKind{answer: s.change, lane: changeLane, queues: true}
	case "remove_layer":
		return requestKind{answer: s.removeLayer, lane: changeLane, queues: true}
	case "restore_layer":
		return requestKind{answer: s.restoreLayer, lane: changeLane, queues: true}
	case "clip":
		return requestKind{answer: func(_ context.Context, r wire.Request) (reply, error) { return done(), s.scene.setClip(r.Box) }}
	case "ping":
		return requestKind{answer: func(context.Context, wire.Request) (reply, error) { return done(), nil }, forGuests: true}
	case "play":
		return requestKind{answer: s.play}
	case "present":
		return requestKind{answer: func(_ context.Context, r wire.Request) (reply, error) {
			return reply{}, s.scene.present(r.Camera, r.Mode, r.Picture)
		}}
	case "sensor":
		return requestKind{answer: s.sensor, lane: requestType}
	case "command":
		return requestKind{answer: s.command, lane: requestType}
	case "filterable":
		return requestKind{answer: s.filterable, lane: requestType}
	case "profile":
		return s.readingKind(requestType, (*reading).profile)
	case "volume":
		return s.readingKind(requestType, (*reading).volume)
	case "export":
		return s.readingKind(requestType, (*reading).export)
	case "stop_reading":
		return requestKind{answer: s.stopReading}
	case "forms":
		return requestKind{answer: s.forms}
	case "operate":
		return requestKind{answer: s.operate, lane: requestType, queues: true}
	case "shade":
		return requestKind{answer: s.shade, lane: requestType}
	case "tiles":
		return requestKind{answer: s.sendTiles, lane: requestType, forGuests: true}
	case "nodes":
		return requestKind{answer: s.sendNodes, lane: requestType, forGuests: true}
	case "mesh":
		return requestKind{answer: s.sendMesh, lane: requestType, queues: true, forGuests: true}
	case "cast":
		return requestKind{answer: s.castUnlessOvertaken, lane: castLane, forGuests: true}
	case "pick":
		return requestKind{answer: s.pick, lane: requestType, forGuests: true}
	case "flight":
		return requestKind{answer: s.flight, lane: requestType, forGuests: true}
	}
	return requestKind{}
}

// dispatch runs in the reader, and so never waits for the engine.
func (s *session) dispatch(ctx context.Context, r wire.Request) error {
	kind := s.kindOf(r.Type)
	switch {
	case kind.answer == nil:
		return fmt.Errorf("there is no request of type %.40q", r.Type)
	case s.role == access.Guest && !kind.forGuests:
		return errors.New("only the presenter can do this")
	case r.Type == "remove_layer" && s.scene.dismiss(r.Layer):
		return s.send(ctx, s.receipts, r.ID, done())
	case kind.reads:
		s.readings.replace(r.Type, &wanted{id: r.ID})
	case kind.lane == "":
		answer, err := kind.answer(ctx, r)
		if err != nil || answer.header == nil {
			return err
		}
		return s.send(ctx, s.receipts, r.ID, answer)
	}
	older, err := s.enqueue(ctx, r, kind)
	if older == nil {
		return err
	}
	return s.send(ctx, s.receipts, older.ID, superseded())
}

// change goes on if the client leaves, since the scene is everyone's.
func (s *session) change(_ context.Context, r wire.Request) (reply, error) {
	ctx := s.scene.life
	return done(), s.scene.change(ctx, func(m *model) error {
		switch r.Type {
		case "voxelize":
			return m.setSize(r.Layer, r.Size)
		case "color":
			return m.setColor(r.Layer, r.By, r.Range)
		case "orient":
			return m.setUp(r.Layer, r.Up)
		case "filter":
			return m.setFilter(r.Layer, r.Filter)
		case "use_device":
			return s.scene.useDevice(ctx, m, r.Device)
		}
		return m.setVisible(r.Layer, r.Visible)
	})
}

func (s *session) sensor(ctx context.Context, r wire.Request) (reply, error) {
	return done(), s.scene.setSensor(ctx, r.Sensor)
}
