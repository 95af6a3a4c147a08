"""Functions, their arguments and their results."""

import copy
import inspect
import json
import os
import pickle
import typing
import warnings

import numpy as np

import voxcast
from support import Case, cloud, needs_linux
from voxcast import _line, _operations, _wording

TRIANGLE = {"vertices": [[0.0, 0, 0], [4, 0, 0], [0, 4, 0]], "triangles": [[0, 1, 2]]}


class AnswersTest(Case):
    def test_arrays_and_paths_give_the_commands_arrays_and_report(self):
        points = cloud()
        np.save(self.folder / "in.npy", points)
        for name, keywords, flags in [
            ("voxelize", {"size": [1, 1, 4], "max_points": 99, "padded": True}, "--size 1,1,4 --max-points 99 --padded"),
            ("downsample", {"size": 0.7, "position": "nearest"}, "--size 0.7 --position nearest"),
            ("grid", {"size": np.float32(0.5)}, "--size 0.5"),
            ("normals", {"k": np.int64(8), "toward": np.array([0, 0, 50])}, "--k 8 --toward 0,0,50"),
            ("filter", {"where": "z > 5 && x < 8"}, "--where z>5&&x<8"),
            ("visibility", {"eye": [[0, 0, 20], [5, 5, 30]], "size": 1}, "--eye 0,0,20 --eye 5,5,30 --size 1"),
        ]:
            report = json.loads(self.command(name, "in.npy", *flags.split(), "--device=cpu", "--json", "-o", "out.npz"))
            for given in (points, {"points": points}, self.folder / "in.npy", str(self.folder / "*.npy")):
                with self.subTest(name=name, given=type(given)), np.load(self.folder / "out.npz") as want:
                    got = getattr(voxcast, name)(given, device="cpu", **keywords)
                    self.assert_same(got, want)
                    self.assertEqual({**got.report, "seconds": 0}, {key: report[key] for key in got.report} | {"seconds": 0})

    def test_a_list_is_a_batch_but_nested_numbers_are_one_array(self):
        first, second = cloud(10), cloud(20, seed=1)
        np.save(self.folder / "second.npy", second)
        want = voxcast.voxelize({"points": np.concatenate([first, second]), "row_splits": [0, 10, 30]}, size=1)
        self.assertEqual(want.report["items"], 2)
        self.assert_same(voxcast.voxelize([first, second], size=1), want)
        self.assert_same(voxcast.voxelize(first, self.folder / "second.npy", size=1), want)
        self.assertEqual(voxcast.voxelize(first.tolist(), size=1).report["items"], 1)
        self.assertEqual(voxcast.voxelize(self.folder.glob("*.npy"), size=1).report["points"], 20)

    def test_options_that_are_data_take_arrays(self):
        hits = voxcast.cast(TRIANGLE, rays=[[1, 1, 3, 0, 0, -1], [9, 9, 3, 0, 0, -1]])
        self.assertEqual(hits["t_hit"].tolist(), [3, np.inf])
        shift = np.eye(4)
        shift[:3, 3] = 1, 2, 3
        self.assertEqual(voxcast.transform([[1.0, 1, 1]], matrix=shift)["points"].tolist(), [[2, 3, 4]])

    def test_a_size_in_pixels_is_a_pair(self):
        self.assertEqual(voxcast.cast(TRIANGLE, eye=(1, 1, 5), target=(1, 1.1, 0), image=(8, 6))["t_hit"].shape, (6, 8))

    def test_a_chain_gives_what_its_steps_give_one_by_one(self):
        points = cloud()
        want = voxcast.downsample(voxcast.filter(points, where="z > 5"), size=1)
        start = voxcast.chain().filter(where="z > 5")
        thin = pickle.loads(pickle.dumps(start.downsample(size=1)))
        self.assert_same(thin.run(points), want)
        self.assert_same(voxcast.chain(points).filter(where="z > 5").downsample(size=1).run(device="cpu"), want)
        self.assertEqual([step["command"] for step in thin.run(points).report["steps"]], ["filter", "downsample"])
        self.assertEqual(len(start.run(points)["points"]), np.sum(points[:, 2] > 5))
        self.assertEqual(thin.run(points, output=self.folder / "thin.npz").files, [str(self.folder / "thin.npz")])
        self.assert_same(voxcast.read(self.folder / "thin.npz"), want)

    def test_what_is_written_is_read_back(self):
        data = {"points": cloud(), "intensity": np.arange(1000, dtype=np.uint16)}
        voxcast.write(self.folder / "a.ply", data)
        self.assert_same(voxcast.read(self.folder / "a.ply"), data)

    def test_devices_are_the_commands(self):
        self.assertEqual(
            [each["id"] for each in voxcast.devices()], [each["id"] for each in json.loads(self.command("devices", "--json"))["devices"]]
        )

    def test_relative_paths_follow_the_current_folder(self):
        self.addCleanup(os.chdir, os.getcwd())
        for count in (3, 5):
            (self.folder / f"[{count}]").mkdir()
            os.chdir(self.folder / f"[{count}]")
            voxcast.write("a.ply", cloud(count))
            self.assertTrue(os.path.exists("a.ply"))
            self.assertEqual(len(voxcast.read("*.ply")["points"]), count)

    @needs_linux
    def test_a_name_need_not_be_utf8(self):
        path = str(self.folder / os.fsdecode(b"caf\xe9.ply"))
        self.assertEqual(voxcast.convert(cloud(3), output=path).files, [path])
        self.assertEqual(os.listdir(os.fsencode(self.folder)), [b"caf\xe9.ply"])

    def test_every_function_describes_its_keywords_and_is_a_step(self):
        for name in set(_operations.__all__) - {"Chain"}:
            function = getattr(voxcast, name)
            self.assertEqual(
                set(typing.get_type_hints(function)) if hasattr(type, "__or__") else set(function.__annotations__),
                {*inspect.signature(function).parameters, "return"},
            )
            for keyword in inspect.signature(function).parameters:
                self.assertIn(f" {keyword}: ", function.__doc__)
            self.assertNotRegex(function.__doc__, r"--[a-z]")
            self.assertTrue(hasattr(voxcast.Chain, name))


class ArraysTest(Case):
    def test_any_order_stride_byte_order_and_type(self):
        plain = np.round(cloud(dtype=np.float64))
        wide = np.hstack([plain, plain])
        unaligned = np.frombuffer(b"x" + plain.tobytes(), plain.dtype, offset=1).reshape(plain.shape)

        class Viewable:
            def __array__(self, dtype=None, copy=None):
                return plain

        class Exportable:
            def __dlpack__(self, **keywords):
                return plain.__dlpack__(**keywords)

            def __dlpack_device__(self):
                return plain.__dlpack_device__()

        forms = [np.asfortranarray(plain), wide[:, 3:], plain[::-1].copy()[::-1], np.repeat(plain, 2, axis=1)[:, ::2], unaligned, memoryview(plain)]
        forms += [Viewable(), Exportable(), *(plain.astype(code) for code in (">f8", ">f4", "f2", "g", "u1", ">i2", "i4", "i8", "u8"))]
        want = voxcast.voxelize(plain, size=2)
        for at, form in enumerate(forms):
            with self.subTest(at):
                self.assert_same(voxcast.voxelize(form, size=2), want)

    def test_arrays_around_the_size_of_a_window(self):
        for rows in (0, 1, _line.WINDOW // 12, _line.WINDOW // 12 + 1, _line.WINDOW // 5):
            points = cloud(rows)
            for form in (points, np.asfortranarray(points), np.hstack([points, points]).astype(">f4")[:, 3:]):
                np.testing.assert_array_equal(voxcast.convert(form)["points"], points)

    def test_any_span_of_a_strided_array(self):
        source = np.arange(2 * 5 * 7).reshape(2, 5, 7).transpose(1, 0, 2)[:, :, ::-2]
        for start in range(source.size):
            for end in range(start, source.size + 1):
                target = np.empty(end - start, int)
                _line.copy_span(target, source, start)
                self.assertEqual(target.tolist(), source.flatten()[start:end].tolist())

    def test_results_are_the_callers_own(self):
        points = cloud()
        result = voxcast.convert(points)
        voxcast.convert(cloud(seed=1))
        voxcast._worker.current().stop()
        np.testing.assert_array_equal(result["points"], points)
        self.assertTrue(result["points"].flags.owndata and result["points"].flags.writeable)

    def test_results_pickle(self):
        result = voxcast.voxelize(cloud(), size=1)
        for other in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            self.assert_same(other, result)
            self.assertEqual((type(other), other.report), (voxcast.Result, result.report))


class MistakesTest(Case):
    def test_wrong_shapes_and_types_name_the_argument(self):
        points = cloud(10)

        class OnAGPU:
            def __array__(self, dtype=None, copy=None):
                raise TypeError("use Tensor.cpu() first")

        for error, words, call in [
            (TypeError, "inputs", lambda: voxcast.downsample(None, size=1)),
            (TypeError, "inputs.*complex", lambda: voxcast.downsample(points.astype(complex), size=1)),
            (TypeError, r"inputs.*cpu\(\)", lambda: voxcast.downsample(OnAGPU(), size=1)),
            (TypeError, r"inputs\[1\]", lambda: voxcast.downsample([points, object()], size=1)),
            (TypeError, r"inputs\['name'\]", lambda: voxcast.downsample({"points": points, "name": "a"}, size=1)),
            (ValueError, "inputs.*f0, f1, f2.*x, y and z", lambda: voxcast.downsample(np.zeros(3, "f4,f4,f4"), size=1)),
            (ValueError, "inputs.*x, y and z", lambda: voxcast.downsample({"x": points[:, 0], "y": points[:, 1]}, size=1)),
            (ValueError, 'inputs.*"z".*10 points', lambda: voxcast.downsample({"x": points[:, 0], "y": points[:, 1], "z": [1, 2]}, size=1)),
            (ValueError, "input.*intensity.*5 points", lambda: voxcast.downsample({"points": points[:5], "intensity": points[:, 0]}, size=1)),
            (ValueError, "polygon.*Point", lambda: voxcast.filter(points, polygon={"type": "Point", "coordinates": [1, 2]})),
            (ValueError, "inputs", lambda: voxcast.downsample([[1, 2, 3], [4, 5]], size=1)),
            (ValueError, "inputs", lambda: voxcast.downsample([], size=1)),
            (ValueError, "inputs", lambda: voxcast.downsample({}, size=1)),
            (ValueError, "inputs has masked", lambda: voxcast.downsample(np.ma.masked_less(points, 5), size=1)),
            (ValueError, "input", lambda: voxcast.downsample(points[:, :2], size=1)),
            (ValueError, r"inputs\[1\]", lambda: voxcast.downsample([points, points.ravel()], size=1)),
            (ValueError, "inputs.*batch as a list", lambda: voxcast.voxelize(np.stack([points, points]), size=1)),
            (ValueError, "data", lambda: voxcast.write(self.folder / "a.las", points.ravel())),
            (ValueError, "input.*colors", lambda: voxcast.downsample({"points": points, "colors": points[:5]}, size=1)),
            (ValueError, "rays", lambda: voxcast.cast(TRIANGLE, rays=points)),
            (TypeError, "size", lambda: voxcast.downsample(points)),
            (TypeError, "sise", lambda: voxcast.downsample(points, size=1, sise=1)),
            (TypeError, "size", lambda: voxcast.downsample(points, size="1")),
            (TypeError, "size", lambda: voxcast.downsample(points, size=True)),
            (TypeError, "size", lambda: voxcast.downsample(points, size=[1, 1, 1])),
            (ValueError, "size", lambda: voxcast.downsample(points, size=-1)),
            (ValueError, "size", lambda: voxcast.downsample(points, size=None)),
            (ValueError, "size", lambda: voxcast.voxelize(points, size=[1, 1])),
            (ValueError, "size", lambda: voxcast.voxelize(points, size=np.eye(3))),
            (ValueError, "position.*nearest", lambda: voxcast.downsample(points, size=1, position="near")),
            (TypeError, "max_points", lambda: voxcast.voxelize(points, size=1, max_points=2.5)),
            (ValueError, "max_points", lambda: voxcast.voxelize(points, size=1, max_points=-1)),
            (ValueError, "max_points", lambda: voxcast.voxelize(points, size=1, padded=True)),
            (TypeError, "padded", lambda: voxcast.voxelize(points, size=1, padded="no")),
            (TypeError, "device", lambda: voxcast.voxelize(points, size=1, device=0)),
            (ValueError, "memory", lambda: voxcast.voxelize(points, size=1, memory="much")),
            (TypeError, "path", lambda: voxcast.write(points, "a.ply")),
            (ValueError, "no steps", lambda: voxcast.chain(points).run()),
            (ValueError, "step 2", lambda: voxcast.chain(points).voxelize(size=1).downsample(size=1).run()),
            (voxcast.Error, "absent.laz", lambda: voxcast.read(self.folder / "absent.laz")),
            (voxcast.Error, "abacus", lambda: voxcast.voxelize(points, size=1, device="abacus")),
        ]:
            with self.subTest(line=call.__code__.co_firstlineno):
                with self.assertRaisesRegex(error, words) as raised:
                    call()
                self.assertNotRegex(str(raised.exception), r"(^| )--[a-z]")
                self.assertIs(type(pickle.loads(pickle.dumps(raised.exception))), error)

    def test_warnings_point_at_the_caller(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            voxcast.voxelize(np.zeros((5, 3)), size=1, max_points=2)
        self.assertEqual([(w.category, w.filename, str(w.message)) for w in caught], [(voxcast.Warning, __file__, "`max_points` removed 3 points")])

    def test_flags_become_keywords(self):
        kinds = {"size": "Numbers", "max_points": "int", "origin": "Literal['min', 'world']", "output": "Path", "device": "str"}
        for message, want in {
            "give --size 0.1,0.1,1e-05, or --size 2": "give size=[0.1, 0.1, 1e-05], or size=2",
            "add --origin world, so that": 'add origin="world", so that',
            "needs --max-points N; add -o FILE": "needs max_points=N; add output=FILE",
            "--size has 2 values (--device cpu)": '`size` has 2 values (device="cpu")',
            "--origin far: give min": 'origin="far": give min',
            "<input 2> and <max-points of step 3>, but <b>": "`inputs[1]` and `max_points` of step 3, but <b>",
            "-o a.las would overwrite": "`output` a.las would overwrite",
            "run `voxcast view --size 1` on a--size or --size.ply, -old --other": None,
        }.items():
            self.assertEqual(_wording.in_keywords(message, kinds), want or message)
