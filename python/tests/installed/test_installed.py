"""Uses the package as its users get it: installed by pip in a new environment, outside the checkout. It needs Linux, Go and git."""

import base64
import csv
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
import zipfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
DATA = Path(os.environ.get("VOXCAST_SHARED") or ROOT.parent / "shared").resolve() / "data"
FRAME, SCAN, MESH = DATA / "bin/kitti_000008.bin", DATA / "laz/autzen_trim.laz", DATA / "obj/spot_low_resolution.obj"
MANUAL = (ROOT / "docs/reference/python.md").read_text()
# What a user's machine lacks.
UNSET = ("VOXCAST_PROGRAM", "VOXCAST_WGPU_LIB", "VOXCAST_DEVICE", "PYTHONPATH", "CONDA_PREFIX", "LD_LIBRARY_PATH")
CLEAN = {name: value for name, value in os.environ.items() if name not in UNSET}


def setUpModule():
    global work
    if not DATA.is_dir():
        raise (AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest)(f"{DATA} is missing; set VOXCAST_SHARED")
    work = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))


def run(*command, cwd=None, env=CLEAN):
    done = subprocess.run(list(map(str, command)), cwd=cwd or work, env=env, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done


def install(name, what, env):
    """The new environment sees this one's NumPy and pip, since there may be no index. pip's build is isolated all the same."""
    venv.create(work / name, system_site_packages=True, symlinks=True)
    run(work / name / "bin/python", "-m", "pip", "install", "--isolated", "--no-index", "--no-cache-dir", what, env=env)
    return work / name


@functools.cache
def wheel():
    target = "/".join(run("go", "env", "GOHOSTOS", "GOHOSTARCH").stdout.split())
    run("make", "wheel", f"TARGETS={target}", f"DIST={work / 'dist'}", cwd=ROOT)
    (built,) = (work / "dist").iterdir()
    return built


@functools.cache
def from_wheel():
    return install("from wheel", wheel(), {**CLEAN, "PATH": ""})


def from_git():
    """Commits the files as they are now, in a repository that is gone before the package is used."""
    repository = work / "repository"
    for name in filter(None, run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0")):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in ("init", "add --all", "commit --message=test"):
        run(*git, *words.split())
    commit = run(*git, "rev-parse", "--short=12", "HEAD").stdout.strip()
    environment = install("from git", f"git+{repository.as_uri()}#subdirectory=python", CLEAN)
    shutil.rmtree(repository)
    return environment, commit


def block_under(heading):
    return re.search(rf"^#+ {heading}\n.*?^```python\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)[1]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=work))

    def use(self, environment, *command, **variables):
        """Runs with no Go, no settings and nothing that `voxcast setup` has installed."""
        bare = {"PATH": str(environment / "bin"), "XDG_CACHE_HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder), "HOME": str(self.folder)}
        return run(*command, cwd=self.folder, env=CLEAN | bare | variables)

    def script(self, environment, text, **variables):
        (self.folder / "script.py").write_text(text)
        return self.use(environment, "python", "script.py", **variables)

    def command(self, *words):
        """The checkout's own build, which owes nothing to the package."""
        run(ROOT / "bin/voxcast", *words, "--device", "cpu", cwd=self.folder)

    def assert_same(self, got, want):
        with np.load(self.folder / got) as got, np.load(self.folder / want) as want:
            self.assertEqual(sorted(got), sorted(want))
            for name in want:
                np.testing.assert_array_equal(got[name], want[name], name, strict=True)


class InstallTest(Case):
    def assert_gives_the_commands_answers(self, environment):
        directions = np.random.default_rng(0).normal(size=(2000, 3))
        np.save(self.folder / "rays.npy", np.float32(np.hstack([np.broadcast_to([0, 0, 2], directions.shape), directions])))
        script = f"""if True:
            import sys, numpy as np, voxcast
            assert voxcast.__file__.startswith(sys.prefix), voxcast.__file__
            np.savez("voxels.npz", **voxcast.voxelize({str(SCAN)!r}, size=5, device="cpu"))
            hits = voxcast.cast({str(MESH)!r}, rays=np.load("rays.npy"), device="cpu")
            assert 0 < np.isfinite(hits["t_hit"]).sum() < 2000
            np.savez("hits.npz", **hits)
        """
        self.script(environment, script)
        self.command("voxelize", SCAN, "--size", "5", "-o", "voxels-command.npz")
        self.command("cast", MESH, "--rays", "rays.npy", "-o", "hits-command.npz")
        self.use(environment, "voxcast", "voxelize", SCAN, "--size", "5", "--device", "cpu", "-o", "voxels-on-path.npz")
        self.assert_same("voxels.npz", "voxels-command.npz")
        self.assert_same("hits.npz", "hits-command.npz")
        self.assert_same("voxels-on-path.npz", "voxels-command.npz")

    def test_from_the_wheel(self):
        self.assert_gives_the_commands_answers(from_wheel())

    def test_from_a_git_url(self):
        environment, commit = from_git()
        self.assert_gives_the_commands_answers(environment)
        self.assertRegex(self.script(environment, "import importlib.metadata as m; print(m.version('voxcast'))").stdout, rf"\.dev\d+\+g{commit}\n")

    def test_the_wheel_brings_the_runtime(self):
        # The driver is the system's part. Here it may be the software one, which lies beside the runtime that must not be used.
        (self.folder / "voxcast").mkdir()
        (self.folder / "voxcast/software").symlink_to(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voxcast/software")
        printed = self.script(from_wheel(), f"import voxcast; print(voxcast.voxelize({str(SCAN)!r}, size=5, device='gpu').report['device'])").stdout
        self.assertRegex(printed, "^gpu")

    def test_the_wheel_lists_its_files_and_holds_the_licences(self):
        self.assertRegex(wheel().name, r"-py3-none-manylinux_2_\d+_x86_64\.whl$")
        with zipfile.ZipFile(wheel()) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        (record,) = (name for name in files if name.endswith(".dist-info/RECORD"))
        want = [
            [name, "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()[:-1], str(len(data))] for name, data in files.items()
        ]
        self.assertEqual(list(csv.reader(files[record].decode().splitlines())), [*want[:-1], [record, "", ""]])
        self.assertIn("voxcast/py.typed", files)
        (program,) = from_wheel().glob("lib/*/site-packages/voxcast/bin/voxcast")
        built = run("go", "version", "-m", program).stdout
        modules = ["@".join(found) for found in re.findall(r"^\tdep\t(\S+)\t(\S+)", built, re.MULTILINE)]
        self.assertGreater(len(modules), 5)
        for owner in ["LICENSE", "go1", "wgpu-native/", *modules]:
            self.assertTrue(any(f".dist-info/licenses/{owner}" in name for name in files), owner)


class ManualTest(Case):
    def test_the_short_examples_run(self):
        shutil.copy(SCAN, self.folder / "tile.laz")
        shutil.copy(MESH, self.folder / "town.obj")
        examples = re.findall(r"^```python\n(.*?)^```", MANUAL.partition("\n## Recipes")[0], re.MULTILINE | re.DOTALL)
        self.assertGreater(len(examples), 2)
        for example in examples:
            self.script(from_wheel(), example, VOXCAST_DEVICE="cpu")

    def test_the_data_loader_gives_the_commands_pillars(self):
        (self.folder / "velodyne").mkdir()
        points = np.fromfile(FRAME, np.float32).reshape(-1, 4)
        for number in range(5):
            points[number::5].tofile(self.folder / f"velodyne/{number}.bin")
        flags = "--size 0.16,0.16,4 --min=0,-39.68,-3 --max=69.12,39.68,1 --max-points 32 --padded"
        self.command("voxelize", "velodyne", *flags.split(), "-o", "want.npz")
        want = np.load(self.folder / "want.npz")
        self.addCleanup(want.close)
        frames = np.repeat(np.arange(5), np.diff(want["voxel_batch_splits"]))
        keep = """
if __name__ == "__main__":
    assert loader.num_workers > 0
    batches = list(torch.utils.data.DataLoader(loader.dataset, loader.batch_size, collate_fn=collate, num_workers=2, multiprocessing_context=START))
    np.savez("got.npz", *[torch.cat(parts).numpy() for parts in zip(*batches)])
"""
        for start in ("fork", "spawn"):
            with self.subTest(start):
                done = self.script(from_wheel(), block_under("Pillars in a PyTorch DataLoader") + keep.replace("START", repr(start)))
                self.assertNotIn("voxcast", done.stderr)
                with np.load(self.folder / "got.npz") as got:
                    features, counts, coords = got.values()
                np.testing.assert_array_equal(features, want["voxel_features"], strict=True)
                np.testing.assert_array_equal(counts, want["voxel_num_points"], strict=True)
                np.testing.assert_array_equal(coords, np.column_stack([frames % 4, want["voxel_coords"][:, ::-1]]))

    def test_a_tensor_is_an_array(self):
        script = f"""if True:
            import numpy as np, torch, voxcast
            points = torch.from_numpy(np.fromfile({str(FRAME)!r}, np.float32)).reshape(-1, 4)[::2, :3]
            np.save("points.npy", points.numpy())
            np.savez("got.npz", **voxcast.voxelize(points, size=torch.tensor([0.5, 0.5, 1]), device="cpu"))
            for unfit in (points.to("meta"), points.bfloat16()):
                try:
                    voxcast.voxelize(unfit, size=1)
                except TypeError as error:
                    print(error)
        """
        self.assertRegex(self.script(from_wheel(), script).stdout, r"^(inputs .*\n){2}$")
        self.command("voxelize", "points.npy", "--size", "0.5,0.5,1", "-o", "want.npz")
        self.assert_same("got.npz", "want.npz")

    def test_dask_gives_the_commands_tiles(self):
        self.command("split", SCAN, "--length", "500", "--out", "tiles", "--ext", "laz")
        run(ROOT / "bin/voxcast", *"batch tiles --out want --ext laz --device cpu -- downsample --size 0.5 --origin world".split(), cwd=self.folder)
        self.script(from_wheel(), block_under("Tiles on a Dask cluster"))
        tiles = sorted(tile.name for tile in (self.folder / "tiles").glob("*.laz"))
        self.assertGreater(len(tiles), 2)
        self.assertEqual(sorted(os.listdir(self.folder / "thin")), tiles)
        for name in tiles:
            self.assertEqual((self.folder / "thin" / name).read_bytes(), (self.folder / "want" / name).read_bytes(), name)

    def test_a_notebook_shows_the_viewer_inline(self):
        script = """if True:
            from jupyter_client.manager import run_kernel
            with run_kernel() as kernel:
                cell = "import numpy, voxcast; viewer = voxcast.view(numpy.eye(3), device='cpu')"
                kernel.execute_interactive(cell, timeout=300, output_hook=lambda said: print(said["content"]))
        """
        self.assertRegex(self.script(from_wheel(), script).stdout, r"""'text/html': '<iframe src="http://127\.0\.0\.1:\d+/\w{26}/""")


class LabelTest(unittest.TestCase):
    def setUp(self):
        sys.path.insert(0, str(ROOT / "python/backend"))
        self.addCleanup(sys.path.pop, 0)

    def test_versions_keep_their_order_in_pythons_spelling(self):
        from packaging.version import Version

        from labels import version_of

        stamps = {
            "v0.0.0-20260102030405-0123456789ab+dirty": "0.0.0.dev20260102030405+g0123456789ab.dirty",
            "(devel)": "0.0.0+devel",
            "v1.2.3-beta.2": "1.2.3b2",
            "v1.2.3-rc.1": "1.2.3rc1",
            "v1.2.3-rc.1.0.20260102030405-0123456789ab": "1.2.3rc2.dev20260102030405+g0123456789ab",
            "v1.2.3": "1.2.3",
            "v1.2.4-0.20260102030405-0123456789ab": "1.2.4.dev20260102030405+g0123456789ab",
        }
        self.assertEqual([version_of(stamp) for stamp in stamps], list(stamps.values()))
        self.assertEqual(list(map(str, sorted(map(Version, stamps.values())))), list(stamps.values()))

    def test_the_tag_is_that_of_the_most_demanding_binary(self):
        from labels import platform_of

        def mach_o(*command):
            return np.uint32([0xFEEDFACF, 0, 0, 0, 2, 0, 0, 0, 0x19, 16, 0, 0, *command]).tobytes()

        self.assertEqual(platform_of("linux", "arm64", [b"\0GLIBC_2.2.5\0"]), "manylinux_2_17_aarch64")
        self.assertEqual(platform_of("linux", "amd64", [b"\0GLIBC_2.9\0", b"\0GLIBC_2.28\0GLIBC_2.3\0"]), "manylinux_2_28_x86_64")
        self.assertEqual(platform_of("darwin", "amd64", [mach_o(0x32, 16, 1, 0xC0000), mach_o(0x24, 16, 0xA0D00, 0)]), "macosx_12_0_x86_64")
        self.assertEqual(platform_of("darwin", "arm64", [mach_o(0x32, 16, 1, 0xD0300)]), "macosx_14_0_arm64")
