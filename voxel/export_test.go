package voxel

// WaitingRequests counts the calls of VoxelizeHost that no job has taken.
func WaitingRequests() int {
	queue.Lock()
	defer queue.Unlock()
	return len(queue.requests)
}
