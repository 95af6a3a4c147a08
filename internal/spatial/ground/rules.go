package ground

import (
	"cmp"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/crs"
)

// Options are in the unit of x and y, except for Threshold, which is in that of z. Zeros take the defaults.
type Options struct {
	CellSize, LargestBuilding, Slope, Threshold float64
}

// Tuning is what bench/ground fits to labelled samples. Heights are in metres, and slopes are rise over run.
type Tuning struct {
	// Slope is how much a wider opening may take off the ground, over its radius.
	Slope float64
	// A point is ground up to Threshold above its cell's plane, and SlopeShare of that plane's rise over a cell.
	Threshold, SlopeShare float64
	// A cell continues a neighbour's plane if it is at most JoinHeight above it. With the distance, that grows by
	// JoinSlope and by JoinShare of the plane's slope.
	JoinHeight, JoinSlope, JoinShare float64
	// Roughness is how steeply the neighbours of a smooth cell may depart from its plane.
	Roughness float64
}

// Tuned is what bench/ground prints.
var Tuned = Tuning{Slope: 0.1, Threshold: 0.45, SlopeShare: 0.76, JoinHeight: 0.2, JoinSlope: 0.04, JoinShare: 0.23, Roughness: 0.23}

// These are in metres.
const (
	defaultCellSize        = 1.0
	defaultLargestBuilding = 200.0
	widestOpening          = 18.0
	bridgeReach            = 15.0
)

// These are in cells.
const (
	mostRadius          = 72
	mostBuilding        = 4096
	mostDefaultBuilding = 1024
	// nearby is how far a cell looks for neighbours.
	nearby      = 5
	nearbyCells = (2*nearby+1)*(2*nearby+1) - 1
	// The default cells are enlarged until a point has at most cellsAPoint, and so several neighbours nearby.
	cellsAPoint = nearbyCells / 5
	// Roofs and clumps of noise are found on square blocks. A clump is compared with the ring of blocks around it.
	blockSide            = 4
	ringStart, ringReach = 3, 4
	// A roof takes along what is as high within rimBlocks, since its rim and its corners fail its tests.
	rimBlocks = 2
)

// Reach is how far away a point can bear on another's class, in a cloud whose unit is the metre.
func (o Options) Reach() float64 {
	r := newRules(o, Tuned, crs.Units{})
	return float64(r.margin()) * r.used.CellSize
}

// Check reports options that no cloud can have.
func (o Options) Check() error {
	for i, value := range []float64{o.CellSize, o.LargestBuilding, o.Slope, o.Threshold} {
		if value != 0 && !(value >= 1e-9 && value <= 1e9) {
			return fmt.Errorf("the %s is %g; it must be a positive number, from 1e-9 to 1e9", []string{"cell size", "largest building", "slope", "threshold"}[i], value)
		}
	}
	return nil
}

// limits mirrors Limits in wgsl/lib/ground.wgsl. Heights are in steps, slopes in steps over 16 cells, and shares in 256ths.
type limits struct {
	ClumpDepth, LevelHeight, DriftHeight, DriftSlope int32
	WallHeight, WallSlope, RoofBlocks, BridgeCells   int32
	DropHeight, DropSlope, JoinHeight, JoinSlope     int32
	JoinShare, JoinDepth, Roughness, Above           int32
	Below, SlopeShare, _, _                          int32
}

// rules are the options in whole numbers.
type rules struct {
	limits
	// The noise test spares the few points that reach the ground under trees. The pit test, for seeds, may be strict,
	// since true ground grows back.
	noise, pits supportTest
	// used has the defaults filled in.
	used Options
	// stepsPerUnit turns z into steps, of which there are 256 to a metre, or to a cell if that is larger.
	stepsPerUnit float64
	openings     []opening
	rounds       int
}

// supportTest finds low points. A nearby spot supports one if it is at most Depth higher, which grows by Slope.
// A spot is kept if one in Share of all nearby does, or if Enough do.
type supportTest struct{ Depth, Slope, Share, Enough int32 }

// opening is by an octagon: the sum of lines along both axes, and of others along both diagonals.
type opening struct {
	straight, diagonal int
	// allowance is how many more steps it may take off the ground than the opening before.
	allowance int32
}

func (o opening) radius() int { return o.straight + 2*o.diagonal }

func newRules(o Options, t Tuning, units crs.Units) *rules {
	across := cmp.Or(units.Horizontal.Metres, units.Vertical.Metres, 1)
	up := cmp.Or(units.Vertical.Metres, across)
	o.CellSize = cmp.Or(o.CellSize, defaultCellSize/across)
	o.LargestBuilding = cmp.Or(o.LargestBuilding, min(defaultLargestBuilding/across, mostDefaultBuilding*o.CellSize))
	o.Slope, o.Threshold = cmp.Or(o.Slope, t.Slope), cmp.Or(o.Threshold, t.Threshold/up)

	cell := o.CellSize * across
	step := max(cell, 1) / 256
	whole := func(x float64) int32 { return int32(min(math.Round(x), 1<<24)) }
	height := func(metres float64) int32 { return whole(metres / step) }
	slope := func(rise float64) int32 { return height(16 * rise * cell) }
	cells := func(metres float64) int { return int(max(1, min(whole(metres/cell), mostRadius))) }
	r := &rules{used: o, stepsPerUnit: up / step, limits: limits{
		ClumpDepth: height(2), LevelHeight: height(1), DriftHeight: height(2), DriftSlope: slope(0.05), WallHeight: height(2.5), WallSlope: slope(0.25),
		RoofBlocks: whole(o.LargestBuilding/o.CellSize/blockSide) + 2, BridgeCells: int32(cells(bridgeReach)),
		DropHeight: height(1.5), DropSlope: slope(0.5),
		JoinHeight: height(t.JoinHeight), JoinSlope: slope(t.JoinSlope), JoinShare: whole(256 * t.JoinShare), JoinDepth: height(1),
		Roughness: slope(t.Roughness),
		Above:     height(o.Threshold * up), Below: height(max(1, o.Threshold*up)), SlopeShare: whole(256 * t.SlopeShare),
	}}
	r.noise, r.pits = supportTest{height(2), slope(0.3), 4, 3}, supportTest{height(1), slope(0.15), 5, nearbyCells / 5}
	// Large cells mean sparse points, and an opening must reach from one to the next.
	widest := cells(min(max(widestOpening, nearby*cell), o.LargestBuilding*across/2))
	for _, radius := range []int{1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 32, 42, 55, mostRadius} {
		radius = min(radius, widest)
		diagonal := (29*radius + 30) / 100
		r.openings = append(r.openings, opening{radius - 2*diagonal, diagonal, height(o.Slope * cell * float64(radius))})
		if radius == widest {
			break
		}
	}
	r.rounds = 14 + widest // Growth must cross what the widest opening takes off a hilltop.
	return r
}

func (r *rules) widest() int { return r.openings[len(r.openings)-1].radius() }

// margin is how many cells away a point can bear on a plane.
func (r *rules) margin() int {
	seeds := 2*nearby + 2*r.widest() + 1 + nearby + blockSide*(max(int(r.RoofBlocks), ringReach)+rimBlocks+1)
	return seeds + nearby + 2*nearby*r.rounds + int(r.BridgeCells) + 2*nearby
}

// border is how many empty cells a window has around its data. No search then passes its edge, nor do an opening's lines need to.
func (r *rules) border() int { return max(nearby, blockSide*ringReach, r.widest()/2+2) }
