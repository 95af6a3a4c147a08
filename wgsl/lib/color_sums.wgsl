// Colours are summed as 64-bit integers, so that the order of addition cannot change the result.
// `sums` has a low and a high word for each channel of each voxel.

const COLOR_SCALE = 16777216.0;
