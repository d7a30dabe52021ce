// The host defines REAL and REAL2 as the precision's types, INDEX and INDEX4 as
// types that hold an amplitude's index, TILE_BITS, REGISTER_BITS, and IS_GPU.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Unrolling makes a CPU's driver take minutes to compile the kernels.
#if IS_GPU
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("nounroll")
#endif
#define INLINE static inline __attribute__((always_inline))

INLINE REAL2 multiply(REAL2 a, REAL2 b) { return (REAL2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

INLINE REAL2 multiply_add(REAL2 a, REAL2 b, REAL2 sum) {
  return (REAL2)(fma(-a.y, b.y, fma(a.x, b.x, sum.x)), fma(a.y, b.x, fma(a.x, b.y, sum.y)));
}

// get_lowest_run returns the lowest run of consecutive ones in mask.
INLINE INDEX get_lowest_run(INDEX mask) { return mask & ~(mask + (mask & -mask)); }

// deposit_bits spreads the low bits of x over the bits of mask.
INLINE INDEX deposit_bits(INDEX x, INDEX mask) {
  INDEX result = 0;
  for (INDEX run; mask; mask ^= run) {
    run = get_lowest_run(mask);
    result |= x * (run & -run) & run;
    x >>= popcount(run);
  }
  return result;
}

// extract_bits packs the bits of x that mask selects into the low bits.
INLINE INDEX extract_bits(INDEX x, INDEX mask) {
  INDEX result = 0;
  for (INDEX run, length = 0; mask; mask ^= run, length += popcount(run)) {
    run = get_lowest_run(mask);
    result |= (x & run) >> popcount((run & -run) - 1) << length;
  }
  return result;
}
