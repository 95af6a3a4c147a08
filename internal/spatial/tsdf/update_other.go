//go:build !amd64

package tsdf

func (u *update) applyFast() { u.apply() }
