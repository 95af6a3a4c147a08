package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// shownNodes is what the clients have been told of a layer's real points.
type shownNodes struct {
	tree *pointindex.Tree
	// repainted is the part's.
	repainted, revision int
}

// describeIndexes adds to the layers what changes while their model does not. The caller holds mu.
func (s *scene) describeIndexes(layers []wire.Layer) {
	m, nodes := s.model.value, map[int]shownNodes{}
	for i, p := range m.parts {
		if p.index() == nil {
			continue
		}
		l, state := &layers[i], p.index().State()
		if l.Sampled = p.sampled; p.sampled {
			l.Points = state.Total
		}
		l.Notes = append(l.Notes[:len(l.Notes):len(l.Notes)], p.source.value.indexNotes(state)...)
		if f := s.followers[p.source]; !state.IsFinished || f != nil && max(p.stage, f.failed) != finished {
			l.Indexing = new(shareOf(int64(state.Done), int64(state.Total)))
		}
		if p.hidden {
			continue
		}
		shown := s.nodes[p.id]
		if shown.tree != state.Tree || shown.repainted != p.repainted {
			s.lastNodes++
			shown = shownNodes{state.Tree, p.repainted, s.lastNodes}
		}
		nodes[p.id], l.Live = shown, p.source.value.series != nil && shown.isSmall()
		l.Nodes = &wire.Nodes{Revision: shown.revision, Corner: shown.tree.Corner, Size: shown.tree.Size, Spacing: shown.tree.Spacing}
	}
	s.nodes = nodes
}

// withNodes is withModel with the trees that go with that model, by layer.
func (s *scene) withNodes(work func(*model, map[int]shownNodes) error) error {
	return s.surviving(func(*sharedDevice) error {
		s.mu.Lock()
		held, nodes := s.model.hold(), s.nodes
		s.mu.Unlock()
		defer held.release()
		return work(held.value, nodes)
	})
}

// sendNodes holds the model for one node at a time, and never while the client reads.
func (s *session) sendNodes(ctx context.Context, r wire.Request) (reply, error) {
	if r.Whole {
		return s.sendAllNodes(ctx, r)
	}
	if len(r.Keys) > s.limits.Tiles {
		return reply{}, fmt.Errorf("the request names %d nodes; ask for at most %d at once", len(r.Keys), s.limits.Tiles)
	}
	for _, name := range r.Keys {
		key, isKey := pointindex.ParseKey(name)
		if !isKey {
			return reply{}, fmt.Errorf("%.40q is not the key of a node; give r and then digits from 0 to 7", name)
		}
		var node reply
		err := s.scene.turns.Take(ctx, s.role, &s.scene.turns.Others, func() error {
			return s.scene.withNodes(func(m *model, nodes map[int]shownNodes) (err error) {
				node, err = m.node(ctx, r.Layer, nodes[r.Layer], key)
				return err
			})
		})
		if err == nil && node.header != nil {
			err = s.send(ctx, s.results, r.ID, node)
		}
		if errors.Is(err, pointindex.ErrOutdated) { // A new revision follows.
			break
		} else if err != nil {
			return reply{}, err
		}
	}
	return done(), nil
}

// mostWholePoints bounds what a client is sent, and the server holds for it, when it asks for all nodes at once.
const mostWholePoints = 500_000

func (n shownNodes) isSmall() bool {
	return n.tree.Summary != nil && n.tree.Summary.Points <= mostWholePoints
}

// sendAllNodes gives a client one frame whole, however quickly the next ones come. Of a large cloud it gives the root.
func (s *session) sendAllNodes(ctx context.Context, r wire.Request) (reply, error) {
	var all []reply
	err := s.scene.turns.Take(ctx, s.role, &s.scene.turns.Others, func() error {
		return s.scene.withNodes(func(m *model, nodes map[int]shownNodes) error {
			all = nil
			for shown, keys := nodes[r.Layer], []pointindex.Key{{}}; len(keys) > 0; keys = keys[1:] {
				node, err := m.node(ctx, r.Layer, shown, keys[0])
				if err != nil || node.header == nil {
					return err
				}
				all = append(all, node)
				for octant, points := range node.header.(*wire.Node).Children {
					if points > 0 && shown.isSmall() {
						keys = append(keys, keys[0].Child(octant))
					}
				}
			}
			return nil
		})
	})
	for ; err == nil && len(all) > 0; all = all[1:] {
		err = s.send(ctx, s.results, r.ID, all[0])
	}
	return done(), err
}

// node has no header if there is no such node. A layer that was hidden or removed a moment ago has none.
func (m *model) node(ctx context.Context, id int, shown shownNodes, key pointindex.Key) (reply, error) {
	if shown.tree == nil {
		return reply{}, nil
	}
	node, exists := shown.tree.Node(key)
	if !exists {
		return reply{}, nil
	}
	at := indexOf(m.shown, id)
	points, err := m.shown[at].readNodes(ctx, shown.tree, key)
	if err != nil {
		return reply{}, err
	}
	colors, err := m.pointColors(ctx, at, shown.tree, points)
	offsets := make([]float32, 0, 3*points.Len())
	for row := range points.Len() {
		offsets = appendOffset(offsets, points.Point(row), node.Corner)
	}
	header := &wire.Node{
		Envelope: wire.Envelope{Type: "node"}, Layer: id, Key: pointindex.Name(key), Children: node.Children,
		Nodes: wire.Nodes{Revision: shown.revision, Corner: node.Corner, Size: node.Size, Spacing: node.Spacing},
	}
	return reply{header: header, arrays: []wire.Array{wire.NewArray("offset", offsets), wire.NewArray("color", colors)}}, err
}
