package table

// KeepThreeAxes makes an attribute of the points' columns after z. A lone one is the intensity, as in KITTI's scans.
func (t *Table) KeepThreeAxes() {
	if len(t.Points) <= 3 {
		return
	}
	further := Field{Name: "intensity", Columns: t.Points[3:]}
	if width := len(further.Columns); width > 1 {
		further.Name, further.Shape = "features", []int{width}
	}
	t.Points, t.Attributes = t.Points[:3:3], append(t.Attributes, further)
}
