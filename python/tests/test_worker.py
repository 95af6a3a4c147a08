"""The worker's life: threads, forks, signals and leaks."""

import os
import signal
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np

import voxcast
from support import Case, children_of, cloud, has_ended, needs_linux, open_files, resident_bytes
from voxcast import _worker

# A call of some minutes, which no test waits for.
ENDLESS = """
def endless():
    steps = voxcast.chain(cloud(100_000))
    for _ in range(200):
        steps = steps.normals(k=64)
    steps.run(device="cpu", output="never.ply")
"""


def busy_ticks(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


class WorkerTest(Case):
    def wait_until_busy(self, pid):
        before = busy_ticks(pid)
        self.wait_until(lambda: busy_ticks(pid) > before + 5, "the worker computes")

    def test_threads_get_their_own_answers(self):
        clouds = [cloud(500 + seed, seed) for seed in range(2 * _worker.MOST_LINES)]
        wanted, pid = [voxcast.voxelize(points, size=1) for points in clouds], _worker.current().pid
        with ThreadPoolExecutor(len(clouds)) as pool:
            for got, want in zip(pool.map(lambda points: voxcast.voxelize(points, size=1), clouds * 4), wanted * 4):
                self.assert_same(got, want)
        self.assertEqual(_worker.current().pid, pid)

    def test_each_way_to_start_a_process(self):
        script = """
            import functools, multiprocessing
            if __name__ == "__main__":
                thin = functools.partial(voxcast.downsample, size=2)
                want = thin(cloud())["points"]
                for method in multiprocessing.get_all_start_methods():
                    with multiprocessing.get_context(method).Pool(2) as pool:
                        assert all(np.array_equal(got["points"], want) for got in pool.map(thin, [cloud()] * 4))
                    print(method)
                assert np.array_equal(thin(cloud())["points"], want)
        """
        self.assertIn("spawn", self.finish(self.start(script)))

    @needs_linux
    def test_forks_while_other_threads_call(self):
        script = """
            import threading, warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            want, done = voxcast.downsample(cloud(), size=2)["points"], threading.Event()
            def check():
                assert np.array_equal(voxcast.downsample(cloud(), size=2)["points"], want)
            def keep_calling():
                while not done.is_set():
                    check()
            threads, parents = [threading.Thread(target=keep_calling, daemon=True) for _ in range(3)], _worker.current().pid
            for thread in threads:
                thread.start()
            for _ in range(10):
                if not os.fork():
                    assert open_files("self") <= 4
                    check()
                    assert _worker.current().pid != parents
                    sys.exit()
                assert os.wait()[1] == 0
            done.set()
            for thread in threads:
                thread.join()
            print(_worker.current().pid == parents)
        """
        self.assertEqual(self.finish(self.start(script)), "True\n")

    @needs_linux
    def test_ctrl_c_cancels_the_call_and_spares_the_worker(self):
        script = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
voxcast.convert(cloud())
try:
    print(_worker.current().pid)
    endless()
except KeyboardInterrupt:
    print("interrupted")
input()
print(len(voxcast.convert(cloud(7))["points"]), _worker.current().pid)
"""
        process = self.start(ENDLESS + script)
        pid = int(process.stdout.readline())
        self.wait_until_busy(pid)
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.stdout.readline(), "interrupted\n")
        self.wait_until(lambda: "memfd:voxcast" not in Path(f"/proc/{pid}/maps").read_text(), "the worker has ended the call")
        process.stdin.write("\n")
        self.assertEqual(self.finish(process), f"7 {pid}\n")
        self.assertEqual(os.listdir(self.folder), ["script.py"])

    @needs_linux
    def test_the_worker_ends_with_a_killed_parent_whose_fork_lives_on(self):
        for fork in ("os.fork", "ctypes.CDLL(None).fork"):
            script = f"""
import ctypes
voxcast.convert(cloud())
if not {fork}():
    os.read(0, 1)
    os._exit(0)
print(_worker.current().pid)
endless()
"""
            process = self.start(ENDLESS + script)
            pid = int(process.stdout.readline())
            self.wait_until_busy(pid)
            shared = [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if " rw-s " in line]
            self.assertTrue(shared and all(line.endswith("(deleted)") for line in shared), shared)
            process.kill()
            self.wait_until(lambda pid=pid: has_ended(pid), "the worker ends")
            self.assertEqual(os.listdir(self.folder), ["script.py"])

    @needs_linux
    def test_a_call_whose_worker_dies_raises_and_the_next_starts_another(self):
        voxcast.convert(cloud())
        pid, names = _worker.current().pid, {"voxcast": voxcast, "cloud": cloud}
        exec(ENDLESS.replace(', output="never.ply"', ""), names)
        killer = threading.Thread(target=lambda: (self.wait_until_busy(pid), os.kill(pid, signal.SIGKILL)))
        killer.start()
        with self.assertRaisesRegex(voxcast.Error, "killed by signal 9"):
            names["endless"]()
        killer.join()
        self.assertEqual(len(voxcast.convert(cloud(7))["points"]), 7)
        self.assertEqual(children_of(os.getpid()), [_worker.current().pid])

    @needs_linux
    def test_a_worker_that_died_between_calls_is_replaced(self):
        voxcast.convert(cloud())
        worker, files = _worker.current(), open_files("self")
        os.kill(worker.pid, signal.SIGKILL)
        self.wait_until(lambda: not worker.is_alive(), "the worker has died")
        self.assertEqual(len(voxcast.convert(cloud(7))["points"]), 7)
        self.assertLessEqual(open_files("self"), files)

    def test_a_missing_program_is_an_error_with_a_remedy(self):
        _worker.current().stop()
        with mock.patch.dict(os.environ, VOXCAST_PROGRAM=str(self.folder / "absent")), self.assertRaisesRegex(voxcast.Error, "absent.*pip"):
            voxcast.devices()

    def test_the_worker_is_not_for_a_shell(self):
        ran = subprocess.run([_worker.program(), "worker"], input="hello" * 10, capture_output=True, text=True)
        self.assertEqual(ran.returncode, 1)
        self.assertIn("import voxcast", ran.stderr)

    @needs_linux
    def test_nothing_of_the_worker_has_a_name_that_another_user_could_open(self):
        _worker.current().stop()
        voxcast.downsample(cloud(), size=1, device="cpu")
        pid = _worker.current().pid
        files = {int(link.name): link for link in Path(f"/proc/{pid}/fd").iterdir() if link.name != "2"}
        self.assertEqual([number for number, link in files.items() if stat.S_ISSOCK(link.stat().st_mode)], [0])
        # An address would be an eighth column.
        inode = str(files[0].stat().st_ino)
        self.assertEqual([len(row) for row in map(str.split, Path("/proc/net/unix").read_text().splitlines()) if row[6] == inode], [7])
        for link in files.values():
            self.assertRegex(os.readlink(link), r"^(socket:|pipe:|anon_inode:|/dev/null$|/sys/fs/cgroup/)")


@needs_linux
class LimitsTest(Case):
    def test_ten_thousand_calls_from_four_forks_leak_nothing(self):
        script = """
            import gc, multiprocessing
            def work(pids):
                points = cloud(2000)
                def usage(calls):
                    for _ in range(calls):
                        voxcast.voxelize(points, size=1, device="cpu")
                    gc.collect()
                    both = (os.getpid(), _worker.current().pid)
                    return both, [open_files(pid) for pid in both], len(children_of(both[0])), sys.getallocatedblocks(), *map(resident_bytes, both)
                before, after = usage(1000), usage(1500)
                assert before[:3] == after[:3], (before, after)
                # 1,500 inputs are 36 MB, and their results are more.
                assert all(np.subtract(after[3:], before[3:]) < [500, 2 << 20, 16 << 20]), (before, after)
                pids.put(before[0][1])
            context = multiprocessing.get_context("fork")
            pids = context.SimpleQueue()
            forks = [context.Process(target=work, args=[pids]) for _ in range(4)]
            for fork in forks:
                fork.start()
            for fork in forks:
                fork.join()
            assert [fork.exitcode for fork in forks] == [0] * 4
            print([state_of(pids.get()) for _ in forks])
        """
        self.assertEqual(self.finish(self.start(script)), "[[], [], [], []]\n")

    def test_ten_thousand_results_are_held_with_few_files(self):
        script = """
            import resource
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
            held = [voxcast.convert(np.full((2, 3), float(at))) for at in range(10_000)]
            print(all((result["points"] == at).all() for at, result in enumerate(held)))
        """
        self.assertEqual(self.finish(self.start(script)), "True\n")

    def test_an_idle_worker_gives_back_what_a_large_call_took(self):
        voxcast.convert(cloud())
        pid = _worker.current().pid
        before = resident_bytes(pid)
        voxcast.convert(np.zeros((8_000_000, 3)))
        self.wait_until(lambda: resident_bytes(pid) < before + (64 << 20), "the memory is returned")

    def test_large_arrays_need_no_room_in_dev_shm(self):
        small = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=64m none /dev/shm && exec "$@"', "sh"]
        can_mount = subprocess.run(["env", *small, "true"], capture_output=True).returncode == 0
        script = """
            points = np.arange(30e6, dtype=np.float32).reshape(-1, 3)
            print(np.array_equal(voxcast.convert(points)["points"], points))
            for pid in (os.getpid(), _worker.current().pid):
                shared = [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if " rw-s " in line]
                spans = [line.split()[0].split("-") for line in shared]
                print(all("/memfd:" in line for line in shared), sum(int(end, 16) - int(start, 16) for start, end in spans) >> 20)
        """
        self.assertEqual(self.finish(self.start(script, small if can_mount else ())), "True\nTrue 16\nTrue 16\n")
