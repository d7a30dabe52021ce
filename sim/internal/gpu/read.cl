// These kernels only read the state. Amplitudes past last_stored are zero.

// add_compensated is one step of Kahan summation, with the running error in sum->y.
INLINE void add_compensated(REAL2 *sum, REAL term) {
  REAL corrected = term - sum->y, total = sum->x + corrected;
  *sum = (REAL2)(total, total - sum->x - corrected);
}

// sum_overlaps adds up ±conj(a[i^flip])·a[i], negated where i has an odd number of the
// bits in parity. Each work-item has one value of the bits in split, and visits those in walk.
__kernel void sum_overlaps(__global const REAL2 *restrict state, __global REAL *restrict sums, ulong first, ulong split,
                           ulong walk, ulong flip, ulong parity, ulong imaginary) {
  INDEX base = first | deposit_bits(get_global_id(0), split), offset = 0;
  REAL2 sum = (REAL2)(0, 0);
  do {
    INDEX i = base | offset;
    REAL2 a = state[i], b = flip ? state[i ^ flip] : a;
    REAL term = imaginary ? b.x * a.y - b.y * a.x : b.x * a.x + b.y * a.y;
    add_compensated(&sum, popcount(i & (INDEX)parity) & 1 ? -term : term);
    offset = (offset - walk) & walk;
  } while (offset);
  sums[get_global_id(0)] = sum.x;
}

// search_buckets scans bucket_size consecutive basis states from each of starts, and replaces
// the start by the offset at which their weights pass the target. carries[k] takes the index
// of a basis state to that of the next, if the next one's number ends in k zeros.
__kernel void search_buckets(__global const REAL2 *restrict state, __global ulong *restrict starts,
                             __global const REAL *restrict targets, __global const ulong *restrict carries,
                             ulong bucket_size, ulong last_stored) {
  ulong index = starts[get_global_id(0)];
  REAL target = targets[get_global_id(0)];
  REAL2 sum = (REAL2)(0, 0);
  uint last_possible = 0;
  for (uint offset = 0; offset < bucket_size && sum.x <= target; index ^= carries[popcount(offset & ~(offset + 1))], offset++) {
    REAL2 a = index <= last_stored ? state[index] : (REAL2)(0, 0);
    REAL weight = a.x * a.x + a.y * a.y;
    if (weight > 0) {
      add_compensated(&sum, weight);
      last_possible = offset;
    }
  }
  starts[get_global_id(0)] = last_possible;
}

// gather_amplitudes copies the amplitudes of consecutive basis states. Qubit q contributes
// strides[q] to an index, and flips is the index of basis state 0.
__kernel void gather_amplitudes(__global const REAL2 *restrict state, __global REAL2 *restrict result,
                                __global const ulong *restrict strides, ulong first, ulong flips, ulong last_stored) {
  ulong index = flips;
  for (ulong rest = first + get_global_id(0); rest; rest &= rest - 1) index ^= strides[popcount((rest & -rest) - 1)];
  result[get_global_id(0)] = index <= last_stored ? state[index] : (REAL2)(0, 0);
}
