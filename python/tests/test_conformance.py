"""Answers that Open3D gave, asked for again through the package."""

import json
import os
import unittest
import warnings
from pathlib import Path

import numpy as np

import voxcast
from support import Case

CASES = Path(os.environ.get("VOXCAST_SHARED") or Path(__file__).resolve().parents[3] / "shared") / "conformance"
POOLING = {"average": "mean", "nearest_neighbor": "nearest", "center": "center", "max": "max"}


class Recorded(dict):
    """A case's parameters and arrays."""

    def __init__(self, folder):
        self.folder, described = folder, json.loads((folder / "case.json").read_text())
        self.kind = described["kind"]
        super().__init__(described["params"], **{name: np.load(folder / f"{name}.npy") for name in described["arrays"]})

    def scene(self):
        meshes = [{name: self[f"in_{name}_{g}"] for name in ("vertices", "triangles")} for g in range(self["num_geometries"])]
        return voxcast.Scene(meshes or {"vertices": np.zeros((0, 3), np.float32), "triangles": np.zeros((0, 3), np.uint32)})

    def outputs(self):
        return {name[len("out_") :]: array for name, array in self.items() if name.startswith("out_")}


def cells(index):
    return set(map(tuple, index.tolist()))


class ConformanceTest(Case):
    def test_every_case(self):
        if not CASES.is_dir():
            raise (AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest)(f"{CASES} is missing; set VOXCAST_SHARED")
        cases = [Recorded(path.parent) for path in sorted(CASES.glob("*/*/case.json"))]
        self.assertTrue(cases)
        for case in cases:
            if case.kind != "defect":  # There we differ on purpose.
                with self.subTest(str(case.folder.relative_to(CASES))), warnings.catch_warnings():
                    warnings.simplefilter("ignore", voxcast.Warning)
                    getattr(self, "check_" + case.folder.parent.name)(case)

    def near(self, got, case, name, tolerance=0, where=None):
        want = case["out_" + name]
        self.assertEqual((got[name].dtype, got[name].shape), (want.dtype, want.shape), name)
        rows = ... if where is None else case["aux_" + where]
        np.testing.assert_allclose(got[name][rows].astype(float), want[rows].astype(float), 0, tolerance, err_msg=name)

    def same_means(self, got, want):
        self.assertEqual(got.shape, want.shape)
        self.assertTrue((abs(got - want) <= 1e-5 * np.maximum(1, abs(want))).all())

    def same_primitives(self, got, case, where):
        for name, tolerance in {"geometry_ids": 0, "primitive_ids": 0, "primitive_uvs": 1e-3, "primitive_normals": 1e-4}.items():
            self.near(got, case, name, tolerance, where)

    def same_cells(self, grid, case):
        marginal = cells(case.get("aux_marginal_index", np.zeros((0, 3))))
        self.assertEqual(cells(grid["grid_index"]) - marginal, cells(case["out_grid_index"]) - marginal)
        if "out_origin" in case:
            self.near(grid, case, "origin")

    def check_voxelize(self, case):
        got = voxcast.voxelize(
            {"points": case["in_points"], "row_splits": case["in_row_splits"]},
            size=case["in_voxel_size"],
            min=case["in_points_range_min"],
            max=case["in_points_range_max"],
            max_points=case["max_points_per_voxel"],
            max_voxels=case["max_voxels"],
        )
        self.assert_same(got, case.outputs())

    def check_voxel_down_sample_legacy(self, case, origin="min"):
        given = {name: case["in_" + name] for name in ("points", "colors", "normals") if "in_" + name in case}
        got = voxcast.downsample(given, size=case["voxel_size"], origin=origin)
        for name, want in case.outputs().items():
            self.same_means(got[name], want)

    def check_voxel_down_sample_tensor(self, case):
        self.check_voxel_down_sample_legacy(case, "world")

    def check_voxel_pooling(self, case):
        given = {"points": case["in_positions"], "features": case["in_features"]}
        got = voxcast.downsample(
            given, size=case["voxel_size"], origin="world", position=POOLING[case["position_fn"]], feature=POOLING[case["feature_fn"]]
        )
        self.same_means(got["points"], case["out_pooled_positions"])
        self.same_means(got["features"], case["out_pooled_features"])

    def check_voxel_grid_from_points(self, case):
        given = {name: case["in_" + name] for name in ("points", "colors") if "in_" + name in case}
        mode = case["pooling_mode"].lower().replace("avg", "mean")
        grid = voxcast.grid(given, size=case["voxel_size"], origin=case["min_bound"], color_mode=mode)
        self.same_cells(grid, case)
        self.same_means(grid["colors"], case["out_colors"])

    def check_voxel_grid_from_mesh(self, case):
        mesh = {"vertices": case["in_vertices"], "triangles": case["in_triangles"]}
        self.same_cells(voxcast.grid(mesh, size=case["voxel_size"], origin=case["min_bound"]), case)

    def check_voxel_grid_ply(self, case):
        for name in ("ascii.ply", "binary.ply"):
            grid = voxcast.read(case.folder / name)
            order = np.lexsort(grid["grid_index"].T)
            np.testing.assert_array_equal(grid["grid_index"][order], case["out_grid_index"])
            self.same_means(grid["colors"][order], case["out_colors"])
            self.same_means(grid["origin"], case["out_origin"])

    def check_carve_silhouette(self, case, **options):
        views = []
        for image, extrinsic in zip(case["in_images"], case["in_extrinsic_matrices"]):
            views += [{"intrinsic": case["in_intrinsic_matrix"], "extrinsic": extrinsic, "width": image.shape[1], "height": image.shape[0]}, image]
        size, lower = case["voxel_size"], np.array(case["origin"])
        box = {"min": lower, "max": lower + size * np.array(case["dense_shape"]), "size": size}
        self.same_cells(voxcast.carve(views, **box, keep_outside=case["keep_voxels_outside_image"], **options or {"by": "silhouette"}), case)

    def check_carve_depth_map(self, case):
        self.check_carve_silhouette(case, by="depth", carve_holes=True)

    def check_cast_rays(self, case):
        with case.scene() as scene:
            got = scene.cast(case["in_rays"])
        self.near(got, case, "t_hit", 1e-5 * case["scale"], "stable")
        self.same_primitives(got, case, "stable")

    def check_test_occlusions(self, case):
        with case.scene() as scene:
            self.near(scene.cast(case["in_rays"], query="occluded", tnear=case["tnear"], tfar=case["tfar"]), case, "occluded", 0, "stable")

    def check_count_intersections(self, case):
        with case.scene() as scene:
            self.near(scene.cast(case["in_rays"], query="count"), case, "counts", 0, "stable")

    def check_list_intersections(self, case):
        with case.scene() as scene:
            got = scene.cast(case["in_rays"], query="list")
        stable = case["aux_stable"]
        np.testing.assert_array_equal(np.diff(got["ray_splits"])[stable], np.diff(case["out_ray_splits"])[stable])
        for name, tolerance in {"ray_ids": 0, "geometry_ids": 0, "primitive_ids": 0, "t_hit": 1e-5 * case["scale"], "primitive_uvs": 1e-3}.items():
            self.near({name: got[name][stable[got["ray_ids"]]]}, {"out_" + name: case["out_" + name][stable[case["out_ray_ids"]]]}, name, tolerance)

    def measured(self, case, query):
        sign = {"sign": "parity", "samples": case["nsamples"]} if "nsamples" in case else {}
        with case.scene() as scene:
            return scene.distance(case["in_query_points"], query=query, **sign)

    def check_closest_points(self, case):
        got = self.measured(case, "closest")
        self.near(got, case, "points", 1e-4 * case["scale"], "stable_point")
        self.same_primitives(got, case, "stable_id")

    def check_distance(self, case):
        self.near(self.measured(case, "distance"), case, "distance", 1e-5 * case["scale"])

    def check_signed_distance(self, case):
        self.near(self.measured(case, "signed"), case, "signed_distance", 1e-5 * case["scale"], "stable")

    def check_occupancy(self, case):
        self.near(self.measured(case, "occupancy"), case, "occupancy", 0, "stable")

    def same_rays(self, case, **camera):
        """A camera's rays are never returned, so they are compared by where they meet a tetrahedron around it."""
        corners = 100.0 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
        with voxcast.Scene({"vertices": corners, "triangles": [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]}) as scene:
            got, want = scene.cast(**camera), scene.cast(case["out_rays"])
        self.assertTrue(np.isfinite(want["t_hit"]).all())
        for name in ("t_hit", "primitive_ids", "primitive_uvs"):
            self.same_means(got[name].astype(float), want[name])

    def check_rays_pinhole_fov(self, case):
        size = (case["width_px"], case["height_px"])
        self.same_rays(case, eye=case["eye"], target=case["center"], up=-np.array(case["up"]), fov=case["fov_deg"], image=size)

    def check_rays_pinhole_matrix(self, case):
        size = {"width": case["width_px"], "height": case["height_px"]}
        self.same_rays(case, camera={"intrinsic": case["in_intrinsic_matrix"], "extrinsic": case["in_extrinsic_matrix"], **size})
