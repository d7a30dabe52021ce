package circuit

import (
	"fmt"
	"math"
	"slices"
)

// MaxLoopIterations is the most iterations of a while loop that [Circuit.UnrollLoops] provides.
const MaxLoopIterations = 1000

// maxUnrolledLength bounds the operations of an unrolled circuit, and so lowers the
// iteration limit of long or nested loops.
const maxUnrolledLength = 1 << 21

// Has reports whether c has an operation with the gate g.
func (c *Circuit) Has(g Gate) bool {
	return slices.ContainsFunc(c.records, func(r record) bool { return r.gate == g })
}

// UnrollLoops returns c with each while loop replaced by iterationLimit consecutive
// branches, for a consumer that has no loops. The result has one more classical bit, in a
// scratch register, which is set if a loop's condition still holds after the last of them.
func (c *Circuit) UnrollLoops() (unrolled *Circuit, iterationLimit int, err error) {
	// lengths[d] is the number of operations inside d loops.
	lengths, open, ends := []float64{0}, []int(nil), map[int]int{}
	depth := 0
	for i, r := range c.records {
		switch r.gate {
		case While:
			if depth++; depth == len(lengths) {
				lengths = append(lengths, 0)
			}
			lengths[depth] += 3
			fallthrough
		case Begin, If:
			open = append(open, i)
		case End:
			if start := open[len(open)-1]; c.records[start].gate == While {
				ends[start], depth = i, depth-1
			}
			open = open[:len(open)-1]
		}
		lengths[depth]++
	}
	if depth > 0 {
		return nil, 0, fmt.Errorf("%d while loops have no end", depth)
	}
	for iterationLimit = MaxLoopIterations; ; iterationLimit = iterationLimit * 9 / 10 {
		length := 0.0
		for d, n := range lengths[1:] {
			length += n * math.Pow(float64(iterationLimit), float64(d+1))
		}
		if length <= maxUnrolledLength || iterationLimit == 1 {
			break
		}
	}
	unrolled = c.CopyEmpty()
	overflow, err := unrolled.AddScratchBits("loop_overflow", 1)
	if err != nil {
		return nil, 0, err
	}
	var appendRange func(start, end int)
	appendRange = func(start, end int) {
		for i := start; i < end; i++ {
			op := c.At(i)
			if op.Gate != While {
				unrolled.Add(op)
				continue
			}
			op.Gate = If
			for range iterationLimit {
				unrolled.Add(op)
				appendRange(i+1, ends[i]+1)
			}
			unrolled.Add(op).Store(overflow.First, 1, Literal(1)).End()
			i = ends[i]
		}
	}
	appendRange(0, c.Len())
	return unrolled, iterationLimit, nil
}
