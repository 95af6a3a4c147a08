package layer

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// pools gather the points of a pick.
type pools struct {
	centroid centroid
	channels []*channel
	each     []valuePool
}

func (c *content) newPools() *pools {
	return &pools{channels: c.channels, each: make([]valuePool, len(c.channels))}
}

// add adds some rows of a cloud, whose values each have that weight.
func (p *pools) add(cloud *geom.Cloud, rows []uint32, weight float64) {
	for _, row := range rows {
		p.centroid.add(cloud.Point(int(row)))
	}
	for i, c := range p.channels {
		value := c.in(cloud)
		for _, row := range rows {
			p.each[i].add(value(int(row)), weight, c.classLimit > 0)
		}
	}
}

func (p *pools) fill(pick *Pick) {
	pick.Count, pick.Point, pick.Attributes = p.centroid.points, p.centroid.point(), p.values()
}

func (p *pools) values() []Value {
	values := []Value{}
	for i, channel := range p.channels {
		value := Value{Name: channel.name, Value: p.each[i].mean}
		if channel.classLimit > 0 {
			value.Value = p.each[i].majority()
			value.Label = lasClassOf(channel.name, value.Value).name
		}
		if p.each[i].weight > 0 && isFinite(value.Value) {
			values = append(values, value)
		}
	}
	return values
}

// A centroid sums offsets from the first point, which is as accurate at map coordinates as at zero.
type centroid struct {
	first, offsets geom.Vec3
	points         int
}

func (c *centroid) add(point geom.Vec3) {
	if c.points++; c.points == 1 {
		c.first = point
	}
	c.offsets = c.offsets.Add(point.Sub(c.first))
}

func (c *centroid) point() geom.Vec3 { return c.first.Add(c.offsets.Scale(1 / float64(c.points))) }

// A valuePool gathers a channel's finite values: the mean of a measurement, or the votes for ids.
type valuePool struct {
	mean, weight float64
	// ids are in the order in which they came.
	ids   []float64
	votes map[float64]float64
}

func (p *valuePool) add(value, weight float64, isID bool) {
	if !isFinite(value) || weight <= 0 {
		return
	}
	if p.weight == 0 {
		p.mean, p.votes = value, map[float64]float64{}
	}
	if p.weight += weight; !isID {
		p.mean += (value - p.mean) * weight / p.weight
		return
	}
	if p.votes[value] == 0 {
		p.ids = append(p.ids, value)
	}
	p.votes[value] += weight
}

// majority gives a tie to the id that came first, as a voxel's colour does. It is NaN if there is none.
func (p *valuePool) majority() float64 {
	winner := math.NaN()
	for _, id := range p.ids {
		if p.votes[id] > p.votes[winner] {
			winner = id
		}
	}
	return winner
}
