//go:build !darwin

package gpu

// systemBuild is empty where a driver reports its own version.
func systemBuild() string { return "" }
