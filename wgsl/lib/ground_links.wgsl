// A cell's neighbours, and the plane through them. internal/spatial/ground/cell.go is the twin.
#include lib/ground_window.wgsl

var<storage, read> clean: array<u32>;
var<storage, read> sectors: array<vec2i>;

const SECTOR_CELLS = 11;
const MOST_RISE = 8191;
const STEEPEST = 4095;

// Cell is 0, which is barred, if there is no neighbour.
struct Link { cell: i32, run: vec2i, rise: i32 }

fn link_to_neighbour(cell: i32, sector: i32) -> Link {
  let own = clean[cell];
  for (var i = 0; i < SECTOR_CELLS; i++) {
    let shift = sectors[sector * SECTOR_CELLS + i];
    let other = clean[cell + index_of(shift)];
    if other != NO_SPOT {
      let rise = clamp(height_of(other) - height_of(own), -MOST_RISE, MOST_RISE);
      return Link(cell + index_of(shift), 16 * shift + sixteenths_of(other) - sixteenths_of(own), rise);
    }
  }
  return Link(0, vec2(0), 0);
}

fn end_above(link: Link, gradient: vec2i) -> i32 { return link.rise - (dot(gradient, link.run) >> 4u); }

struct Fit { squares: vec2i, mixed: i32, rises: vec2i }

const EMPTY_FIT = Fit(vec2(128), 0, vec2(0));

fn fit_with(fit: Fit, link: Link) -> Fit {
  return Fit(fit.squares + link.run * link.run, fit.mixed + link.run.x * link.run.y, fit.rises + link.run * link.rise);
}

fn gradient_of(fit: Fit) -> vec2i {
  let ratio = 256 * fit.mixed / fit.squares.x;
  let north = clamp(16 * (fit.rises.y - ratio * fit.rises.x / 256) / (fit.squares.y - ratio * fit.mixed / 256), -STEEPEST, STEEPEST);
  return vec2(clamp((16 * fit.rises.x - fit.mixed * north) / fit.squares.x, -STEEPEST, STEEPEST), north);
}
