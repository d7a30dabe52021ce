// run_pass applies one pass to the state. A work-group holds a tile of 2^TILE_BITS
// amplitudes in registers and interprets the pass's sweeps; pass.go has their encoding.
// Register arrays are indexed by constants only, so each loop over them is unrolled
// and each operation is instantiated for every register bit.

#define WORK_ITEMS (1 << (TILE_BITS - REGISTER_BITS))
#define AMPLITUDES (1 << REGISTER_BITS)
#define FOR_AMPLITUDES(i) UNROLL for (int i = 0; i < AMPLITUDES; i++)
#define FOR_REGISTER_BITS(bit) UNROLL for (int bit = 0; bit < REGISTER_BITS; bit++)

enum { ROTATE = 0, FLIP = 4, MATRIX2 = 8, MATRIX4 = 12, PHASE = 18, GLOBAL_PHASE = 22, CONTROLLED_PHASE, SIGNS };
enum { HEADER_WORDS = 12, INSTRUCTION_WORDS = 4, ALL_SET = 255 };

// The controls of an instruction that are register bits.
typedef struct { uint mask, value; } Controls;

INLINE bool is_selected(int i, Controls controls) { return (i & controls.mask) == controls.value; }

// combine_strides returns the XOR of the strides of the bits set in i.
#define combine_strides(i, strides) ((i & 1 ? strides[0] : 0) ^ (i & 2 ? strides[1] : 0) ^ (i & 4 ? strides[2] : 0) ^ (i & 8 ? strides[3] : 0))

// apply_rotation applies [1 -t; t 1]. The host accumulates the cosine.
INLINE void apply_rotation(REAL2 *a, int bit, REAL t) {
  FOR_AMPLITUDES(i) if (!(i & bit) && bit < AMPLITUDES) {
    REAL2 low = a[i];
    a[i] -= t * a[i | bit];
    a[i | bit] += t * low;
  }
}

INLINE void apply_flip(REAL2 *a, int bit, Controls controls) {
  FOR_AMPLITUDES(i) if (!(i & bit) && bit < AMPLITUDES && is_selected(i, controls)) {
    REAL2 low = a[i];
    a[i] = a[i | bit];
    a[i | bit] = low;
  }
}

INLINE void apply_matrix2(REAL2 *a, int bit, Controls controls, __global const REAL2 *m) {
  REAL2 m0 = m[0], m1 = m[1], m2 = m[2], m3 = m[3];
  FOR_AMPLITUDES(i) if (!(i & bit) && bit < AMPLITUDES && is_selected(i, controls)) {
    REAL2 low = a[i], high = a[i | bit];
    a[i] = multiply_add(m1, high, multiply(m0, low));
    a[i | bit] = multiply_add(m3, high, multiply(m2, low));
  }
}

INLINE void apply_matrix4(REAL2 *a, int low, int high, Controls controls, __global const REAL2 *m) {
  if (high >= AMPLITUDES) return;
  REAL2 result[AMPLITUDES];
  UNROLL for (int row = 0; row < 4; row++) {
    UNROLL for (int column = 0; column < 4; column++) {
      REAL2 entry = m[4 * row + column];
      FOR_AMPLITUDES(i) if (!(i & (low | high))) {
        int to = i | (row & 1) * low | (row >> 1) * high, from = i | (column & 1) * low | (column >> 1) * high;
        result[to] = column == 0 ? multiply(entry, a[from]) : multiply_add(entry, a[from], result[to]);
      }
    }
  }
  if (controls.mask) {
    FOR_AMPLITUDES(i) if (!is_selected(i, controls)) result[i] = a[i];
  }
  FOR_AMPLITUDES(i) a[i] = result[i];
}

// look_up_phase multiplies one entry from each of table_count tables. A table is indexed
// by a bit field of index or, if its shift is ALL_SET, by whether index has all of its mask.
INLINE REAL2 look_up_phase(INDEX index, __global const INDEX *tables, uint table_count, __global const REAL2 *constants) {
  REAL2 phase = (REAL2)(1, 0);
  for (uint k = 0; k < table_count; k++) {
    INDEX mask = tables[2 * k];
    uint word = tables[2 * k + 1], shift = word & 255;
    uint entry = shift == ALL_SET ? (index & mask) == mask : (index & mask) >> shift;
    phase = multiply(phase, constants[(word >> 8) + entry]);
  }
  return phase;
}

// apply_phases multiplies the amplitudes that have bit set by phase, and by their entries of table.
INLINE void apply_phases(REAL2 *a, int bit, bool has_phase, REAL2 phase, bool has_table, __global const REAL2 *table) {
  if (has_phase) {
    FOR_AMPLITUDES(i) if ((i & bit) == bit) a[i] = multiply(a[i], phase);
  }
  if (has_table) {
    FOR_AMPLITUDES(i) if ((i & bit) == bit) a[i] = multiply(a[i], table[i]);
  }
}

// apply_signs negates by a bit table that the bits of mask index. The operands are the
// table's first word and the register bits' strides in it.
INLINE void apply_signs(REAL2 *a, INDEX index, INDEX mask, __global const INDEX *operands, __global const uint *signs) {
  INDEX first = extract_bits(index, mask), strides[4] = {operands[1], operands[2], operands[3], operands[4]};
  signs += operands[0];
  FOR_AMPLITUDES(i) {
    INDEX entry = first ^ combine_strides(i, strides);
    a[i] = signs[entry >> 5] >> (entry & 31) & 1 ? -a[i] : a[i];
  }
}

// EXCHANGE moves one part of each amplitude to the work-item that owns it in the next sweep.
// The real and imaginary parts go separately, which halves the local memory.
#define EXCHANGE(part)                                                               \
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                               \
  FOR_AMPLITUDES(i) exchange[slot ^ combine_strides(i, slot_strides)] = a[i].part;   \
  barrier(CLK_LOCAL_MEM_FENCE);                                                      \
  FOR_AMPLITUDES(i) a[i].part = exchange[next_slot ^ combine_strides(i, next_strides)];

#define CASES(opcode, statement)                      \
  case opcode + 0: { const int bit = 1; statement; } break; \
  case opcode + 1: { const int bit = 2; statement; } break; \
  case opcode + 2: { const int bit = 4; statement; } break; \
  case opcode + 3: { const int bit = 8; statement; } break;

__kernel __attribute__((reqd_work_group_size(WORK_ITEMS, 1, 1)))
void run_pass(__global REAL2 *state, __global const INDEX *restrict code, __global const REAL2 *restrict constants,
              __global const uint *restrict signs, ulong sweep_count, ulong operand_offset, ulong outer_mask,
              ulong last_stored, ulong first_tile) {
  __local REAL exchange[1 << TILE_BITS];
  REAL2 a[AMPLITUDES];
  __global const INDEX *operands = code + operand_offset, *header = code;
  INDEX tile = deposit_bits(first_tile + get_group_id(0), outer_mask);
  INDEX index = tile | operands[header[1] + get_local_id(0)];
  {
    INDEX strides[4] = {header[2], header[3], header[4], header[5]};
    FOR_AMPLITUDES(i) {
      INDEX source = index ^ combine_strides(i, strides);
      a[i] = source <= (INDEX)last_stored ? state[source] : (REAL2)(0, 0);
    }
  }
  for (uint remaining = sweep_count;;) {
    __global const INDEX *instruction = header + HEADER_WORDS;
    for (uint count = header[0]; count; count--, instruction += INSTRUCTION_WORDS) {
      INDEX4 words = *(__global const INDEX4 *)instruction;
      uint opcode = words.x & 255;
      Controls controls = {words.x >> 8 & 255, words.x >> 16 & 255};
      __global const REAL2 *data = constants + words.w;
      if (opcode < FLIP) {
        REAL tangent = data[0].x;
        switch (opcode) { CASES(ROTATE, apply_rotation(a, bit, tangent)) }
      } else if (opcode >= PHASE && opcode <= GLOBAL_PHASE) {
        REAL2 phase = look_up_phase(index, operands + words.y, words.z, constants);
        switch (opcode) {
          CASES(PHASE, apply_phases(a, bit, words.z, phase, controls.mask, data))
          case GLOBAL_PHASE: apply_phases(a, 0, true, phase, false, data);
        }
      } else if (opcode == SIGNS) {
        apply_signs(a, index, words.y, operands + words.z, signs);
      } else if ((index & words.y) == words.z) {
        switch (opcode) {
          CASES(FLIP, apply_flip(a, bit, controls))
          CASES(MATRIX2, apply_matrix2(a, bit, controls, data))
          case MATRIX4 + 0: apply_matrix4(a, 1, 2, controls, data); break;
          case MATRIX4 + 1: apply_matrix4(a, 1, 4, controls, data); break;
          case MATRIX4 + 2: apply_matrix4(a, 2, 4, controls, data); break;
          case MATRIX4 + 3: apply_matrix4(a, 1, 8, controls, data); break;
          case MATRIX4 + 4: apply_matrix4(a, 2, 8, controls, data); break;
          case MATRIX4 + 5: apply_matrix4(a, 4, 8, controls, data); break;
          case CONTROLLED_PHASE: {
            REAL2 factor = data[0];
            FOR_AMPLITUDES(i) if (is_selected(i, controls)) a[i] = multiply(a[i], factor);
          }
        }
      }
    }
    if (--remaining == 0) break;

    uint slot = operands[header[1] + WORK_ITEMS + get_local_id(0)];
    uint slot_strides[4] = {header[6], header[7], header[8], header[9]};
    header = instruction;
    uint next_slot = operands[header[1] + WORK_ITEMS + get_local_id(0)];
    uint next_strides[4] = {header[6], header[7], header[8], header[9]};
    index = tile | operands[header[1] + get_local_id(0)];
    EXCHANGE(x)
    EXCHANGE(y)
  }
  INDEX strides[4] = {header[2], header[3], header[4], header[5]};
  REAL gain = constants[0].x;
  FOR_AMPLITUDES(i) state[index ^ combine_strides(i, strides)] = gain * a[i];
}
