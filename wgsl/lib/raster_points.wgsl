// A point on its way into a raster is a vec4u: its page's x and y, its cell, and its steps east and north in the low and
// the high half. The cell is numbered within the page until find.wgsl has numbered it through all pages.

// A page's x is one of these, which no page has, once the cell has its number, or if the point is not used.
const NUMBERED = 0x80000000u;
const UNUSED = 0x80000001u;
