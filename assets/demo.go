// Package assets generates the scene that the viewer opens when it is given no file.
package assets

import "github.com/voxcast/voxcast/geom"

// demoSpacing is the distance between the demo's points, in metres.
const demoSpacing = 0.125

// Demo returns a small riverside town as a coloured cloud, in metres with z up. Every call gives the same points.
func Demo() *geom.Cloud { return sampleSurfaces(town(), demoSpacing) }
