package format_test

import (
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/poses"
	"github.com/voxcast/voxcast/geom"
)

func TestPosesAsPeopleSaveThem(t *testing.T) {
	want := []geom.Pose{
		{Rotation: geom.Identity(), Position: geom.Vec3{1200.5, 2.125, -3}},
		{Rotation: geom.Mat3{{0.28, -0.96, 0}, {0.96, 0.28, 0}, {0, 0, 1}}, Position: geom.Vec3{4, 5, 6}},
	}
	for _, content := range []string{
		"1 0 0 1200.5 0 1 0 2.125 0 0 1 -3\n0.28 -0.96 0 4 0.96 0.28 0 5 0 0 1 6\n",
		"1;0;0;1200,5;0;1;0;2,125;0;0;1;-3;;\r\n;;;\r\n0,28;-0,96;0;4;0,96;0,28;0;5;0;0;1;6;;\r\n",
		"1, 0, 0, 1200.5, 0, 1, 0, 2.125, 0, 0, 1, -3, 0, 0, 0, 1 # start\n.28, -.96, 0, 4, .96, .28, 0, 5, 0, 0, 1, 6, 0, 0, 0, 1",
		"0 0 1\n1 0 0 1200.5\n0 1 0 2.125\n0 0 1 -3\n0 0 0 1\n1 1 2\n0.28 -0.96 0 4\n0.96 0.28 0 5\n0 0 1 6\n0 0 0 1\n",
		"\ufeff# Redwood\r\n0\t0\t1\r\n1 0 0 1200.5\r\n0 1 0 2.125\r\n0 0 1 -3\r\n0 0 0 1 # end\r\n\r\n1;1;2;\r\n0,28;-0,96;0;4\r\n0,96;0,28;0;5\r\n0;0;1;6\r\n0;0;0;1\r\n;;;",
		"# ground truth\n# timestamp tx ty tz qx qy qz qw\n1 1200.5 2.125 -3 0 0 0 1\n2 4 5 6 0 0 0.6 0.8\n",
		"# new poses with the yaw of row 2\nrow east north up att_x att_y att_z att_w\n1 1200.5 2.125 -3 0 0 0 1\n2 4 5 6 0 0 0.6 0.8\n",
		"1,1200.5,2.125,-3,0,0,0,1\n2 4 5 6 0 0 0.6 0.8\n",
		"1 1200,5 2,125 -3 0 0 0 1\n2 4 5 6 0 0 0,6 0,8\n",
		"sep=;\nDrive 3;;\nt;x;y;z;qx;qy;qz;qw\ns;m;m;m;;;;\n1;1.200,5;2,125;−3;0;0;0;1\n2;4;5;6;0;0;0,6;0,8\n",
		"\"12:00:01\",\"1,200.5\",\"2.125\",\"-3\",\"0\",\"0\",\"0\",\"1\"\n#N/A,4,5,6,0,0,0.6,0.8\n",
		"# time x y z qw qx qy qz\n1 1200.5 2.125 -3 1 0 0 0\n2 4 5 6 0.8 0 0 0.6\n",
		"file\tqx\tqy\tqz\tqw\tX [m]\tY [m]\tZ [m]\tspeed\na.bin\t0\t0\t0\t1\t1200.5\t2.125\t-3\t9\nb.bin\t0\t0\t0.6\t0.8\t4\t5\t6\t9\n",
		"#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1]\n" +
			"1,1200.5,2.125,-3,1,0,0,0,9\n2,4,5,6,0.8,0,0,0.6,9\n",
		"%time,field.pose.position.x,field.pose.position.y,field.pose.position.z,field.pose.orientation.x,field.pose.orientation.y," +
			"field.pose.orientation.z,field.pose.orientation.w,field.seq\n1,1200.5,2.125,-3,0,0,0,1,7\n2,4,5,6,0,0,0.6,0.8,8\n",
	} {
		got, err := format.ReadPoses(save(t, content))
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); err != nil || diff != "" {
			t.Errorf("%q gave %v (-want +got):\n%s", content, err, diff)
		}
	}
}

func TestDoubtfulPosesAreRefused(t *testing.T) {
	const rest = "0 0 0 0 0 0 0 1\n"
	for content, cause := range map[string]string{
		"# nothing\n":                                  "no poses",
		"{\n\"poses\": []\n}\n":                        `line 1: "{" is not a number`,
		"1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n":         "a whole pose in each row",
		"0 0 1\n1 0 0 0\n0 1 0 0\n":                    "line 1: the file ends within this pose",
		"0 0 1\n1 0 0 0\n0 1 0\n":                      "line 3: there are 3 values, not 4",
		"0 0 1\n1 0 0 0\n0 1 x 0\n":                    `line 3: "x"`,
		"0 0 1\n1 0 0 0\n0 1 0 0\n0 0 -1 0\n0 0 0 1\n": "line 1: the pose's 3x3 part is a mirror image",
		"0 1x 0 0 0 0 0 1\n" + rest:                    `line 1: "1x" in column 2`,
		"0;0;;0;0;0;0;1\n":                             `line 1: "" in column 3`,
		"0,#DIV/0!,0,0,0,0,0,1\n0,0,0,0,0,0,0,1\n":     `line 1: "#DIV/0!" in column 2`,
		rest + "0 0 0 0 0\n":                           "line 2: the first row has 8 values, but this one has 5",
		"0\t1,234\t0\t0\t0\t0\t0\t1\n":                 "ambiguous",
		"time east north up w i j k\n" + rest:          `"w" in column 5`,
		"t x y z ori_w ori_x ori_y ori_z\n" + rest:     `"oriw" in column 5`,
		"t x y z q0 q1 q2 q3\n" + rest:                 `"q0" in column 5`,
		"t x y z roll pitch yaw fix\n" + rest:          `"roll" in column 5`,
		"0,5,1,5,2,5,3,5,0,0,0,1\n":                    "not a rotation",
		"1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1\n":            "row by row",
	} {
		path := save(t, content)
		_, err := format.ReadPoses(path)
		wantError(t, err, path, cause)
	}
}

func TestCalibrationsAsPeopleSaveThem(t *testing.T) {
	forward := save(t, "1 0 0 0 0 1 0 0 0 0 1 2\n")
	for _, content := range []string{
		"P0: 700 0 600 0 0 700 180 0 0 0 1 0\nTr: 0 -1 0 0.5 0 0 -1 0 1 0 0 1\n",
		"P0:;700;0\r\nTr:;0;-1;0;0,5;0;0;-1;0;1;0;0;1;;\r\n",
		`"Tr:","0","-1","0","0.5","0","0","-1","0","1","0","0","1"`,
		"Tr : 0, -1, 0, 0.5, 0, 0, -1, 0, 1, 0, 0, 1 # measured",
		"Tr:\t0\t-1\t0\t0,5\t0\t0\t-1\t0\t1\t0\t0\t1",
	} {
		got, err := format.ReadKITTIPoses(forward, save(t, content))
		check(t, err)
		equal(t, got, []geom.Pose{{Rotation: geom.Identity(), Position: geom.Vec3{2, 0, 0}}})
	}
	for content, cause := range map[string]string{"P0: 1\n": "no line starts with Tr:", "Tr:\n": "0 values", "Tr: 0 0 0 0 0 0 0 1": "8 values"} {
		path := save(t, content)
		_, err := format.ReadKITTIPoses(forward, path)
		wantError(t, err, path, cause)
	}
}

func FuzzPoses(f *testing.F) {
	fuzz(f, func(_ *testing.T, content *io.SectionReader) error {
		if _, err := poses.ReadCalibration(content); err == nil {
			return nil
		}
		_, err := poses.Read(content)
		return err
	}, "t;x;y;z;qw;qx;qy;qz\n1;2,5;3;4;1;0;0;0 # a\n", "1 0 0 0 0 1 0 0 0 0 1 2\n", "Tr: 0 -1 0 0.5 0 0 -1 0 1 0 0 1\n",
		"0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 2\n0 0 0 1\n")
}

func TestTrajectoriesKeepTheirTimes(t *testing.T) {
	const matrix = "1 0 0 0 0 1 0 0 0 0 1 2"
	for content, want := range map[string][]float64{
		"1305031102.160407 1 2 3 0 0 0 1\n":                {1305031102.160407},
		"x,y,z,qx,qy,qz,qw,time [s]\n1,2,3,0,0,0,1,7.5\n":  {7.5},
		"id,time,x,y,z,qx,qy,qz,qw\n1,7.5,1,2,3,0,0,0,1\n": {7.5},
		"7.5 " + matrix:                      {7.5},
		matrix + " 7.5":                      {7.5},
		matrix:                               nil,
		"x,y,z,qx,qy,qz,qw\n1,2,3,0,0,0,1\n": nil,
		"a.png,1,2,3,0,0,0,1\nb.png,1,2,3,0,0,0,1\n": nil,
	} {
		got, err := format.ReadTrajectory(save(t, content))
		check(t, err)
		equal(t, got.Times, want)
	}
}

func TestAPosesMatrixMayHaveAnIndexOrATimeBesideIt(t *testing.T) {
	const matrix = "0 -1 0 4 1 0 0 5 0 0 1 6"
	want := []geom.Pose{{Rotation: geom.Mat3{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, Position: geom.Vec3{4, 5, 6}}}
	for _, content := range []string{"0 " + matrix, "1317384506.4 " + matrix + " 0 0 0 1", matrix + " 0.1"} {
		got, err := format.ReadPoses(save(t, content))
		check(t, err)
		equal(t, got, want)
	}
}
