"""Hard inputs for the complex functions, and their values in long doubles, for complex_spec.lua."""

from fractions import Fraction

import numpy as np

WIDE = np.clongdouble


def join(real, imag, dtype):
    joined = np.empty(np.broadcast(real, imag).shape, dtype)
    joined.real, joined.imag = real, imag
    return joined.ravel()


def sizes(info, least):
    """Around every place where a square, a sum or an exponential leaves the range."""
    eps, edge = float(info.eps), float(np.log(info.max))
    found = [0, least, 3 * least, info.tiny, 5.3 * info.tiny, info.max, 0.75 * info.max, 0.3 * info.max]
    found += [scale * float(limit) ** power for limit in (info.tiny, info.max)
              for power in (0.25, 0.5, 0.75) for scale in (0.01, 0.7, 1.3)]
    found += [eps ** 2, eps, eps ** 0.5, 0.3, 0.5, 1 - eps / 2, 1, 1 + eps, 1 - eps ** 0.5, 1.001, 2, 2 + 2 * eps]
    found += [np.pi / 2, np.pi, 9.5, 19.9, 20.1, 1 / eps, edge / 2, edge - 0.5, edge + 0.3, 1.5 * edge, 2.03 * edge]
    return np.array(found, info.dtype)


def inputs(dtype, seed, subnormals):
    info, rng = np.finfo(dtype), np.random.default_rng(seed)
    least = info.smallest_subnormal if subnormals else info.tiny
    parts = np.concatenate([sizes(info, least), -sizes(info, least)])
    circle = np.exp(1j * np.concatenate([rng.uniform(-4, 4, 200), 2.0 ** rng.uniform(-30, 0, 100)]))
    exponents = rng.integers(np.frexp(least)[1], info.maxexp, (2, 1500))
    scattered = np.ldexp(rng.uniform(0.5, 1, (2, 1500)) * rng.choice([-1, 1], (2, 1500)), exponents)
    a = np.concatenate([join(parts[:, None], parts, dtype), circle, circle - 1, join(*scattered, dtype)])
    powers = np.resize(np.array([2, 3, -2, -4, 7, -31, 99, 0.25, -1.5, 1j, 0.5 - 0.25j]), a.size)
    return a.astype(dtype), rng.permutation(a).astype(dtype), powers.astype(dtype)


def log1p(a):
    result = np.log(join(1 + a.real, a.imag, WIDE))
    for k in np.flatnonzero((abs(1 + a) > 0.5) & (abs(1 + a) < 2)):
        x, y = Fraction(float(a[k].real)), Fraction(float(a[k].imag))
        result.real[k] = np.log1p(np.longdouble(float(2 * x + x * x + y * y))) / 2
    return result


def expm1(a):
    near = join(np.expm1(a.real) * np.cos(a.imag) - 2 * np.sin(a.imag / 2) ** 2, np.exp(a).imag, WIDE)
    return np.where(abs(a.real) < 1, near, np.exp(a) - 1)


SPECIAL = {
    "log1p": log1p, "expm1": expm1,
    "sign": lambda a: np.where(a == 0, 0, join(a.real / abs(a), a.imag / abs(a), WIDE)),
    "log2": lambda a: join(np.log(a).real / np.log(WIDE(2)).real, np.log(a).imag / np.log(WIDE(2)).real, WIDE),
    "log10": lambda a: join(np.log(a).real / np.log(WIDE(10)).real, np.log(a).imag / np.log(WIDE(10)).real, WIDE),
    "power": lambda a, b: np.exp(b * np.log(a)),
}


def reference(name, operands):
    function = SPECIAL.get(name) or getattr(np, name, None) or getattr(np, "arc" + name[1:])
    return np.asarray(function(*(operand.astype(WIDE) for operand in operands)), WIDE)


def faults(name, got, operands, ulps, whole, subnormals):
    """Each part must be right to `ulps`; if `whole`, to that share of the result's length."""
    info, wanted = np.finfo(got.dtype), reference(name, operands)
    allowed = np.full(got.shape, ulps * info.eps, np.longdouble)
    judged = ~np.isnan(wanted) & (operands[-1] != 0 if name == "divide" else True)
    if name in ("power", "exp2"):  # The rounding of the exponent is magnified.
        exponent = operands[1] * np.log(operands[0].astype(WIDE)) if name == "power" else operands[0].imag
        allowed *= 1 + abs(exponent) + (abs(operands[1]) if name == "power" else 0)
        judged &= allowed < 0.01
    floor = ulps * info.smallest_subnormal if subnormals else 4 * info.tiny
    wrong = np.zeros(got.shape, bool)
    for part in np.real, np.imag:
        value, right = part(got).astype(np.longdouble), part(wanted)
        margin = allowed * (abs(wanted) if whole else abs(right)) + floor
        overflows = np.isinf(value) & (np.sign(value) * right + margin > info.max)
        fine = (value == right) | overflows | ((abs(value - right) <= margin) & np.isfinite(right))
        wrong |= judged & ~fine
    # As in C, a product or a power that is too long need only have one infinite part.
    wrong &= ~((name in ("multiply", "power")) & (abs(wanted) > info.max) & np.isinf(got))
    return [f"{name}({', '.join(repr(operand[k]) for operand in operands)}) is {got[k]!r}, not "
            f"{wanted[k]!r} ({wrong.sum()} wrong)" for k in np.flatnonzero(wrong)[:3]]
