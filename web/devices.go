package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// listDevices opens every GPU, which takes a while, so it waits until a presenter has come and nothing is loading.
func (s *scene) listDevices() {
	for {
		s.mu.Lock()
		loading := slices.ContainsFunc(s.arrivals, func(a *arrival) bool { return a.State == wire.Loading })
		due, outdated := s.clients[access.Presenter] > 0 && !loading, s.news.outdated
		s.mu.Unlock()
		if due {
			break
		}
		select {
		case <-s.life.Done():
			return
		case <-outdated:
		}
	}
	if listing, err := engine.List(s.life); err == nil {
		s.update(func() { s.devices = listing.Devices })
	}
}

// useDevice gives a draft another device. Its layers follow when it is built.
func (s *scene) useDevice(ctx context.Context, m *model, id string) error {
	if id == m.device.value.Info().ID && !failover.IsLost(m.device.value) {
		return nil
	}
	if id == s.home.Info().ID && !failover.IsLost(s.home) {
		m.moveTo(newCounted(s.home, func() {}))
		m.plan = failover.For(s.home)
		return nil
	}
	options := failover.For(s.home).Options
	options.Device = id
	dev, err := engine.Open(ctx, options)
	if err != nil {
		return err
	}
	m.moveTo(opened(dev))
	m.plan = failover.For(dev)
	return nil
}

// opened shares a device that the scene has opened itself.
func opened(dev *engine.Device) *sharedDevice {
	return newCounted(dev, func() { _ = dev.Close() }) // It cannot fail.
}

func (m *model) moveTo(next *sharedDevice) {
	m.device.release()
	m.device = next
}

// gatherOnDevice copies the layers that are elsewhere: all of them after a switch, or one that was loading meanwhile.
func (m *model) gatherOnDevice(ctx context.Context) error {
	for i, p := range m.parts {
		if p.device == m.device {
			continue
		}
		if from := p.source.value; from.index != nil && p.stage == finished && p.sampled == from.loading.limits.holdsWhole(m.device.value, from.index) {
			loaded, err := loadVoxels(ctx, p.source, m.device, false)
			if err != nil {
				return fmt.Errorf("moving %s to %s: %w", p.label, m.device.value.Info().ID, err)
			}
			m.parts[i].layerData, m.parts[i].fit = loaded, nil
			p.data.release()
			continue
		}
		moved, err := p.data.value.On(ctx, m.device.value)
		if err != nil {
			return fmt.Errorf("moving %s to %s: %w", p.data.value.Info().Name, m.device.value.Info().ID, err)
		}
		m.parts[i].data, m.parts[i].device = shareLayer(moved, m.device, p.source), m.device
		p.data.release()
	}
	return nil
}

// shareLayer keeps the layer's device and source open for as long as the layer.
func shareLayer(data *layer.Layer, on *sharedDevice, from *counted[*source]) *counted[*layer.Layer] {
	on.hold()
	from.hold()
	return newCounted(data, func() {
		_ = data.Close() // It fails only on a device that is gone, and its memory with it.
		on.release()
		from.release()
	})
}
