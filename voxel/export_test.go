package voxel

// WaitingFrames counts the frames that no job has taken.
func WaitingFrames() int {
	platform.Lock()
	defer platform.Unlock()
	return len(platform.frames)
}
