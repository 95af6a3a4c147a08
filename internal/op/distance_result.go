package op

import (
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/distance"
)

type distanceResult struct {
	Computed
	*lattice
	triangleCounts
	// ScenePoints are those that count in a scene that is a cloud.
	ScenePoints *int  `json:"scene_points,omitempty"`
	Shape       []int `json:"shape"`
	Points      int   `json:"points"`
	Invalid     int   `json:"invalid_points"`
	// These are of the finite distances. Largest has no sign.
	Min     *float32 `json:"min_distance,omitempty"`
	Max     *float32 `json:"max_distance,omitempty"`
	Mean    *float64 `json:"mean,omitempty"`
	RMS     *float64 `json:"rms,omitempty"`
	Largest *float32 `json:"max,omitempty"`
	// Inside is set by the queries that have a sign.
	Inside *int     `json:"inside,omitempty"`
	Lost   []string `json:"lost,omitempty"`
}

func (r *distanceResult) measure(distances []float32) {
	var summary distance.Summary
	summary.Add(distances)
	r.sumUp(summary)
}

func (r *distanceResult) sumUp(s distance.Summary) {
	if s.Count > 0 {
		mean, rms, largest := s.Moments()
		r.Min, r.Max, r.Mean, r.RMS, r.Largest = &s.Least, &s.Greatest, &mean, &rms, new(float32(largest))
	}
}

func (r distanceResult) report(job *Job) Report {
	r.Computed, r.Lost = job.Computed(), job.Lost
	return report(r, r.words())
}

func (r distanceResult) words() string {
	scene := r.triangleCounts.words()
	if r.ScenePoints != nil {
		scene = Counted(*r.ScenePoints, "point")
	}
	words := Counted(r.Points, "point") + " against " + scene
	if r.Min != nil {
		words += fmt.Sprintf(", at distances from %.6g to %.6g", *r.Min, *r.Max)
		if r.Unit != "" {
			words += " " + crs.Unit{Name: r.Unit}.Plural()
		}
		if r.lattice == nil {
			words += fmt.Sprintf(" (mean %.4g, RMS %.4g)", *r.Mean, *r.RMS)
		}
	}
	if r.Inside != nil {
		words += ", with " + Counted(*r.Inside, "point") + " inside"
	}
	return words
}
