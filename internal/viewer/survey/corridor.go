package survey

import (
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Corridor is what lies within half a width of a line, as seen from above. Its ends are square, and its bends round.
type Corridor struct {
	plan   plan
	legs   []leg
	radius float64
}

// A leg is a straight part of the line. A station is a distance along the line from its start.
type leg struct {
	start, direction [2]float64
	station, length  float64
}

// NewCorridor takes the line's vertices in order.
func NewCorridor(line []geom.Vec3, width float64, up geom.Vec3) (*Corridor, error) {
	c := &Corridor{plan: planOf(up), radius: width / 2}
	flat, err := c.plan.trace(line)
	if err != nil {
		return nil, err
	}
	station := 0.0
	for i := 1; i < len(flat); i++ {
		x, y := flat[i][0]-flat[i-1][0], flat[i][1]-flat[i-1][1]
		length := math.Hypot(x, y)
		c.legs = append(c.legs, leg{flat[i-1], [2]float64{x / length, y / length}, station, length})
		station += length
	}
	switch {
	case station < 1e-30:
		return nil, errors.New("the line has no length when seen from above; draw two points that lie apart")
	case !(width > 0 && width <= 1e30):
		return nil, fmt.Errorf("the width is %g; give a positive one", width)
	}
	return c, nil
}

// Stations returns that of each vertex. The last is the line's length.
func (c *Corridor) Stations() []float64 {
	stations := []float64{0}
	for _, l := range c.legs {
		stations = append(stations, l.station+l.length)
	}
	return stations
}

func (c *Corridor) length() float64 {
	last := c.legs[len(c.legs)-1]
	return last.station + last.length
}

// locate returns the station of the line's nearest point, and how far a point lies to the right of that.
func (c *Corridor) locate(point geom.Vec3) (station, offset float64, isInside bool) {
	place, nearest := c.plan.flat(point), math.Inf(1)
	for i, l := range c.legs {
		x, y := place[0]-l.start[0], place[1]-l.start[1]
		along, right := x*l.direction[0]+y*l.direction[1], x*l.direction[1]-y*l.direction[0]
		if along < 0 && i == 0 || along > l.length && i == len(c.legs)-1 {
			continue
		}
		foot := min(max(along, 0), l.length)
		if squared := right*right + (along-foot)*(along-foot); squared < nearest {
			nearest, station, offset = squared, l.station+foot, right
		}
	}
	return station, math.Copysign(math.Sqrt(nearest), offset), nearest <= c.radius*c.radius
}

// between returns a region that has at least the corridor's points from one station to another.
func (c *Corridor) between(from, to float64) record.Region {
	return func(box geom.Box) bool {
		if box.Min == box.Max {
			station, _, isInside := c.locate(box.Min)
			return isInside && station >= from && station <= to
		}
		const rounding = 1.001
		near := c.plan.shadow(box).grown(rounding * c.radius)
		for _, l := range c.legs {
			if l.crosses(near, from-l.station, to-l.station) {
				return true
			}
		}
		return false
	}
}

// crosses reports whether a leg meets a rectangle between two distances from its start.
func (l leg) crosses(r rectangle, enter, leave float64) bool {
	slack := 1e-9 * (l.station + l.length)
	enter, leave = max(enter, 0)-slack, min(leave, l.length)+slack
	for side, step := range l.direction {
		low, high := r.low[side]-l.start[side], r.high[side]-l.start[side]
		if step != 0 {
			enter, leave = max(enter, min(low/step, high/step)), min(leave, max(low/step, high/step))
		} else if low > 0 || high < 0 {
			return false
		}
	}
	return enter <= leave
}
