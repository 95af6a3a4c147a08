"""Scene and Index."""

import os
import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import voxcast
from support import Case, cloud
from voxcast import _worker

RAYS = np.array([[1, 1, 5, 0, 0, -1], [20, 1, 5, 0, 0, -1]], np.float32)


def floor(height=0.0):
    return {"vertices": np.array([[0, 0, height], [9, 0, height], [0, 9, height]]), "triangles": [[0, 1, 2]]}


class KeptTest(Case):
    def test_a_scene_answers_as_the_command_does(self):
        voxcast.write(self.folder / "floor.obj", floor())
        np.save(self.folder / "rays.npy", RAYS)
        self.command("cast", "floor.obj", "--rays", "rays.npy", "-o", "hits.npz")
        with voxcast.Scene(self.folder / "floor.obj") as scene, np.load(self.folder / "hits.npz") as want:
            self.assert_same(scene.cast(RAYS), dict(want))
            self.assertEqual(scene.report["triangles"], 1)
            self.assertEqual(scene.cast(RAYS, query="count")["counts"].tolist(), [1, 0])
            self.assertEqual(scene.distance([[1, 1, 3]])["distance"].tolist(), [3])
            self.assertEqual(scene.distance([[1, 2, 3]], query="closest")["points"].tolist(), [[1, 2, 0]])
            self.assertEqual(scene.cast(eye=[1, 1, 5], target=[1, 2, 0], image=(4, 3))["t_hit"].shape, (3, 4))

    def test_a_scene_numbers_its_meshes_and_clouds(self):
        with voxcast.Scene([floor(), floor(2)], np.array([[20, 1, 1.0]]), size=2) as scene:
            hits = scene.cast(RAYS)
        self.assertEqual((hits["geometry_ids"].tolist(), hits["t_hit"].tolist()), ([1, 2], [3, 3]))

    def test_an_index_finds_the_nearest(self):
        points, queries = cloud(500), cloud(50, seed=1)
        squares = ((queries[:, None].astype(float) - points[None]) ** 2).sum(2)
        with voxcast.Index(points) as index:
            np.testing.assert_array_equal(index.neighbors(queries, k=3)["neighbors_index"].reshape(-1, 3), squares.argsort(1)[:, :3])
            self.assert_same(index.neighbors(radius=1), voxcast.neighbors(points, radius=1))

    def test_wrong_use_names_the_argument(self):
        scene = voxcast.Scene(floor())
        for kind, words, use in [
            (ValueError, "rays.*shape", lambda: scene.cast(RAYS[:, :5])),
            (TypeError, "qeury", lambda: scene.cast(RAYS, qeury="count")),
            (ValueError, "size", lambda: voxcast.Scene(cloud())),
            (TypeError, "inputs", lambda: voxcast.Scene(None)),
            (ValueError, "input.*triangle", lambda: voxcast.Scene({**floor(), "triangles": [[0, 1, 3]]})),
            (ValueError, "needs a cloud", voxcast.Index),
            (ValueError, "`k`|k=", lambda: voxcast.Index(cloud()).neighbors()),
            (voxcast.Error, "missing.obj", lambda: voxcast.Scene("missing.obj")),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                use()
        scene.close()
        scene.close()
        with self.assertRaisesRegex(ValueError, "closed"):
            scene.cast(RAYS)

    def test_threads_share_one_that_is_built_again_from_what_it_was_given(self):
        voxcast.write(self.folder / "floor.ply", floor())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        given = floor(2)
        with voxcast.Scene("floor.ply", given) as scene:
            given["vertices"][:] = 0
            os.chdir(self.folder.parent)
            _worker.current().stop()
            with ThreadPoolExecutor(4) as threads:
                self.assertEqual(set(threads.map(lambda _: scene.cast(RAYS)["t_hit"][0], range(40))), {3})
            self.assertEqual(scene._handle.number, 1)
            with pickle.loads(pickle.dumps(scene)) as copy:
                self.assertEqual(copy.cast(RAYS)["t_hit"][0], 3)
            self.assertEqual(scene.cast(RAYS)["t_hit"][0], 3)

    @unittest.skipUnless(hasattr(os, "fork"), "there is no fork")
    def test_a_fork_builds_its_own_and_leaves_the_parents(self):
        script = """
            from test_kept import RAYS, floor
            scene = voxcast.Scene(floor())
            handle = scene._handle
            with scene._lock():
                if not os.fork():
                    print(scene.cast(RAYS)["t_hit"][0])
                    scene.close()
                    handle.close()
                    os._exit(0)
            os.wait()
            print(scene.cast(RAYS)["t_hit"][0], scene._handle is handle)
        """
        self.assertEqual(self.finish(self.start(script)), "5.0\n5.0 True\n")
