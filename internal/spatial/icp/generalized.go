package icp

// flatness is the variance of a point across its surface, beside 1 along it.
const flatness = 1e-2

// generalized takes both points as flat Gaussians, and inverts the sum of their covariances (Segal, Haehnel and Thrun,
// "Generalized-ICP", 2009). Where the normals agree, an offset along them counts as it does from point to plane.
func generalized(p *pair) symmetric {
	// The sum's axes are the normals' sum, their difference, and what is across both.
	const along = 1 - flatness
	cosine := p.normal.Dot(p.targetNormal)
	sum, difference := p.normal.Add(p.targetNormal), p.normal.Sub(p.targetNormal)
	a, b := outer(sum, sum), outer(difference, difference)
	ofSum, ofDifference := flatness*along/2/(2-along*(1+cosine)), flatness*along/2/(2-along*(1-cosine))
	information := symmetric{flatness, flatness, flatness}
	for i := range information {
		information[i] += ofSum*a[i] + ofDifference*b[i]
	}
	return information
}
