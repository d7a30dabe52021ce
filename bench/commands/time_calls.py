"""Evaluates each line of stdin as an expression, and prints its time in nanoseconds.

In an expression, a name stands for the array NAME.npy or the text of NAME.qasm, which is loaded before timing.
"""

import sys
import time
from pathlib import Path

import numpy as np

import qneuron

qneuron.hsgs("+-")  # starts the engine
for line in sys.stdin:
    code = compile(line, "<workload>", "eval")
    scope = {**vars(qneuron), "np": np, "demo": {"device": "conf_demo.json", "calibration": "props_demo.json"}}
    for name in code.co_names:
        if (path := Path(name + ".npy")).exists():
            scope[name] = np.load(path)
        elif (path := Path(name + ".qasm")).exists():
            scope[name] = path.read_text()
    start = time.perf_counter_ns()
    eval(code, scope)
    print(time.perf_counter_ns() - start, flush=True)
