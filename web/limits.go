package web

import (
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// defaultLimits are the presenter's. docs/reference/protocol.md states them.
var defaultLimits = wire.Limits{
	RequestBytes:      256 << 10,
	RequestsPerSecond: 1000,
	UploadBytes:       4 << 30,
	ImageSide:         4096,
	ImagePixels:       3840 * 2160,
	SensorPixels:      1280 * 720,
	Clients:           64,
	Layers:            64,
	Tiles:             64,
	PreviewVoxels:     1 << 16,
}

func limitsOf(as access.Role, limits wire.Limits) wire.Limits {
	if as == access.Guest {
		limits.ImagePixels = min(limits.ImagePixels, 1280*720)
		limits.RequestsPerSecond = min(limits.RequestsPerSecond, 200)
	}
	return limits
}
