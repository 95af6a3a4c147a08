"""A user's own function, from a path and from source."""

import os

import numpy as np

import voxcast
from support import Case, cloud

SOURCE = "\n// Twice the height.\nfn compute(i: u32) -> f32 {\n  return 2.0 * position(i).z;\n}"


class ComputeTest(Case):
    def setUp(self):
        super().setUp()
        try:
            voxcast.downsample(cloud(), size=1, device="gpu")
        except voxcast.Error as error:
            if os.environ.get("CI") == "true":
                raise
            self.skipTest(str(error))

    def test_source_and_paths_give_the_same(self):
        points, path = cloud(), self.folder / "a fn b.wgsl"
        path.write_text(SOURCE)
        for shader in [SOURCE, " ".join(SOURCE.splitlines()[2:]), path, str(path)]:
            np.testing.assert_array_equal(voxcast.compute(points, shader=shader, device="auto")["value"], 2 * points[:, 2])
        twice = voxcast.chain(points).compute(shader=SOURCE).compute(shader=SOURCE.replace("position(i).z", "get_value(i)"))
        np.testing.assert_array_equal(twice.run(device="auto")["value"], 4 * points[:, 2])

    def test_an_error_has_the_sources_line(self):
        for wrong in ["height", "get_height(i)"]:
            with self.assertRaisesRegex(voxcast.Error, "`shader`:4:16: "):
                voxcast.compute(cloud(), shader=SOURCE.replace("position(i).z", wrong), device="auto")
        with self.assertRaisesRegex(ValueError, "shader"):
            voxcast.compute(cloud(), shader=np.zeros(3), device="auto")
