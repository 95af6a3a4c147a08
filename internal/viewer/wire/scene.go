package wire

import (
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
)

// Scene is what all clients share.
type Scene struct {
	Envelope
	Role     string `json:"role"`
	Instance string `json:"instance"`
	// Model changes whenever tiles or colours do. It is 0 if there is nothing to show.
	Model     int           `json:"model"`
	Busy      bool          `json:"busy"`
	Layers    []Layer       `json:"layers"`
	Size      float64       `json:"size"`
	Sizes     Sizes         `json:"sizes"`
	Color     string        `json:"color"`
	Colorings []string      `json:"colorings"`
	Legend    *layer.Legend `json:"legend"`
	Up        geom.Vec3     `json:"up"`
	Clip      *Box          `json:"clip"`
	Sensor    *Sensor       `json:"sensor"`
	Lidars    []string      `json:"lidars"`
	Bounds    Box           `json:"bounds"`
	Home      Camera        `json:"home"`
	Sun       geom.Vec3     `json:"sun"`
	// Background is red, green and blue from 0 to 1.
	Background geom.Vec3     `json:"background"`
	Device     engine.Info   `json:"device"`
	Devices    []engine.Info `json:"devices"`
	Timings    Timings       `json:"timings"`
	GuestURL   string        `json:"guest_url,omitzero"`
	Guests     int           `json:"guests"`
	Limits     Limits        `json:"limits"`
}

// The states of a layer.
const (
	Loading = "loading"
	Ready   = "ready"
	Failed  = "failed"
)

// Layer is one file of the scene. IDs count from 1 and are never reused.
type Layer struct {
	ID         int      `json:"id"`
	Name       string   `json:"name"`
	State      string   `json:"state"`
	Progress   float64  `json:"progress"`
	Error      string   `json:"error"`
	Kind       string   `json:"kind"`
	Visible    bool     `json:"visible"`
	Points     int      `json:"points"`
	Triangles  int      `json:"triangles"`
	Voxels     int      `json:"voxels"`
	Size       float64  `json:"size"`
	Bounds     Box      `json:"bounds"`
	Attributes []string `json:"attributes"`
	DrawnAs    string   `json:"drawn_as"`

	// Key names the layer across restarts. Label is its name, told apart from others of that name.
	Key   string `json:"key"`
	Label string `json:"label"`
	// Revision is the model in which its tiles or mesh last changed.
	Revision  int      `json:"revision"`
	Sizes     Sizes    `json:"sizes"`
	Color     string   `json:"color"`
	Colorings []string `json:"colorings"`
	// Range is the one that was set for the ramp, or nil.
	Range  *[2]float64   `json:"range"`
	Legend *layer.Legend `json:"legend"`
	Up     geom.Vec3     `json:"up"`
	// Bulk is Bounds without outliers, and Home a camera that shows it.
	Bulk Box    `json:"bulk"`
	Home Camera `json:"home"`
	// Units are those of x, y and z, such as "metre" or "degree", or empty where the file states none.
	Units [3]string `json:"units"`
	// HeightScale is the length of z's unit in that of x and y.
	HeightScale float64 `json:"height_scale"`
	Filter      *Filter `json:"filter"`
	// Notes say what is odd about the data.
	Notes []string `json:"notes"`

	// Nodes is nil unless it is a cloud that is shown.
	Nodes *Nodes `json:"nodes"`
	// Indexing is the share of a cloud that has been indexed, or nil once its nodes and voxels are final.
	Indexing *float64 `json:"indexing"`
	// Sampled says that its voxels, and so its hit maps, are made of the coarse levels of its index.
	Sampled bool `json:"sampled"`
	// Made is nil unless the layer is the result of an operation.
	Made *Made `json:"made"`
	// Shader is the WGSL that colours its points, or empty.
	Shader string `json:"shader"`

	// Live says that its data comes frame by frame, and is small enough for all its nodes to be asked for at once.
	Live bool `json:"live"`
	// Timeline is nil unless it is a sequence.
	Timeline *Timeline `json:"timeline"`
}

// Sizes are the voxel sizes on offer.
type Sizes struct {
	Initial float64 `json:"initial"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
}

// Timings are those of the last voxelization.
type Timings struct {
	Seconds float64 `json:"seconds"`
	Points  int     `json:"points"`
	Stages  []Stage `json:"stages"`
}

// Stage is a measured part of some work.
type Stage struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Limits are the ones that docs/reference/protocol.md states.
type Limits struct {
	RequestBytes      int64 `json:"request_bytes"`
	RequestsPerSecond int   `json:"requests_per_second"`
	UploadBytes       int64 `json:"upload_bytes"`
	ImageSide         int   `json:"image_side"`
	ImagePixels       int   `json:"image_pixels"`
	SensorPixels      int   `json:"sensor_pixels"`
	Clients           int   `json:"clients"`
	Layers            int   `json:"layers"`
	Tiles             int   `json:"tiles"`
	PreviewVoxels     int   `json:"preview_voxels"`
}
