package device

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Cloud is 3D points and their colours on a device. Exactly one of Single and Double is set.
type Cloud struct {
	Device *Device
	Len    int
	Frame  geom.Frame
	Single *Array[float32]
	Double *Array[float64]
	Colors *Array[float32] // nil if there are none
}

// Check3D reports points that do not lie in space.
func Check3D(cloud *geom.Cloud) error {
	if cloud.Dims() != 3 {
		return fmt.Errorf("the points have shape %v; it must be [N,3]", cloud.Points.Shape)
	}
	return nil
}

// LoadCloud reads src and puts it on a device. With share, the cpu device may go on using the memory of src.
func LoadCloud(ctx context.Context, device *Device, src geom.Source, share bool) (*Cloud, error) {
	host, err := geom.Collect(ctx, src)
	if err != nil {
		return nil, err
	}
	if err := Check3D(host); err != nil {
		return nil, err
	}
	share = share || geom.Source(host) != src // what Collect gathered is ours alone
	cloud := &Cloud{Device: device, Len: host.Len(), Frame: host.Frame}
	switch points := host.Points.Data.(type) {
	case []float32:
		cloud.Single, err = put(ctx, device, points, share)
	case []float64:
		cloud.Double, err = put(ctx, device, points, share)
	}
	if err == nil && host.HasColor() {
		cloud.Colors, err = put(ctx, device, host.Colors, share)
	}
	if err != nil {
		cloud.Close()
		return nil, err
	}
	return cloud, nil
}

func put[T gpu.Word](ctx context.Context, device *Device, data []T, share bool) (*Array[T], error) {
	if share {
		return Lend(ctx, device, data)
	}
	return Copy(ctx, device, data)
}

// Read returns a copy of the cloud.
func (c *Cloud) Read(ctx context.Context) (host *geom.Cloud, err error) {
	host = &geom.Cloud{Points: geom.Array{Shape: []int{c.Len, 3}}, Frame: c.Frame}
	if c.Single != nil {
		host.Points.Data, err = c.Single.Read(ctx)
	} else {
		host.Points.Data, err = c.Double.Read(ctx)
	}
	if err == nil && c.Colors != nil {
		host.Colors, err = c.Colors.Read(ctx)
	}
	if err != nil {
		return nil, err
	}
	return host, nil
}

// Close frees the cloud.
func (c *Cloud) Close() {
	c.Single.Close()
	c.Double.Close()
	c.Colors.Close()
}

// CheckSource reports a source that is nil, or a nil pointer.
func CheckSource(src geom.Source) error {
	if value := reflect.ValueOf(src); src == nil || (value.Kind() == reflect.Pointer && value.IsNil()) {
		return errors.New("the source of points is nil")
	}
	return nil
}
