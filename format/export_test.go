package format

// OpenTable lets the fuzz targets read from memory, which is many times faster than through a file.
var OpenTable = openTable
