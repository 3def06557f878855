"""Times whole programs in clune and its peers, checks their results, and prints a Markdown table.

Each contestant prints a line for each program: its name, the seconds of its first call, the median
seconds of calls 4 to 8, its launches a call, its builds, and the mean magnitude of its result.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
Result = namedtuple("Result", "first seconds launches builds checksum")
CHECKSUM_TOLERANCE = 2e-3
# Over JAX's time: the geometric mean, and the worst.
TARGETS = {
    "gpu": {"clune": (0.75, 2), "compiled": (0.6, 1.25)},
    "cpu": {"clune": (0.8, None), "compiled": (0.65, None)},
}
MOST_BUILDS = 36


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clune", default="build/clune")
    parser.add_argument("--without", default="", help="peers to leave out, such as CuPy")
    parser.add_argument("--rounds", type=int, help="default: 3 on a CPU, 1 on a GPU")
    parser.add_argument("--first", action="store_true", help="also time first calls, with empty caches")
    parser.add_argument("names", nargs="*", help="programs; default: all")
    return parser.parse_args()


def run(command, environment):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, env=environment)
    lines = (line.split() for line in done.stdout.splitlines())
    return {name: Result(*map(float, figures)) for name, *figures in lines}


def find_contestants(arguments, kind):
    script = [arguments.clune, str(HERE / "programs.lua")]
    contestants = {"clune": [*script, "plain"], "compiled": [*script, "compiled"]}
    for peer in ["CuPy" if kind == "gpu" else "NumPy", "JAX"]:
        if peer not in arguments.without.split(","):
            contestants[peer] = [sys.executable, str(HERE / "programs.py"), peer.lower()]
    return {name: [*command, kind, *arguments.names] for name, command in contestants.items()}


def time_rounds(contestants, rounds):
    # These would hold a peer's BLAS to an older processor's kernels.
    environment = {k: v for k, v in os.environ.items() if k not in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]}
    samples = {name: {} for name in contestants}
    for _ in range(rounds):
        for name, command in contestants.items():
            for program, result in run(command, environment).items():
                samples[name].setdefault(program, []).append(result)
    return {
        name: {program: sorted(found, key=lambda r: r.seconds)[len(found) // 2] for program, found in own.items()}
        for name, own in samples.items()
        if own
    }


def find_faults(results):
    programs = dict.fromkeys(program for own in results.values() for program in own)
    for program in programs:
        for name in ["clune", "compiled"]:
            own = results.get(name, {}).get(program)
            if not own:
                yield f"{program} failed as {name}"
                continue
            for peer, theirs in results.items():
                wanted = theirs.get(program, own).checksum
                if not math.isclose(own.checksum, wanted, rel_tol=CHECKSUM_TOLERANCE):
                    yield f"{program} gives {own.checksum} as {name}, but {wanted} as {peer}"


def ratios(results, name, peer):
    theirs = results.get(peer, {})
    return {p: own.seconds / theirs[p].seconds for p, own in results.get(name, {}).items() if p in theirs}


def print_table(results):
    over_jax = {name: ratios(results, name, "JAX") for name in ["clune", "compiled"]}
    heads = ["Program", "Launches", *(f"{name}, ms" for name in results), "clune / JAX", "compiled / JAX"]
    print("| " + " | ".join(heads) + " |\n|" + " --- |" * len(heads))
    for program, own in results.get("clune", {}).items():
        cells = [program, f"{own.launches:,.0f}"]
        cells += [f"{r[program].seconds * 1e3:.3g}" if program in r else "" for r in results.values()]
        cells += [f"{found[program]:.2f}" if program in found else "" for found in over_jax.values()]
        print("| " + " | ".join(cells) + " |")


def judged(figure, target):
    if not target:
        return f"{figure:.2f}"
    return f"{figure:.2f} (target {target}{'' if figure <= target else ', **missed**'})"


def print_verdicts(results, kind):
    for name, (mean, worst) in TARGETS[kind].items():
        found = ratios(results, name, "JAX").values()
        if found:
            print(f"{name} over JAX: geometric mean {judged(statistics.geometric_mean(found), mean)}, "
                  f"worst {judged(max(found), worst)}")
    if "NumPy" in results:
        slower = [program for program, ratio in ratios(results, "clune", "NumPy").items() if ratio > 1]
        print(f"Slower than NumPy: {', '.join(slower) + ' (**missed**)' if slower else 'none'}")


def print_first_calls(command):
    with tempfile.TemporaryDirectory() as folder:
        caches = {"CLUNE_CACHE_DIR": f"{folder}/clune", "POCL_CACHE_DIR": f"{folder}/pocl", "CUDA_CACHE_DISABLE": "1"}
        found = run(command, {**os.environ, **caches}).values()
    builds = sum(result.builds for result in found)
    print(f"With empty caches: {builds:.0f} builds (target {MOST_BUILDS}{'' if builds <= MOST_BUILDS else ', **missed**'}), "
          f"and {sum(result.first for result in found):.1f} s of first calls")


def main():
    arguments = parse_arguments()
    code = "local device = cl.device() print(device.type, device.name)"
    kind, device = subprocess.check_output([arguments.clune, "-e", code], text=True).split("\t")
    kind = "gpu" if kind == "gpu" else "cpu"
    contestants = find_contestants(arguments, kind)
    results = time_rounds(contestants, arguments.rounds or (1 if kind == "gpu" else 3))
    print(device)
    print_table(results)
    print()
    print_verdicts(results, kind)
    if arguments.first:
        print_first_calls(contestants["clune"])
    faults = list(find_faults(results)) if results else ["nothing ran"]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
