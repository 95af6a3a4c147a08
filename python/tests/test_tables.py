"""Data as other libraries hold it, and results that have been edited."""

import types

import numpy as np

import voxcast
from support import Case, cloud


class Frame:
    """What is used of a data frame, which is no Mapping."""

    ndim = 2

    def __init__(self, **columns):
        self.columns = columns

    def __getitem__(self, name):
        return self.columns[name]

    def __array__(self, dtype=None, copy=None):
        return np.column_stack(list(self.columns.values()))


class ColumnsTest(Case):
    def test_columns_are_found_by_name(self):
        points, label = cloud(dtype=np.float64), np.arange(1000, dtype=np.int32) % 7
        columns = {"label": label, "Z": points[:, 2], "X": points[:, 0], "Y": points[:, 1]}
        records = np.rec.fromarrays(list(columns.values()), names=list(columns))
        want = voxcast.downsample({"points": points, "label": label}, size=1)
        for at, form in enumerate([columns, records, records.reshape(10, 100), Frame(**columns), {"xyz": points, "label": label}]):
            with self.subTest(at):
                self.assert_same(voxcast.downsample(form, size=1), want)
                self.assertEqual(voxcast.voxelize([form, form], size=1).report["items"], 2)
                with voxcast.Index(form) as index:
                    self.assertEqual(index.neighbors(form, k=1)["neighbors_index"].tolist(), list(range(1000)))

    def test_columns_of_several_types_with_colours_and_in_a_file(self):
        columns = {"x": np.float32([1, 2]), "y": [5e6 + 0.01, 4], "z": np.int16([5, 6])}
        channels = {"red": np.uint8([255, 0]), "green": np.uint8([0, 255]), "blue": np.uint8([0, 0])}
        want = {"points": np.array([[1, 5e6 + 0.01, 5], [2, 4, 6]]), "colors": np.float32([[1, 0, 0], [0, 1, 0]])}
        np.savez(self.folder / "a.npz", **columns, **channels)
        for form in ({**columns, **channels}, {**columns, "colors": want["colors"]}, self.folder / "a.npz"):
            self.assert_same(voxcast.convert(form), want)

    def test_what_is_left_out_is_named(self):
        with self.assertWarnsRegex(voxcast.Warning, 'without the array "frame"; the colours. alpha'):
            voxcast.downsample({"points": cloud(), "frame": 7, "colors": np.ones((1000, 4))}, size=1)
        with self.assertWarnsRegex(voxcast.Warning, 'without the array "frame"'):
            voxcast.convert({"vertices": cloud(3), "triangles": [[0, 1, 2]], "frame": 7})

    def test_a_frame_without_coordinates_by_name_goes_by_place(self):
        self.assertEqual(voxcast.convert(Frame(east=[1.0], north=[2.0], up=[3.0]))["points"].tolist(), [[1, 2, 3]])


class PolygonsTest(Case):
    def test_geojson_shapes_and_lists(self):
        points = [[1, 1, 0], [5, 5, 1], [21, 1, 2], [50, 50, 3]]
        outer, hole = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]], [[4, 4], [6, 4], [6, 6], [4, 6], [4, 4]]
        triangle = [[20, 0], [29, 0], [20, 9], [20, 0]]
        holed = {"type": "Polygon", "coordinates": [np.array(outer), hole]}
        shape = types.SimpleNamespace(__geo_interface__={"type": "Polygon", "coordinates": (triangle,)})
        for polygon, want in [
            (outer, [0, 1]),
            ([outer, triangle], [0, 1, 2]),
            (holed, [0]),
            ({"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": holed, "properties": {"area": np.float32(77)}}]}, [0]),
            (shape, [2]),
            ([shape, holed], [0, 2]),
            (iter([triangle, holed]), [0, 2]),
        ]:
            self.assertEqual(voxcast.filter(points, polygon=polygon)["points"][:, 2].tolist(), want)


class PickingTest(Case):
    def test_picked_points_keep_their_attributes_and_system(self):
        survey = voxcast.convert(
            {"points": np.round(cloud(dtype=np.float64)), "classification": np.arange(1000, dtype=np.uint8) % 3}, crs="EPSG:25832"
        )
        for rows in (survey["classification"] == 2, slice(None, None, 10), [5, 1, 5]):
            voxcast.write(self.folder / "part.laz", survey[rows])
            part = voxcast.read(self.folder / "part.laz")
            for name in ("points", "classification"):
                np.testing.assert_array_equal(part[name], survey[name][rows])
            self.assertIn("25832", voxcast.info(part).report["crs"])

    def test_what_cannot_be_picked(self):
        result = voxcast.convert(cloud(10))
        self.assertRaisesRegex(KeyError, "the result has points", lambda: result["x"])
        self.assertRaisesRegex(TypeError, "a mask", lambda: result[0])
        self.assertRaisesRegex(TypeError, "only a single cloud", lambda: voxcast.voxelize(result, size=1)[:2])
        result["label"] = np.zeros(20)
        self.assertRaisesRegex(ValueError, "label has 20 rows", lambda: result[:2])
