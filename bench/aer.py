"""Times Aer on the OpenQASM 2 circuit on standard input.

The argument is how many seconds to repeat each fusion setting for. Prints the
minimum time, and the magnitude of the first amplitude.
"""

import sys
import time

from qiskit import qasm2, transpile
from qiskit_aer import AerSimulator

circuit = qasm2.loads(sys.stdin.read(), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
circuit.remove_final_measurements()
circuit = transpile(circuit, AerSimulator(method="statevector"), optimization_level=0)
circuit.save_amplitudes([0])

times = []
for fusion in (3, 5):
    simulator = AerSimulator(method="statevector", fusion_max_qubit=fusion)
    deadline = time.perf_counter() + float(sys.argv[1])
    while True:
        start = time.perf_counter()
        result = simulator.run(circuit, shots=1).result()
        times.append(time.perf_counter() - start)
        if time.perf_counter() >= deadline:
            break
print(min(times), abs(result.data()["amplitudes"][0]))
