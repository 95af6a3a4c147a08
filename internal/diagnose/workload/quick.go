package workload

// Quick returns small forms of two workloads, which take seconds even without a GPU.
func Quick() []Workload {
	return []Workload{
		{"terrain-500k", func() Job { return cloudJob(terrain(500_000), terrainJob.run) }},
		{"torus-40k", torusSize{around: 200, across: 100, width: 480, height: 270, lattice: 24}.job},
	}
}
