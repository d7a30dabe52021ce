OPENQASM 2.0;
include "qelib1.inc";
gate circuit_103 q0,q1,q2 { rz(-pi/4) q0; cx q1,q0; rz(-pi/4) q0; cx q2,q0; rz(-3*pi/4) q0; cx q1,q0; rz(pi/4) q0; cx q2,q0; }
gate ucrz(param0,param1,param2,param3) q0,q1,q2 { circuit_103 q0,q1,q2; }
gate circuit_107 q0,q1 { rz(pi/4) q0; cx q1,q0; rz(-pi/4) q0; cx q1,q0; }
gate ucrz_140213438664624(param0,param1) q0,q1 { circuit_107 q0,q1; }
gate circuit_111 q0 { rz(-pi/4) q0; }
gate ucrz_140213438670816(param0) q0 { circuit_111 q0; }
gate diagonal(param0,param1,param2,param3,param4,param5,param6,param7) q0,q1,q2 { ucrz(-pi,pi,0,-pi) q0,q1,q2; ucrz_140213438664624(0,pi/2) q1,q2; ucrz_140213438670816(-pi/4) q2; }
gate circuit_116 q0,q1,q2 { cx q1,q0; rz(pi/2) q0; cx q2,q0; cx q1,q0; rz(pi/2) q0; cx q2,q0; }
gate ucrz_140213486612704(param0,param1,param2,param3) q0,q1,q2 { circuit_116 q0,q1,q2; }
gate circuit_120 q0,q1 { cx q1,q0; rz(pi/2) q0; cx q1,q0; }
gate ucrz_140213830695392(param0,param1) q0,q1 { circuit_120 q0,q1; }
gate circuit_124 q0 {  }
gate ucrz_140213440238400(param0) q0 { circuit_124 q0; }
gate diagonal_140213441780080(param0,param1,param2,param3,param4,param5,param6,param7) q0,q1,q2 { ucrz_140213486612704(pi,0,0,-pi) q0,q1,q2; ucrz_140213830695392(pi/2,-pi/2) q1,q2; ucrz_140213440238400(0) q2; }
gate mcx q0,q1,q2,q3 { h q3; p(pi/8) q0; p(pi/8) q1; p(pi/8) q2; p(pi/8) q3; cx q0,q1; p(-pi/8) q1; cx q0,q1; cx q1,q2; p(-pi/8) q2; cx q0,q2; p(pi/8) q2; cx q1,q2; p(-pi/8) q2; cx q0,q2; cx q2,q3; p(-pi/8) q3; cx q1,q3; p(pi/8) q3; cx q2,q3; p(-pi/8) q3; cx q0,q3; p(pi/8) q3; cx q2,q3; p(-pi/8) q3; cx q1,q3; p(pi/8) q3; cx q2,q3; p(-pi/8) q3; cx q0,q3; h q3; }
qreg q[4];
creg c[1];
h q[0];
h q[1];
h q[2];
diagonal(-1.0,1.0,1.0,-1.0,1.0,1.0,-1.0,1.0) q[0],q[1],q[2];
barrier q[0],q[1],q[2];
diagonal_140213441780080(-1.0,1.0,1.0,1.0,1.0,1.0,1.0,-1.0) q[0],q[1],q[2];
h q[2];
h q[1];
h q[0];
x q[0];
x q[1];
x q[2];
mcx q[0],q[1],q[2],q[3];
measure q[3] -> c[0];
