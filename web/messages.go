package web

import (
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
)

// limits are the ones that docs/protocol.md states.
type limits struct {
	RequestBytes int64 `json:"request_bytes"`
	ImageSide    int   `json:"image_side"`
	ImagePixels  int   `json:"image_pixels"`
	Clients      int   `json:"clients"`
	// Voxels caps the finest level that is sent, and PreviewVoxels the one that is sent ahead of it.
	Voxels        int `json:"voxels"`
	PreviewVoxels int `json:"preview_voxels"`
}

var defaultLimits = limits{
	RequestBytes:  16 << 10,
	ImageSide:     4096,
	ImagePixels:   3840 * 2160,
	Clients:       64,
	Voxels:        2_000_000,
	PreviewVoxels: 32_000,
}

// envelope opens every header. A reply carries the id of its request, or 0 if there was none.
type envelope struct {
	Type string `json:"type"`
	ID   uint32 `json:"id"`
}

// request is whatever a client sends.
type request struct {
	envelope
	Size   float64 `json:"size"`
	Camera view    `json:"camera"`
	Mode   string  `json:"mode"`
}

// view is a camera in the terms of geom.LookAt.
type view struct {
	Eye    geom.Vec3 `json:"eye"`
	Target geom.Vec3 `json:"target"`
	Up     geom.Vec3 `json:"up"`
	FOV    float64   `json:"fov"`
	Width  int       `json:"width"`
	Height int       `json:"height"`
}

func (v view) camera(limits limits) (geom.Camera, error) {
	if min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > limits.ImageSide || v.Width*v.Height > limits.ImagePixels {
		return geom.Camera{}, fmt.Errorf("the image is %dx%d; it may have 1 to %d pixels a side and %d in all",
			v.Width, v.Height, limits.ImageSide, limits.ImagePixels)
	}
	return geom.LookAt(v.Eye, v.Target, v.Up, v.FOV, v.Width, v.Height)
}

type sizeRange struct {
	Initial float64 `json:"initial"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
}

type sceneHeader struct {
	envelope
	Name         string           `json:"name"`
	Device       engine.Info      `json:"device"`
	Points       int              `json:"points"`
	FinitePoints int              `json:"finite_points"`
	Sizes        sizeRange        `json:"sizes"`
	Home         view             `json:"home"`
	Lighting     picture.Lighting `json:"lighting"`
	Limits       limits           `json:"limits"`
}

type gridHeader struct {
	envelope
	Origin  geom.Vec3 `json:"origin"`
	Size    float64   `json:"size"`
	Voxels  int       `json:"voxels"`
	Seconds float64   `json:"seconds"`
	Level   int       `json:"level"`
	Final   bool      `json:"final"`
	payload
}

type hitMapHeader struct {
	envelope
	Grid    uint32  `json:"grid"`
	Mode    string  `json:"mode"`
	Width   int     `json:"width"`
	Height  int     `json:"height"`
	Seconds float64 `json:"seconds"`
	payload
}

type errorHeader struct {
	envelope
	Message string `json:"message"`
}
