package cli

import "testing"

func TestTransform(t *testing.T) {
	inFolder(t)
	writeText("two.xyz", "1 2 3\n4 5 6\n")
	writeText("shift.txt", "1 0 0 1\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
	want := named("points", []float64{499996, 4, 6, 499990, 10, 12}, 2, 3)
	eachDevice(t, func(t *testing.T, device string) {
		done := voxcast(t, "transform two.xyz --translate 500000,0,0 --rotate 0,0,90 --scale 2 --matrix shift.txt --json -o moved.npz"+device)
		done.printed(t, map[string]any{"points": 2})
		requireArrays(t, "moved.npz", want)
		writeText("done.json", done.stdout)
		voxcast(t, "transform two.xyz --matrix done.json --json -o again.npz"+device).succeeded(t)
		requireArrays(t, "again.npz", want)
	})
	writeText("one.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n")
	voxcast(t, "transform one.obj --scale=-1,1,1 --json -o mirrored.ply").printed(t, map[string]any{"points": 3, "triangles": 1, "lost": []string{}})
	voxcast(t, "transform two.xyz").failed(t, exitUsage, "--translate")
	voxcast(t, "transform two.xyz --scale 0").failed(t, exitUsage, "flatten")
	voxcast(t, "transform two.xyz --scale 0,5").failed(t, exitUsage, "2 factors")
	voxcast(t, "transform two.xyz --matrix two.xyz").failed(t, exitFailed, "two.xyz", "4 rows of 4")
}
