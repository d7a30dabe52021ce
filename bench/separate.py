"""Time scipy.optimize.nnls on the problems of BenchmarkSeparate in package capacity.

Each decides whether 2N Gaussian patterns of N entries are linearly separable. Run it with
OMP_NUM_THREADS=1, since capacity.Separate uses one thread.
"""

import time

import numpy as np
import scipy
from scipy.optimize import nnls

PROBLEM_COUNT = 40


def time_problem(rng: np.random.Generator, input_count: int) -> float:
    """Return the seconds that nnls takes to find the point of the convex hull nearest to 0."""
    pattern_count = 2 * input_count
    patterns = rng.normal(size=(input_count, pattern_count)) / np.sqrt(input_count)
    matrix = np.vstack([patterns, np.ones(pattern_count)])
    target = np.append(np.zeros(input_count), 1)
    start = time.perf_counter()
    nnls(matrix, target, maxiter=100 * input_count)
    return time.perf_counter() - start


def main() -> None:
    rng = np.random.default_rng(1)
    for input_count in (100, 200, 400):
        mean = np.mean([time_problem(rng, input_count) for _ in range(PROBLEM_COUNT)])
        print(f"SciPy {scipy.__version__}, N = {input_count}: {1000 * mean:.3g} ms")


if __name__ == "__main__":
    main()
