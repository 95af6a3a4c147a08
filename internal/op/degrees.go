package op

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/input"
)

// refuseDegrees is for operations that put a survey into square cells.
func refuseDegrees(ctx context.Context, item *input.Item) error {
	if item.Units(ctx).Horizontal.IsAngle() {
		return fmt.Errorf("%s is in degrees of longitude and latitude, so its cells would not be square; reproject it to metres, such as UTM, with PDAL or las2las", item.Name())
	}
	return nil
}
