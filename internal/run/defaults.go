package run

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/settings"
	"github.com/voxcast/voxcast/internal/op"
)

// DefaultDevice returns the spec to use when none is given, and words for where it comes from.
func DefaultDevice() (spec, source string, err error) {
	if spec := os.Getenv("VOXCAST_DEVICE"); spec != "" {
		return spec, "$VOXCAST_DEVICE", nil
	}
	saved, err := settings.Load()
	if saved.Device != "" {
		return saved.Device, "the default saved by `voxcast devices --use`", nil
	}
	return "auto", "the default device", err
}

// ParseBytes takes a budget of memory.
func ParseBytes(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return 0, errors.New("give a size above 0, such as 256MiB or 4GiB")
	}
	const leastPlain = 1 << 16 // No job runs in so few bytes, so a unit has been left out.
	if op.IsNumbers(text) && bytes < leastPlain {
		return 0, fmt.Errorf("that is in bytes; add a unit, as in %sMiB or %[1]sGiB", text)
	}
	return int64(bytes), nil
}

// DevicesResult is the JSON object that lists the devices.
type DevicesResult struct {
	Devices []engine.Info `json:"devices"`
	// Auto is the id that auto picks. Default is the spec that commands use when --device is not given.
	Auto       string `json:"auto"`
	AutoReason string `json:"auto_reason"`
	Default    string `json:"default"`
}
