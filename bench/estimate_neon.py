#!/usr/bin/env python3
"""Estimates the NEON kernels' fraction of the multiply-add peak, with no arm64 hardware.

qemu-aarch64 records the instructions that one iteration of a benchmark's loop executes, and
llvm-mca schedules that trace. The peak is llvm-mca's rate for independent FMLA instructions.
A sweep has two figures: its first step, and the whole iteration with its loads and stores.
The estimate assumes L1 hits and correct branch predictions. It needs a recent LLVM on PATH
(tested with version 22). Run it from the repository's root.
"""

import itertools
import os
import re
import subprocess
import tempfile

PROCESSORS = ["neoverse-n1", "neoverse-v1", "neoverse-v2"]
SWEEPS = ["rotations", "shears", "diagonals", "lane-rotations", "matrix", "two-matrices", "one-qubit-matrices", "lane-matrix"]
# Package, benchmark, function, and whether to take the function's outermost loop.
CASES = [("sim/internal/kernel", f"Sweep/neon-32/32KiB/^{name}$", "sweepNEONx32", True) for name in SWEEPS] + [
    ("synth/internal/fit", "Solve/32/neon", "productsNEON", False),
    ("synth/internal/fit", "Solve/32/neon", "rotateNEON", False),
    ("sim/internal/density", "Mix", "mixNEON", False),
]


def run_command(*arguments, **options):
    return subprocess.run(arguments, check=True, capture_output=True, text=True, **options).stdout


def disassemble_function(binary, package, function):
    """Returns a map from address to instruction."""
    symbol = f"{run_command('go', 'list', './' + package).strip()}.{function}.abi0"
    listing = run_command("llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={symbol}", binary)
    return {int(address, 16): text for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.M)}


def trace_loop(binary, benchmark, code, outermost):
    """Returns the instructions of one iteration of the outermost loop, or of the first one."""
    run_command(
        "qemu-aarch64", "-singlestep", "-d", "exec,nochain", "-dfilter", f"{min(code):#x}..{max(code):#x}", "-D", binary + ".log",
        binary, "-test.run=^$", f"-test.bench={benchmark}", "-test.benchtime=1x",
    )  # fmt: skip
    with open(binary + ".log") as log:
        # qemu logs an instruction again if a signal interrupts it.
        trace = [int(address, 16) for address, _ in itertools.groupby(re.findall(r"\[\w+/(\w+)/", log.read(1 << 22)))]
    targets = ((address, re.match(r"b\.\w+\s+0x(\w+)", text)) for address, text in code.items())
    heads = [int(match[1], 16) for address, match in targets if match and int(match[1], 16) < address]
    executed = set(trace)
    start = trace.index([head for head in heads if head in executed][-1 if outermost else 0])
    return [re.sub(r"0x\w+ <.*>", ".", code[address]) for address in trace[start : trace.index(trace[start], start + 1)]]


def estimate_rate(instructions, processor):
    """Returns the multiplications and multiply-adds per cycle."""
    iterations = 100
    report = run_command(
        "llvm-mca", "-mtriple=aarch64", f"-mcpu={processor}", f"-iterations={iterations}", input="\n".join(instructions)
    )
    product_count = sum(text.startswith(("fmul", "fmla", "fmls")) for text in instructions)
    return iterations * product_count / int(re.search(r"Total Cycles: +(\d+)", report)[1])


def main():
    peaks = {p: estimate_rate([f"fmla v{i}.4s, v30.4s, v31.4s" for i in range(24)], p) for p in PROCESSORS}
    print("| Loop | Instructions |", " | ".join(PROCESSORS), "|")
    with tempfile.TemporaryDirectory() as directory:
        for package, benchmark, function, outermost in CASES:
            binary = os.path.join(directory, os.path.basename(package))
            if not os.path.exists(binary):
                run_command(
                    "go",
                    "test",
                    "-c",
                    "-tags=nogpu",
                    "-o",
                    binary,
                    "./" + package,
                    env=os.environ | {"GOARCH": "arm64", "CGO_ENABLED": "0"},
                )
            loop = trace_loop(binary, benchmark, disassemble_function(binary, package, function), outermost)
            # A sweep's first step lies between its first two indirect branches.
            branches = [i for i, text in enumerate(loop) if text.startswith("br")]
            parts = [loop[branches[0] + 1 : branches[1] + 1], loop] if branches else [loop]
            fractions = (" / ".join(f"{estimate_rate(part, p) / peaks[p]:.0%}" for part in parts) for p in PROCESSORS)
            name = benchmark.split("/")[-1].strip("^$").replace("\\", "") if outermost else function
            print(f"| {name} | {len(loop)} |", " | ".join(fractions), "|", flush=True)


if __name__ == "__main__":
    main()
