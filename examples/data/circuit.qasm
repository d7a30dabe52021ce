// Grover's search for 101 among three bits, in two rounds.
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
bit[3] found;
h q;
for int round in [1:2] {
  negctrl @ ctrl @ z q[1], q[0], q[2];
  h q;
  x q;
  ctrl(2) @ z q[0], q[1], q[2];
  x q;
  h q;
}
found = measure q;
