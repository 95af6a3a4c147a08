package icp

// pointToPoint counts an offset alike in all directions (Besl and McKay, 1992).
func pointToPoint() symmetric { return symmetric{1, 1, 1} }
