package failover

import (
	"testing"

	"github.com/voxcast/voxcast/engine"
)

func TestAPlanHasTheOptionsThatOpenedItsDevice(t *testing.T) {
	for _, options := range []engine.Options{{}, {Device: "cpu", Memory: 1 << 28, HostMemory: 1 << 29, Minimal: true}} {
		dev, err := engine.Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		if got := For(dev).Options; got != options {
			t.Errorf("got %+v, want %+v", got, options)
		}
		_ = dev.Close()
	}
}
