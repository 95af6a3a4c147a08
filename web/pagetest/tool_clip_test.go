package pagetest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
)

func TestClipBoxAndSliceHideWhatIsOutside(t *testing.T) {
	const pixel = 0.1
	wall := geom.Vec3{8.1, 8, 0}
	d := openDesk(t, serveCloud(t, walledYard(), 0.25).url)
	d.lookDownAt(wall, pixel)
	d.click("#tool-clip")
	first := d.awaitScene("scene.clip").Clip

	d.dragBy("#clip-handle-max-0", -20, 7)
	dragged := d.awaitScene("Math.abs(scene.clip.max[0] - %s) < 0.01", first.Max[0]-20*pixel).Clip
	d.expectNear("the box's other corner", dragged.Min, first.Min, 0)
	d.expectNumber("the field of the dragged face", d.number(d.text("#clip-max-0")), dragged.Max[0], 0)
	d.press(kb.ArrowLeft)
	d.awaitScene("Math.abs(scene.clip.max[0] - %s) < 0.01", dragged.Max[0]-8*pixel)

	d.enter("#clip-max-2", 2)
	d.awaitScene("scene.clip.max[2] === 2")
	d.expectNumber("the height of the cut wall", d.surfaceAt(clearPlace)[2], 2, 0.01)
	d.record("box")

	d.enter("#clip-min-2", 3)
	d.awaitText("#notices", "must be a number below the highest")
	d.expectNumber("the refused field", d.number(d.text("#clip-min-2")), first.Min[2], 0)

	d.choose("clip-kind", "slice")
	d.enter("#slice-at", 1)
	d.enter("#slice-thickness", 0.5)
	d.awaitScene("scene.clip.min[2] === 0.75 && scene.clip.max[2] === 1.25")
	d.expectNumber("the top of the slice", d.surfaceAt(clearPlace)[2], 1.25, 0.01)
	floor := d.placeOf(geom.Vec3{12, 8, 0})
	if d.coverOf(d.shoot("slice"))(int(floor[0]), int(floor[1])) {
		t.Error("the floor shows below the slice")
	}

	d.choose("slice-axis", "1")
	d.waitFor(`/&min=[^,]*,7\./.test(location.hash)`)
	across := d.text("#slice-at")
	d.visit(address())
	d.click("#tool-clip")
	if !d.shows("#slice-axis [value='1']:checked") || d.text("#slice-at") != across {
		t.Errorf("a slice across y at %s came back as %q", across, d.text("#card-clip"))
	}
	d.lookDownAt(wall, pixel)

	d.choose("clip-kind", "off")
	d.awaitScene("!scene.clip")
	if !d.coverOf(d.shoot("whole"))(int(floor[0]), int(floor[1])) {
		t.Error("the floor did not come back")
	}
}
