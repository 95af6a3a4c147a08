// Colours are summed as 64-bit integers, so that the order of addition cannot change the result.
// `sums` has a low and a high word for each channel of each voxel. Under COLOR_MAX the low word holds the
// bits of the highest value instead, and under COLOR_MIN those of the lowest, inverted.

const COLOR_SCALE = 16777216.0;

const COLOR_MIN = 1u;
const COLOR_MAX = 2u;
const COLOR_SUM = 3u;
