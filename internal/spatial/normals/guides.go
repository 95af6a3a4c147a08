package normals

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// guideBytes is what a guide takes on cpu while it is oriented, beside its place and its index.
const guideBytes = 150

func guidesNeed(count, each int) memory.Need {
	return memory.Need{Count: count, Each: each, What: "normals to orient", Remedy: func(int) string { return "give a place that they all face, with --toward" }}
}

// guides are points whose normals are made to agree.
type guides struct {
	cloud *device.Cloud
	// records has a guide for each point, in two words.
	records *device.Array[uint32]
	// links has allLinks rows for each point. In order, points that lie together follow each other.
	links, order *device.Array[uint32]
	linked       int
}

// newGuides shares a cloud of finite points.
func newGuides(ctx context.Context, c *device.Cloud) (*guides, error) {
	g := &guides{}
	arrays := func(newWords func(n int) *device.Array[uint32]) {
		g.records, g.links, g.order = newWords(2*c.Len), newWords(allLinks*c.Len), newWords(c.Len)
	}
	if c.Device.GPU == nil {
		if err := guidesNeed(c.Len, guideBytes).Check(c.Device.HostMemory); err != nil {
			return nil, err
		}
		arrays(func(n int) *device.Array[uint32] { return device.OnCPU(c.Device, memory.Large[uint32](n)) })
	} else if err := c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		arrays(func(n int) *device.Array[uint32] { return device.Keep[uint32](j, c.Device, j.Alloc(4*n), n) })
		return nil
	}); err != nil {
		return nil, err
	}
	g.cloud = c.Share()
	return g, nil
}

func (g *guides) dropLinks() {
	g.links.Close()
	g.order.Close()
	g.links, g.order = nil, nil
}

func (g *guides) close() {
	g.cloud.Close()
	g.records.Close()
	g.dropLinks()
}

// link takes in the queries of a table, whose planes are known.
func (g *guides) link(ctx context.Context, p *Planes, t *neighbors.Table) error {
	first := g.linked
	g.linked += t.Asked.Len
	if g.cloud.Device.GPU != nil {
		return g.linkGPU(ctx, p, t, first)
	}
	return g.linkCPU(ctx, p, t, first)
}

// orient turns the guides, once all are linked. Each first joins a neighbour's patch, patches merge into components, and
// each of those votes on its side. If the guides' own normals are given, those follow at once, and no others can.
func (g *guides) orient(ctx context.Context, own *device.Array[float32], up vec) error {
	switch c := g.cloud; {
	case c.Device.GPU != nil:
		if err := c.Device.GPU.Run(ctx, func(j *gpu.Job) error { return g.orientGPU(j, up) }); err != nil || own == nil {
			return err
		}
		return g.leadGPU(ctx, followers{c, g.order, g.links, allLinks}, true, own, up)
	case c.Double() != nil:
		return orientCPU(ctx, g, c.Double().Host, own, up)
	}
	return orientCPU(ctx, g, g.cloud.Single().Host, own, up)
}

// followers are points of a cloud, with their nearest guides.
type followers struct {
	cloud *device.Cloud
	// Each point that has asked has so many rows.
	asked, rows *device.Array[uint32]
	k           int
}

// lead turns the followers' normals, in place, to the side that their guides agree on, or else up.
func (g *guides) lead(ctx context.Context, f followers, normals *device.Array[float32], up vec) error {
	switch c := g.cloud; {
	case c.Device.GPU != nil:
		return g.leadGPU(ctx, f, false, normals, up)
	case c.Double() != nil:
		return leadCPU(ctx, g, c.Double().Host, f.cloud.Double().Host, f, normals.Host, up)
	}
	return leadCPU(ctx, g, g.cloud.Single().Host, f.cloud.Single().Host, f, normals.Host, up)
}

// estimateOriented is Estimate for a cloud whose points are all guides, which need no second search.
func estimateOriented(ctx context.Context, c *device.Cloud, ix *neighbors.Index, s neighbors.Search, up vec) (*Planes, error) {
	g, err := newGuides(ctx, c)
	if err != nil {
		return nil, err
	}
	defer g.close()
	p, err := newPlanes(ctx, c)
	if err != nil {
		return nil, err
	}
	err = ix.EachTable(ctx, nil, s, func(t *neighbors.Table) error {
		if err := p.fit(ctx, c, t); err != nil {
			return err
		}
		return g.link(ctx, p, t)
	})
	if err == nil {
		err = g.orient(ctx, p.Normals, up)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}
