import os
import re
import signal
import socket
import sys
import types
import urllib.error
import urllib.request
from unittest import mock

import numpy as np

import voxcast
from support import Case, children_of, cloud, has_ended, needs_linux

SQUARE = {"vertices": np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), "triangles": np.int32([[0, 1, 2], [0, 2, 3]])}


def fetch(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60)


def ancestors(viewer):
    with fetch(viewer.url) as page:
        return page.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]


class ViewTest(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "temporary"
        self.temporary.mkdir()
        places = {"TMPDIR": str(self.temporary), "XDG_CONFIG_HOME": str(self.temporary), "VOXCAST_DEVICE": "cpu"}
        patch = mock.patch.dict(os.environ, places)
        voxcast.devices()  # The worker outlasts this test's folder.
        patch.start()
        self.addCleanup(patch.stop)

    def assert_nothing_is_left(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def cells_of(self, viewer, layer):
        with fetch(f"{viewer.url}grid?layer={layer}&format=npz") as download:
            (self.folder / "layer.npz").write_bytes(download.read())
        return voxcast.info(self.folder / "layer.npz").report["voxels"]

    def test_paths_arrays_and_results_are_its_layers(self):
        path = self.folder / "-a scan.ply"
        voxcast.write(path, cloud(50))
        clouds = [path, cloud(100, seed=1)[::2], voxcast.downsample(cloud(300), size=2)]
        grid = voxcast.grid(cloud(20), size=1)
        with voxcast.view(*clouds, grid, SQUARE, size=1, open=False) as viewer:
            want = [voxcast.grid(each, size=1).report["voxels"] for each in clouds] + [grid.report["voxels"]]
            self.assertEqual([self.cells_of(viewer, layer) for layer in (1, 2, 3, 4)], want)
            self.assertEqual(ancestors(viewer), "'none'")
        viewer.close()
        self.assertRaises(urllib.error.URLError, fetch, viewer.url)
        self.assert_nothing_is_left()

    def wait_for_cells(self, viewer, layer, want):
        def has_them():
            try:
                return self.cells_of(viewer, layer) == want
            except urllib.error.HTTPError as refusal:
                refusal.close()
                return want is None

        self.wait_until(has_them, f"layer {layer} had {want} cells")

    def test_layers_are_pushed_replaced_and_removed_by_name(self):
        with voxcast.view(cloud(10), size=1, open=False) as viewer:
            reused = np.zeros((60, 4), ">f4")
            for count in range(1, 51):
                reused[:, 0] = np.arange(60) % count + 0.5
                viewer.push("sweep ü/1", reused[:, :3])
                reused[:] = 0
            self.wait_for_cells(viewer, 2, 50)
            viewer.push("sweep ü/1", np.empty((0, 3)))
            viewer.push("sweep ü/1", {"points": reused[:, :3], "flag": np.ones(60, bool)})
            self.wait_for_cells(viewer, 2, 1)
            grid = voxcast.grid(cloud(20), size=1)
            viewer.push("grid", grid)
            self.wait_for_cells(viewer, 3, grid.report["voxels"])
            viewer.push("square", SQUARE)
            viewer.remove("sweep ü/1")
            viewer.remove("unknown")
            self.wait_for_cells(viewer, 2, None)
        self.assert_nothing_is_left()

    def test_a_bad_push_raises_and_the_viewer_goes_on(self):
        with voxcast.view(cloud(10), size=1, open=False) as viewer:
            self.assertRaisesRegex(ValueError, "^data.*2", viewer.push, "a", np.zeros((5, 2)))
            self.assertRaisesRegex(ValueError, "name", viewer.push, "", cloud(5))
            self.assertRaisesRegex(TypeError, "name must be a str", viewer.push, 1, cloud(5))
            self.assertRaisesRegex(TypeError, "cannot be a path", viewer.push, "a", "scan.laz")
            viewer.push("a", [[0, 0, 0]])
            self.wait_for_cells(viewer, 2, 1)
        self.assertRaisesRegex(voxcast.Error, "closed", viewer.push, "a", cloud(5))

    def test_each_viewer_has_its_own_token(self):
        with voxcast.view(cloud(), open=False) as first, voxcast.view(cloud(), open=False) as second:
            self.assertNotEqual(first.url.split("/")[3], second.url.split("/")[3])

    def test_only_a_notebook_may_frame_it(self):
        ipython = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=None), display=mock.Mock())
        with mock.patch.dict(sys.modules, IPython=ipython), voxcast.view(cloud()) as viewer:
            self.assertIn(f'<iframe src="{viewer.url}"', ipython.display.display.call_args.args[0]["text/html"])
            self.assertRegex(ancestors(viewer), r"^(https?://(localhost|127\.0\.0\.1):\* ?)+$")

    @needs_linux
    def test_elsewhere_it_opens_a_browser(self):
        opened, opener = self.folder / "opened", self.folder / "xdg-open"
        opener.write_text(f'#!/bin/sh\necho "$1" >"{opened}"\n')
        opener.chmod(0o700)
        with mock.patch.dict(os.environ, PATH=str(self.folder)), voxcast.view(cloud()) as viewer:
            self.wait_until(lambda: opened.exists() and opened.read_text(), "the browser was started")
            with open(opened.read_text().strip().removeprefix("file://")) as page:
                self.assertIn(viewer.url, page.read())
            self.assertEqual(ancestors(viewer), "'none'")
        self.assert_nothing_is_left()

    def test_a_broken_file_beside_sound_data_is_a_warning(self):
        (self.folder / "bad.ply").write_text("ply\nnonsense")
        with self.assertWarnsRegex(voxcast.Warning, "bad.ply"):
            voxcast.view(cloud(), self.folder / "bad.ply", open=False).close()
        self.assert_nothing_is_left()

    def test_bad_input_raises_and_leaves_nothing(self):
        (self.folder / "bad.ply").write_text("ply\nnonsense")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for error, words, inputs, keywords in [
                (voxcast.Error, "absent.ply", [self.folder / "absent.ply"], {}),
                (voxcast.Error, "bad.ply", [self.folder / "bad.ply"], {}),
                (voxcast.Error, "`port`", [cloud()], {"port": taken.getsockname()[1]}),
                (TypeError, "inputs[1]", [cloud(), object()], {}),
                (ValueError, "inputs[0]", [np.zeros((2, 2, 2))], {}),
                (ValueError, "inputs[0]", [voxcast.voxelize(cloud(), size=1)], {}),
                (ValueError, "size", [cloud()], {"size": -1}),
                (ValueError, "port", [cloud()], {"port": 70000}),
            ]:
                with self.subTest(words), self.assertRaisesRegex(error, re.escape(words)):
                    voxcast.view(*inputs, open=False, **keywords)
                self.assert_nothing_is_left()

    @needs_linux
    def test_it_ends_with_a_parent_that_is_killed_though_a_fork_lives_on(self):
        parent = self.start("""
            import warnings
            url = voxcast.view(cloud(), open=False).url
            warnings.simplefilter("ignore", DeprecationWarning)
            fork = os.fork()
            if fork:
                print(url, fork)
            sys.stdin.read()
        """)
        url, fork = parent.stdout.readline().split()
        fetch(url).close()
        self.assertNotEqual(list(self.temporary.iterdir()), [])
        ours = set(children_of(parent.pid)) - {int(fork)}
        parent.kill()
        self.wait_until(lambda: all(map(has_ended, ours)), "the viewer ended")
        self.assertFalse(has_ended(fork))
        self.assert_nothing_is_left()

    @needs_linux
    def test_wait_lasts_until_an_interrupt(self):
        script = self.start("""
            import signal, threading
            signal.signal(signal.SIGINT, signal.default_int_handler)
            viewer = voxcast.view(cloud(), open=False)
            main = threading.main_thread().ident

            def tell():
                while sys._current_frames()[main].f_code.co_name not in ("_wait", "_try_wait"):
                    time.sleep(0.01)
                print(viewer.url)

            threading.Thread(target=tell).start()
            viewer.wait()
            print(viewer)
        """)
        fetch(script.stdout.readline().strip()).close()
        os.killpg(script.pid, signal.SIGINT)
        self.assertEqual(self.finish(script), "<voxcast.Viewer, closed>\n")
        self.assert_nothing_is_left()
