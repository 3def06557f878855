"""Times products, solves, selections and filters beside their peers, and checks the results.

On a GPU the peers are PyTorch and CuPy, and the faster counts. On a CPU the products are timed,
scaled down, beside NumPy.
"""

import argparse
import importlib
import math
import statistics
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

Work = namedtuple("Work", "group name left right dtype lua peers target")
MATMUL = {"torch": "a @ b", "cupy": "a @ b", "numpy": "a @ b"}
TOLERANCE = 5e-3
# Rows, depth and columns, after any batch.
PRODUCTS = [
    (32, 10**6, 16), (256, 500000, 256), (10**6, 16, 32), (10**6, 3, 3), (512, 512, 512), (1024, 784, 1024),
    (1024, 1024, 10), (2048, 2048, 2048), (4097, 4097, 4097), (8192, 64, 8192), (1, 8192, 8192), (8192, 8192, 1),
    (8, 8192, 8192), (10**6, 3, 3, 3), (10**5, 16, 16, 16), (1000, 128, 128, 128),
]  # fmt: skip


def product(sizes, dtype="float32"):
    *batch, m, k, n = sizes
    name = f"{' x '.join(f'{size:,}' for size in sizes)}{'' if dtype == 'float32' else ', ' + dtype}"
    return Work("products", name, (*batch, m, k), (*batch, k, n), dtype, "a:matmul(b)", MATMUL, 1.5)


def list_works(on_gpu):
    def scaled(sizes):
        return sizes if on_gpu else [size if size <= 512 else size // (4 if size < 10**4 else 16) for size in sizes]

    yield from (product(scaled(sizes)) for sizes in PRODUCTS)
    yield product(scaled((2048, 2048, 2048)), "float64")
    if not on_gpu:
        return
    square, line, single = (4096, 4096), (2**26,), "float32"
    yield product((4096,) * 3)._replace(group="other", target=0.9)
    yield product((4096,) * 3, "float16")._replace(group="other", target=2)
    rows = [
        ("4,096 cubed, fast", square, square, "a:matmul(b, {precision = 'fast'})", {"torch": "with_tf32(a, b)"}, 2),
        ("solve of 4,096", square, (4096, 1), "cl.linalg.solve(a + 100 * cl.eye(4096), b)",
         {"torch": "torch.linalg.solve(a + 100 * torch.eye(4096, device='cuda'), b)"}, 3),
        ("1e6 inverses of 4 x 4", (10**6, 4, 4), (1,), "cl.linalg.inv(a + 4 * cl.eye(4))",
         {"torch": "torch.linalg.inv(a + 4 * torch.eye(4, device='cuda'))"}, 0.25),
        ("median of 2^26", line, (1,), "a:median()", {"torch": "a.median()", "cupy": "cupy.median(a)"}, 1),
        ("top 100 of 2^26", line, (1,), "a:topk(100)", {"torch": "a.topk(100)[0]"}, 1),
        ("9 x 9 correlate of 4,096^2", square, (9, 9), "a:correlate(b, {mode = 'constant'})",
         {"torch": "torch.nn.functional.conv2d(a[None, None], b[None, None], padding=4)",
          "cupy": "ndimage.correlate(a, b, mode='constant')"}, 1),
        ("Gaussian of 4,096^2", square, (1,), "a:gaussian_filter(2)", {"cupy": "ndimage.gaussian_filter(a, 2)"}, 1),
    ]  # fmt: skip
    yield from (Work("other", name, left, right, single, *rest) for name, left, right, *rest in rows)


def time_clune(program, works):
    def drawn(shape, dtype):
        return f"draw({{{', '.join(map(str, shape))}}}, '{dtype}')"

    lines = "".join(f"{drawn(w.left, w.dtype)}, {drawn(w.right, w.dtype)}|{w.lua}\n" for w in works)
    output = subprocess.check_output([program, Path(__file__).with_name("time.lua")], input=lines, text=True)
    return [tuple(map(float, line.split())) for line in output.splitlines()]


def gpu_names():
    torch, cupy = importlib.import_module("torch"), importlib.import_module("cupy")
    torch.backends.cudnn.allow_tf32 = False

    def with_tf32(a, b):
        torch.backends.cuda.matmul.allow_tf32 = True
        result = a @ b
        torch.backends.cuda.matmul.allow_tf32 = False
        return result

    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    return {"torch": torch, "cupy": cupy, "ndimage": ndimage, "with_tf32": with_tf32}


def time_peer(peer, work, names):
    module = names.get("cupy") or importlib.import_module("numpy")
    wait = names["torch"].cuda.synchronize if names else lambda: None

    def draw(shape):
        k = module.arange(math.prod(shape))
        values = (((k * k + k * 40503) % 1000003).astype("f4") / 1000003).reshape(shape).astype(work.dtype)
        return names["torch"].as_tensor(values, device="cuda") if peer == "torch" else values

    call, a, b = eval(f"lambda a, b: {work.peers[peer]}", names.copy()), draw(work.left), draw(work.right)
    result, samples = abs(call(a, b)), []
    while len(samples) < 7 and sum(samples) < 0.2:
        wait()
        start = time.perf_counter()
        for _ in range(3):
            call(a, b)
        wait()
        samples.append((time.perf_counter() - start) / 3)
    return statistics.median(samples), float((result.double() if peer == "torch" else result.astype("f8")).mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clune", default="build/clune")
    parser.add_argument("words", nargs="*", help="only works whose group or name has one of these")
    arguments = parser.parse_args()
    on_gpu = subprocess.check_output([arguments.clune, "-e", "io.write(cl.device().type)"], text=True) == "gpu"
    works = [w for w in list_works(on_gpu) if any(word in w.group + w.name for word in arguments.words or [""])]
    ours, names = time_clune(arguments.clune, works), gpu_names() if on_gpu else {}
    print("| Work | clune, us | Best peer, us | Ratio | Target |\n" + "| --- " * 5 + "|")
    ratios, wrong = [], []
    for work, (seconds, checksum) in zip(works, ours):
        theirs = [time_peer(peer, work, names) for peer in work.peers if (peer == "numpy") != on_gpu]
        best = min(theirs)[0]
        wrong += [f"{work.name} gives {checksum}, not {wanted}" for _, wanted in theirs
                  if not math.isclose(checksum, wanted, rel_tol=TOLERANCE)]  # fmt: skip
        ratios += [seconds / best] * (work.group == "products")
        verdict = f"{work.target}{'' if seconds / best <= work.target else ', **missed**'}" if on_gpu else ""
        print(f"| {work.name} | {seconds * 1e6:,.0f} | {best * 1e6:,.0f} | {seconds / best:.2f} | {verdict} |")
    if ratios:
        print(f"\nProducts: geometric mean {statistics.geometric_mean(ratios):.2f} (target {1.0 if on_gpu else 1.25})")
    print(*wrong, sep="\n", file=sys.stderr)
    return len(wrong)


if __name__ == "__main__":
    sys.exit(main())
