package kernel_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/voxcast/voxcast/engine"
)

// An example cannot skip itself as a test does.
func TestMain(m *testing.M) {
	if err := engine.Available(context.Background(), "gpu"); err != nil && os.Getenv("CI") != "true" {
		fmt.Println("the examples are skipped:", err)
		_ = flag.Set("test.skip", "^Example") // the flag exists
	}
	os.Exit(m.Run())
}
