"""Runs the same CUDA files under nvcc and under clune, and compares values and times.

Needs an NVIDIA GPU, nvcc and CuPy: run.py PATH_OF_CLUNE
"""

import functools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cupy
import numpy as np

HERE = Path(__file__).resolve().parent
SPECS = HERE.parent.parent / "spec" / "cuda"
TARGET = 1.1


@functools.cache
def module_of(path):
    options = ("-std=c++17", f"-I{path.parent}", "--expt-relaxed-constexpr")
    return cupy.RawModule(code=path.read_text(), backend="nvcc", options=options)


def with_nvcc(path, name, grid, block, repeats, arguments):
    kernel = module_of(path).get_function(name)
    given = tuple(np.int32(a) if isinstance(a, int) else cupy.asarray(a) for a in arguments)
    kernel(grid, (block,), given)
    results = [a.get() for a in given if isinstance(a, cupy.ndarray)]
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(repeats):
            kernel(grid, (block,), given)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return results, min(times) / max(repeats, 1)


def with_clune(path, name, grid, block, repeats, arguments):
    with tempfile.TemporaryDirectory() as folder:
        words = [a if isinstance(a, int) else Path(folder, f"{k}.npy") for k, a in enumerate(arguments)]
        for word, argument in zip(words, arguments):
            if isinstance(word, Path):
                np.save(word, argument)
        command = [sys.argv[1], HERE / "launch.lua", path, name, *grid, block, repeats, *words]
        seconds = float(subprocess.check_output([str(part) for part in command]))
        return [np.load(word) for word in words if isinstance(word, Path)], seconds


def cases():
    checks = [np.zeros((64, 3), "f4"), np.arange(32, dtype="f4"), 1]
    for file, names in {"templates": "functions classes constants", "halves": "halves bfloats"}.items():
        for name in names.split():
            yield SPECS / f"{file}.cu", name, (1, 1), 1, 0, checks
    for name, block in {"shuffles": 96, "some_warps": 96, "tiles": 64, "collectives": 80}.items():
        yield SPECS / "warps.cu", name, (1, 1), block, 0, [np.zeros((block, 12), "i4")]
    random = np.random.default_rng(1)
    for length in (1024, 8192):
        rows = random.random((2**25 // length, length), "f4")
        yield HERE / "timed.cu", "row_sums", (len(rows), 1), 256, 200, [rows, rows[:, 0].copy(), length]
    a, b = random.random((2, 2048, 2048), "f4")
    yield HERE / "timed.cu", "product", (32, 32), 256, 20, [a, b, np.zeros_like(a), 2048]


def main():
    wrong = 0
    for case in cases():
        (wanted, theirs), (got, ours) = with_nvcc(*case), with_clune(*case)
        agree = all(np.allclose(a, b, rtol=1e-6 * (a.dtype.kind == "f"), atol=0) for a, b in zip(got, wanted))
        wrong += not agree
        times = f"{ours * 1e3:.4f} ms, nvcc {theirs * 1e3:.4f} ms, {ours / theirs:.2f} (target {TARGET})"
        print(f"{case[1]:12} {'agrees' if agree else 'DIFFERS':8} {times if case[4] else ''}", flush=True)
    return wrong


if __name__ == "__main__":
    sys.exit(main())
