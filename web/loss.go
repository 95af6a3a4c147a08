package web

import (
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// errMoved ends a move that another request has made already.
var errMoved = errors.New("the scene has left that device")

// surviving lends work the scene's device. If that is lost, it moves the scene to its successor and calls work again.
func (s *scene) surviving(work func(*sharedDevice) error) error {
	for {
		s.mu.Lock()
		dev := s.model.value.device.hold()
		s.mu.Unlock()
		err := work(dev)
		dev.release()
		if !errors.Is(err, engine.ErrDeviceLost) {
			return err
		}
		if err := s.leaveDevice(dev, err); err != nil {
			return err
		}
	}
}

// leaveDevice returns nil once the scene is on another device, and cause if it is not dev that was lost.
// It goes on if the client leaves, since the scene is everyone's.
func (s *scene) leaveDevice(dev *sharedDevice, cause error) error {
	for lost := dev.value; ; {
		var warning string
		err := s.replaceModel(s.life, func(m *model) error {
			if m.device != dev {
				return errMoved
			}
			if !failover.IsLost(lost) {
				return cause
			}
			next, words, err := m.plan.Replace(s.life, lost)
			if err == nil {
				m.moveTo(opened(next))
				lost, warning = next, words
			}
			return err
		})
		switch {
		case err == nil:
			s.warn(warning)
			s.sweepLater()
			return nil
		case errors.Is(err, errMoved):
			return nil
		case warning == "" || !errors.Is(err, engine.ErrDeviceLost): // otherwise the successor was lost in turn
			return err
		}
	}
}

// warn tells the program, and the presenters who are connected.
func (s *scene) warn(message string) {
	frame := warningOf(message).encoded(0).parts
	s.post(func(n *news) { n.warning = &[]wire.Parts{frame} })
	if s.options.Warn != nil {
		s.options.Warn(message)
	}
}

// sweepLater is sweepAgain for a caller that may be sweeping itself.
func (s *scene) sweepLater() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() == nil {
		s.tasks.Go(s.sweepAgain)
	}
}
