package density

import (
	"context"
	"math"
	"slices"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/pauli"
)

// Plan is an order in which to apply the blocks of a network.
type Plan struct {
	// IndexBits is the base-2 logarithm of the state's peak element count. [Plan.Run] allocates 16
	// bytes per element.
	IndexBits int
	// Work is the total size of the state over all steps.
	Work float64
	// MeasuredQubits lists the qubits that end in a [Measurement] or [AllPaulis], by their bit in an index of the
	// result.
	MeasuredQubits []int

	steps []step
}

// step applies one block. It reads the block's qubits from any bits of the state's index, and writes
// them to the lowest bits.
type step struct {
	block         *block
	terminals     [2]*Terminal // including pending maps, for a qubit whose last block this is
	inputMask     uint64       // the bits of the old index that the block reads
	outBits       [2]int       // of each qubit, in the new index
	offsets       []int        // into the old state, of each column that is read
	columns       []int
	untouchedBits int // the number of index bits that the block does not read
}

// Plan schedules the network with one terminal per qubit. Among the ready blocks, it greedily takes
// the one that enlarges the state the least.
func (n *Network) Plan(terminals []Terminal) *Plan {
	s := scheduler{Network: n.padIsolatedQubits(), plan: new(Plan)}
	s.terminals, s.applied = make([]Terminal, len(s.pending)), make([]int, len(s.pending))
	copy(s.terminals, terminals)
	for q := range s.terminals {
		if s.terminals[q] == (Terminal{}) {
			s.terminals[q] = Observable(pauli.I)
		}
		s.terminals[q].rows = s.terminals[q].rows.compose(&s.pending[q])
		s.markReady(q)
	}
	for len(s.ready) > 0 {
		next := slices.MinFunc(s.ready, func(a, b int) int { return (s.computeGrowth(a)-s.computeGrowth(b))*len(s.blocks) + a - b })
		s.ready = slices.DeleteFunc(s.ready, func(b int) bool { return b == next })
		s.scheduleBlock(s.blocks[next])
	}
	s.plan.MeasuredQubits = s.qubitOfBit
	return s.plan
}

// padIsolatedQubits returns a copy of n in which each qubit without a block is paired with a new
// qubit.
func (n *Network) padIsolatedQubits() *Network {
	padded := &Network{slices.Clip(n.blocks), slices.Clone(n.pending), slices.Clone(n.blocksByQubit)}
	for q, blocks := range n.blocksByQubit {
		if len(blocks) == 0 {
			padded.pending, padded.blocksByQubit = append(padded.pending, PTM1{{1}}), append(padded.blocksByQubit, nil)
			padded.Apply2(Depolarize2(0), q, len(padded.pending)-1)
		}
	}
	return padded
}

type scheduler struct {
	*Network
	plan       *Plan
	terminals  []Terminal
	applied    []int // by qubit: the number of its blocks already scheduled
	ready      []int
	qubitOfBit []int // the qubit of each bit of the state's index
}

// markReady marks the next block of qubit q as ready, if it is also next for the block's other qubit.
func (s *scheduler) markReady(q int) {
	if s.applied[q] == len(s.blocksByQubit[q]) {
		return
	}
	b := s.blocksByQubit[q][s.applied[q]]
	for _, partner := range s.blocks[b].qubits {
		if s.blocksByQubit[partner][s.applied[partner]] != b {
			return
		}
	}
	if !slices.Contains(s.ready, b) {
		s.ready = append(s.ready, b)
	}
}

// countIndexBits returns the number of index bits that qubit q occupies after applied of its blocks.
func (s *scheduler) countIndexBits(q, applied int) int {
	switch applied {
	case 0:
		return 0
	case len(s.blocksByQubit[q]):
		return s.terminals[q].bits
	}
	return 2
}

func (s *scheduler) computeGrowth(b int) (bits int) {
	for _, q := range s.blocks[b].qubits {
		bits += s.countIndexBits(q, s.applied[q]+1) - s.countIndexBits(q, s.applied[q])
	}
	return bits
}

func (s *scheduler) scheduleBlock(b *block) {
	next := step{block: b, offsets: []int{0}, columns: []int{0}}
	var outputQubits []int
	for side, q := range b.qubits {
		if position := slices.Index(s.qubitOfBit, q); position >= 0 {
			next.addInput(side, position)
		}
		if s.applied[q]++; s.applied[q] == len(s.blocksByQubit[q]) {
			next.terminals[side] = &s.terminals[q]
		}
		next.outBits[side] = s.countIndexBits(q, s.applied[q])
		outputQubits = append(outputQubits, slices.Repeat([]int{q}, next.outBits[side])...)
	}
	s.qubitOfBit = slices.DeleteFunc(s.qubitOfBit, func(q int) bool { return q == b.qubits[0] || q == b.qubits[1] })
	next.untouchedBits = len(s.qubitOfBit)
	s.qubitOfBit = slices.Insert(s.qubitOfBit, 0, outputQubits...)
	s.plan.steps = append(s.plan.steps, next)
	s.plan.IndexBits = max(s.plan.IndexBits, len(s.qubitOfBit))
	s.plan.Work += math.Ldexp(1, len(s.qubitOfBit))
	s.markReady(b.qubits[0])
	s.markReady(b.qubits[1])
}

// addInput makes the step read the four Pauli components of qubit side (0 or 1) from the two bits at
// position of the old index.
func (s *step) addInput(side, position int) {
	s.inputMask |= 3 << position
	columnCount := len(s.offsets)
	for component := 1; component < 4; component++ {
		for i := range columnCount {
			s.offsets = append(s.offsets, s.offsets[i]+component<<position)
			s.columns = append(s.columns, s.columns[i]+component<<(2*side))
		}
	}
}

// groupsPerChunk makes one parallel task about 15 µs long.
const groupsPerChunk = 1 << 10

// Run returns the probabilities of the measurement outcomes, weighted by the observable. It calls
// progress with each step's fraction of the total work.
func (p *Plan) Run(ctx context.Context, progress func(fraction float64)) ([]float64, error) {
	state, next := make([]float64, 1<<p.IndexBits), make([]float64, 1<<p.IndexBits)
	state[0] = 1
	var matrix [256]float64
	for i := range p.steps {
		s := &p.steps[i]
		rows, groups := s.fillMatrix(&matrix), 1<<s.untouchedBits
		err := parallel.For(ctx, (groups+groupsPerChunk-1)/groupsPerChunk, func(chunk int) error {
			first := chunk * groupsPerChunk
			out := next[first*rows : min(first+groupsPerChunk, groups)*rows]
			multiplyGroups(out, state, &matrix, rows, s.offsets, s.inputMask, depositBits(first, s.inputMask))
			return nil
		})
		if err != nil {
			return nil, err
		}
		state, next = next, state
		progress(float64(groups*rows) / p.Work)
	}
	return state[:1<<len(p.MeasuredQubits)], nil
}

// fillMatrix writes the columns that the step reads into matrix, with a stride of 16, and returns
// their row count.
func (s *step) fillMatrix(matrix *[256]float64) (rows int) {
	m := s.block.PTM2
	if s.terminals != [2]*Terminal{} {
		maps := [2]PTM1{Diagonal(1, 1, 1, 1), Diagonal(1, 1, 1, 1)}
		for side, terminal := range s.terminals {
			if terminal != nil {
				maps[side] = terminal.rows
			}
		}
		m = tensorProduct(&maps[0], &maps[1]).compose(&m)
	}
	rows = 1 << (s.outBits[0] + s.outBits[1])
	for row := range rows {
		source := &m[row&(1<<s.outBits[0]-1)+row>>s.outBits[0]*4]
		for k, column := range s.columns {
			matrix[16*k+row] = source[column]
		}
	}
	return rows
}

// depositBits scatters the bits of number over the positions outside the mask skipped, as PDEP does.
func depositBits(number int, skipped uint64) (index uint64) {
	for bit := uint64(1); number != 0; bit <<= 1 {
		if skipped&bit == 0 {
			index |= bit * uint64(number&1)
			number >>= 1
		}
	}
	return index
}
