package layer

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// filtered is the points of a cloud that pass a condition, as a layer of their own.
type filtered struct {
	*Layer
	where string
	// whole has the content and the points of the cloud itself, and passing is how the layer's are found in those.
	whole   part
	passing *outofcore.Cloud
}

func (f *filtered) Close() {
	_ = f.Layer.Close() // It never fails.
	f.passing.Close()
	f.whole.release()
}

// filter returns nil for a layer that has no condition. Previous, which may be nil, may have the result already.
func (l Styled) filter(ctx context.Context, previous *Model) (*shared[*filtered], error) {
	switch {
	case l.Where == "" || l.info.Kind != KindCloud:
		return nil, nil
	case l.closed.Load():
		return nil, fmt.Errorf("the layer is %w", gpu.ErrClosed)
	}
	if same := previous.holdFiltered(l); same != nil {
		return same, nil
	}
	all, err := l.all(ctx)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	passing, err := filter.Cloud(ctx, all, filter.Options{Where: l.Where})
	if err != nil {
		return nil, err
	}
	f := &filtered{where: l.Where, whole: part{content: l.content, points: l.points.hold()}, passing: passing}
	f.Layer = &Layer{content: newContent(Input{Name: l.info.Name, Cloud: passing}), device: l.device}
	f.info.Kind, f.info.HasColor = KindCloud, l.info.HasColor // even if these points are all black
	if err := errors.Join(f.loadCloud(ctx), ctx.Err()); err != nil {
		f.Close()
		return nil, err
	}
	return share(f), nil
}

// all returns a cloud's points with their attributes, on its device.
func (l *Layer) all(ctx context.Context) (*outofcore.Cloud, error) {
	if l.points == nil {
		return l.open(ctx, l.device, allArrays)
	}
	held := l.points.value.open()
	defer held.Close()
	return outofcore.Open(ctx, l.device, held)
}

func (m *Model) holdFiltered(l Styled) *shared[*filtered] {
	if m == nil {
		return nil
	}
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	for _, p := range m.parts {
		if f := p.filtered; f != nil && !m.closed && m.device == l.device && f.value.whole.content == l.content && f.value.where == l.Where {
			return f.hold()
		}
	}
	return nil
}

// unfiltered is the part that a scheme is fitted to, so that no colour changes with a condition.
func (p *part) unfiltered() *part {
	if p.filtered == nil {
		return p
	}
	whole := p.filtered.value.whole
	whole.voxels, whole.coloring = p.voxels, p.coloring
	return &whole
}
