package occupancy

import (
	"context"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// OctoMap's default log-odds, in hundreds of millionths: those of the probabilities 0.7, 0.4, 0.1192 and 0.971.
const hitOdds, missOdds, lowestOdds, highestOdds = 84_729_786, -40_546_511, -200_002_783, 351_103_064

const (
	cellsPerWord = 16
	beamsPerTask = 1 << 10
	wordsPerTask = 1 << 12
	// maxBatch is the most beams that are made and walked at once.
	maxBatch = 1 << 18
)

// packed holds two bits for each cell.
type packed []uint32

func (p packed) at(cell uint32) uint32 {
	return p[cell/cellsPerWord] >> (cell % cellsPerWord * 2) & 3
}

func (p packed) mark(cell, state uint32) {
	word, bit := &p[cell/cellsPerWord], state<<(cell%cellsPerWord*2)
	if atomic.LoadUint32(word)&bit != bit {
		atomic.OrUint32(word, bit)
	}
}

// store holds the marks, log-odds and states of all cells on one kind of device.
type store interface {
	// walk marks the cells of beams. With sight, they end in the first occupied cell.
	walk(ctx context.Context, beams []Beam, sight bool) error
	// update applies each marked cell's hit, or else its miss, and clears the marks.
	update(ctx context.Context) error
	// adoptMarks makes the marks the states, and leaves no marks. No update may have come before it.
	adoptMarks()
	readStates(ctx context.Context) (packed, error)
	readMarks(ctx context.Context) (packed, error)
	// elect returns pairs of a cell and its commonest label, the lowest of equals, among pairs of -1.
	elect(ctx context.Context, votes []Vote) ([]int32, error)
	close()
}

// Map gathers scans, and then views. It is not safe for concurrent use.
type Map struct {
	Volume
	store   store
	hasOdds bool
	batch   int
	beams   []Beam
}

// NewMap returns a map in which every cell is unknown. With odds, each scan updates a cell's log-odds.
// Without, a cell in which any beam has ended is occupied.
func NewMap(ctx context.Context, dev *device.Device, volume Volume, hasOdds bool) (m *Map, err error) {
	m = &Map{Volume: volume, hasOdds: hasOdds, batch: maxBatch}
	if dev.GPU == nil {
		m.store = newCPUStore(volume, hasOdds)
		return m, nil
	}
	const budgetPerBeam = 32 * 4 * beamWords
	m.batch = int(max(1, min(maxBatch, dev.GPU.Budget()/budgetPerBeam)))
	m.store, err = newGPUStore(ctx, dev.GPU, volume, hasOdds)
	return m, err
}

func (v Volume) words() int { return gpu.Groups(v.Cells(), cellsPerWord) }

// Scan adds n beams to the present scan. It calls beam from many goroutines.
func (m *Map) Scan(ctx context.Context, n int, beam func(i int) Beam) error {
	return m.walk(ctx, n, beam, false)
}

// EndScan updates the odds of each cell that the scan reached, once: as a hit if a beam ended there, and else as a miss.
func (m *Map) EndScan(ctx context.Context) error {
	if !m.hasOdds {
		return nil
	}
	return m.store.update(ctx)
}

// Look follows n lines of sight up to the first occupied cell. No scan may come after it.
func (m *Map) Look(ctx context.Context, n int, beam func(i int) Beam) error {
	return m.walk(ctx, n, beam, true)
}

func (m *Map) walk(ctx context.Context, n int, beam func(i int) Beam, sight bool) error {
	if size := min(n, m.batch); len(m.beams) < size {
		m.beams = make([]Beam, size)
	}
	for first := 0; first < n; first += m.batch {
		beams := m.beams[:min(m.batch, n-first)]
		if err := parallel.For(ctx, len(beams), beamsPerTask, func(_, start, end int) {
			for i := start; i < end; i++ {
				beams[i] = beam(first + i)
			}
		}); err != nil {
			return err
		}
		if err := m.store.walk(ctx, beams, sight); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the state of each cell. It is called once, after the scans and before the views.
func (m *Map) Finish(ctx context.Context) ([]uint8, error) {
	if !m.hasOdds {
		m.store.adoptMarks()
	}
	words, err := m.store.readStates(ctx)
	if err != nil {
		return nil, err
	}
	states := make([]uint8, m.Cells())
	return states, words.eachSet(ctx, func(cell int, state uint8) { states[cell] = min(state, Occupied) })
}

// Seen returns, for each cell, whether its state is known and a line of sight reached it.
func (m *Map) Seen(ctx context.Context, states []uint8) ([]bool, error) {
	words, err := m.store.readMarks(ctx)
	if err != nil {
		return nil, err
	}
	seen := make([]bool, m.Cells())
	return seen, words.eachSet(ctx, func(cell int, _ uint8) { seen[cell] = states[cell] != Unknown })
}

// eachSet visits the cells whose bits are not 0, on all cores.
func (p packed) eachSet(ctx context.Context, visit func(cell int, bits uint8)) error {
	return parallel.For(ctx, len(p), wordsPerTask, func(_, start, end int) {
		for i := start; i < end; i++ {
			for cell, word := i*cellsPerWord, p[i]; word != 0; cell, word = cell+1, word>>2 {
				if word&3 != 0 {
					visit(cell, uint8(word&3))
				}
			}
		}
	})
}

// Close frees the map's memory on the device.
func (m *Map) Close() { m.store.close() }
