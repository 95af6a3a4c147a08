package web

// For the tests that run commands, which import this package.
var (
	Check = check
	Hills = hills
	Floor = floor
)

var DropAlpha = dropAlpha
