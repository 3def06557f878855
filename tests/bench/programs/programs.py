"""The programs of programs.lua for a peer: programs.py numpy|cupy|jax gpu|cpu [NAME...]

Each returns a function and its inputs. JAX compiles the function whole, loops included, with full
float32 products. See run.py for what this prints.
"""

import importlib
import statistics
import sys
import time

import numpy as np

PEER, BIG = sys.argv[1], sys.argv[2] == "gpu"
NAMES = """softmax jacobi2d heat3d cavity nbody mandelbrot lbm cg mlp floyd blur9x9 lorenz pagerank
covariance symmetrize warp""".split()
A, M, L, H = np.s_[:, 1:-1, :-2, 2:]

xp = importlib.import_module("jax.numpy" if PEER == "jax" else PEER)
jax = importlib.import_module("jax") if PEER == "jax" else None
if jax:
    jax.config.update("jax_default_matmul_precision", "highest")


def put(a, at, values):
    if jax:
        return a.at[at].set(values)
    a[at] = values
    return a


def add_at(a, at, values):
    if jax:
        return a.at[at].add(values)
    xp.add.at(a, at, values)
    return a


def loop(count, step, state):
    if jax:
        return jax.lax.fori_loop(0, count, step, state)
    for turn in range(count):
        state = step(turn, state)
    return state


def wait(arrays):
    if jax:
        jax.block_until_ready(arrays)
    elif PEER == "cupy":
        xp.cuda.Device().synchronize()


def size(gpu, cpu):
    return gpu if BIG else cpu


def zeros(*shape):
    return xp.zeros(shape, "float32")


def data(shape, seed):
    r = np.arange(np.prod(shape))
    return xp.asarray(
        (((r % 10007) * (r % 9973) * 31 + r * 7919 + seed * 104729) % 10007)
        .astype("f")
        .reshape(shape)
        / np.float32(10007)
    )


def grid(x, y, n):
    return [
        xp.asarray(g)
        for g in np.meshgrid(np.linspace(*x, n, dtype="f"), np.linspace(*y, n, dtype="f"))
    ]


def soft(s):
    e = xp.exp(s - s.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def softmax():
    return soft, data((size(65536, 4096), 1024), 1)


def jacobi2d():
    step = lambda _, a: put(a, (M, M), 0.2 * (a[M, M] + a[M, L] + a[M, H] + a[L, M] + a[H, M]))
    return lambda a: loop(50, step, a.copy()), data((size(4096, 1024),) * 2, 1)


def heat3d():
    step = lambda _, a: put(
        a,
        (M, M, M),
        0.25 * a[M, M, M]
        + 0.125 * (a[H, M, M] + a[L, M, M] + a[M, H, M] + a[M, L, M] + a[M, M, H] + a[M, M, L]),
    )
    return lambda a: loop(25, step, a.copy()), data((size(256, 96),) * 3, 1)


def cavity():
    n = size(256, 128)
    h, dt, nu = 2 / (n - 1), 1e-4, 0.1
    dx, dy = lambda f: (f[M, H] - f[M, L]) / (2 * h), lambda f: (f[H, M] - f[L, M]) / (2 * h)
    around = lambda f: f[M, H] + f[M, L] + f[H, M] + f[L, M]

    def step(_, s):
        u, v, p = s
        b = (dx(u) + dy(v)) / dt - dx(u) ** 2 - 2 * dy(u) * dx(v) - dy(v) ** 2

        def relax(_, p):
            p = put(p, (M, M), 0.25 * (around(p) - h * h * b))
            p = put(p, (A, -1), p[A, -2])
            p = put(p, 0, p[1])
            p = put(p, (A, 0), p[A, 1])
            return put(p, -1, 0)

        p = loop(50, relax, p)
        uc, vc = u[M, M], v[M, M]
        un = uc + dt * (nu * (around(u) - 4 * uc) / (h * h) - uc * dx(u) - vc * dy(u) - dx(p))
        vn = vc + dt * (nu * (around(v) - 4 * vc) / (h * h) - uc * dx(v) - vc * dy(v) - dy(p))
        return put(put(u, (M, M), un), -1, 1), put(v, (M, M), vn), p

    return lambda z: loop(10, step, (z.copy(), z.copy(), z.copy()))[0], zeros(n, n)


def nbody():
    def step(_, s):
        x, v = s
        d = x[None] - x[:, None]
        r2 = (d * d).sum(2, keepdims=True) + 0.01
        v = v + 1e-5 * (d / (r2 * xp.sqrt(r2))).sum(1)
        return x + 0.01 * v, v

    return lambda x: loop(5, step, (x, x * 0))[1], data((size(8192, 1024), 3), 1)


def mandelbrot():
    def run(cx, cy):
        def step(_, s):
            x, y, count = s
            live = x * x + y * y < 4
            return (
                xp.where(live, x * x - y * y + cx, x),
                xp.where(live, 2 * x * y + cy, y),
                count + live.astype("float32"),
            )

        return loop(100, step, (zeros(*cx.shape),) * 3)[2]

    return run, *grid((-2, 1), (-1.5, 1.5), size(2048, 512))


def lbm():
    n, ex, ey = size(2048, 256), [0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]
    cx, cy, w = (
        xp.asarray(np.array(t, "f").reshape(9, 1, 1))
        for t in (ex, ey, [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
    )

    def step(_, f):
        rho = f.sum(0)
        ux, uy = (f * cx).sum(0) / rho, (f * cy).sum(0) / rho
        cu = 3 * (cx * ux + cy * uy)
        f = f + 1.2 * (rho * w * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy)) - f)
        return xp.stack([xp.roll(f[q], (ey[q], ex[q]), (0, 1)) for q in range(9)])

    return lambda f: loop(20, step, f), w * (1 + 0.1 * data((9, n, n), 1))


def cg():
    def step(_, s):
        x, r, p, rr = s
        q = 4.01 * p - xp.roll(p, 1, 0) - xp.roll(p, -1, 0) - xp.roll(p, 1, 1) - xp.roll(p, -1, 1)
        alpha = rr / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        new = (r * r).sum()
        return x, r, r + new / rr * p, new

    return lambda b: loop(100, step, (b * 0, b, b, (b * b).sum()))[0], data(
        (size(512, 256),) * 2, 1
    )


def mlp():
    m, hidden = size(1024, 128), size(1024, 256)

    def run(x, y, a, b):
        def step(_, s):
            a, b = s
            h = xp.maximum(x @ a, 0)
            dz = (soft(h @ b) - y) / m
            return a - 0.01 * (x.T @ xp.where(h > 0, dz @ b.T, 0)), b - 0.01 * (h.T @ dz)

        return loop(20, step, (a, b))[0]

    return (
        run,
        data((m, 784), 1),
        data((m, 10), 2) * 0.2,
        (data((784, hidden), 3) - 0.5) * 0.05,
        (data((hidden, 10), 4) - 0.5) * 0.05,
    )


def floyd():
    n = size(1024, 256)
    return (
        lambda d: loop(n, lambda k, d: xp.minimum(d, d[:, k][:, None] + d[k]), d),
        data((n, n), 1) + 0.01,
    )


def blur9x9():
    n = size(4096, 1024)
    return lambda a: sum(
        a[i : i + n, j : j + n] * (1 / (1 + (i - 4) ** 2 + (j - 4) ** 2))
        for i in range(9)
        for j in range(9)
    ), data((n + 8, n + 8), 1)


def lorenz():
    slope, h = lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z), 0.002

    def step(_, s):
        k = slope(*(v + h / 2 * d for v, d in zip(s, slope(*s))))
        return tuple(v + h * d for v, d in zip(s, k))

    return lambda s: loop(500, step, (s[0], s[1], s[2]))[2], data((3, 1000), 1)


def pagerank():
    n, e = size(1000000, 50000), np.arange(size(16000000, 800000))

    def run(source, to):
        return (
            loop(
                10,
                lambda _, rank: 0.15 + 0.85 * add_at(zeros(n), to, rank[source] / 16),
                zeros(n) + 1,
            )
            ** 2
        )

    return (
        run,
        xp.asarray((e // 16).astype("i")),
        xp.asarray(((e * 7919 + (e % 9973) * (e % 10007)) % n).astype("i")),
    )


def covariance():
    def run(x):
        d = x - x.mean(0)
        return d.T @ d / (len(x) - 1)

    return run, data((size(500000, 20000), 256), 1)


def symmetrize():
    return lambda x: (x + x.T) * 0.5, data((size(8192, 2048),) * 2, 1)


def warp():
    n = size(4096, 1024)

    def run(image, x, y):
        u, v = (0.1 + 0.7 * x + 0.1 * y) * n, (0.2 - 0.1 * x + 0.7 * y) * n
        i, j = xp.floor(v), xp.floor(u)
        s, t, at = u - j, v - i, i.astype("int32") * n + j.astype("int32")
        return (image[at] * (1 - s) + image[at + 1] * s) * (1 - t) + (
            image[at + n] * (1 - s) + image[at + n + 1] * s
        ) * t

    return run, data((n * n,), 1), *grid((0, 1), (0, 1), n)


def measure(name):
    run, *inputs = globals()[name]()
    run, times = jax.jit(run) if jax else run, []
    for _ in range(8):
        wait(inputs)
        start = time.perf_counter()
        result = run(*inputs)
        wait(result)
        times.append(time.perf_counter() - start)
    print(name, times[0], statistics.median(times[3:]), 0, 0, float(abs(result).mean()), flush=True)


for chosen in sys.argv[3:] or NAMES:
    measure(chosen)
