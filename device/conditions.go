package device

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// maxBranchCopies limits the copies of a branch that [Device.LowerConditions] makes.
// IBM's control system broadcasts about 2,400 condition bits in a job.
const maxBranchCopies = 1 << 10

// isLoadable reports whether Qiskit's importer, which IBM's service uses, accepts
// cond as it is written: as a bit, its negation, or register == integer.
func isLoadable(c *circuit.Circuit, cond *circuit.Condition) bool {
	if cond.Expr != nil {
		return false
	}
	if register := circuit.RegisterOf(c.ClbitRegisters(), cond.First); cond.First == register.First && cond.Width == register.Size {
		return cond.Relation == circuit.Equal && cond.Value.BitLen() <= cond.Width
	}
	return cond.Width == 1 && cond.Accepts(big.NewInt(0)) != cond.Accepts(big.NewInt(1))
}

// LowerConditions returns c with every condition in a form that IBM's service loads, and
// none nested. The circuit must pass [Device.CheckProgram], so no branch changes a classical bit.
func (d *Device) LowerConditions(c *circuit.Circuit) (*circuit.Circuit, error) {
	if d.findUnloadable(c) == "" {
		return c, nil
	}
	lowered := c.CopyEmpty()
	for i := 0; i < c.Len(); i++ {
		op := c.At(i)
		if op.Gate != circuit.If {
			lowered.Add(op)
			continue
		}
		var branches [2][]circuit.Op
		branches, i = splitBranches(c, i)
		ops, err := lowerIf(c, op.Cond, branches)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.name, err)
		}
		for _, op := range ops {
			lowered.Add(op)
		}
	}
	return lowered, nil
}

// lowerIf returns the loadable form of one outermost "if" that has the fewest conditions.
func lowerIf(c *circuit.Circuit, cond *circuit.Condition, branches [2][]circuit.Op) ([]circuit.Op, error) {
	all := []circuit.Op{{Gate: circuit.If, Cond: cond}}
	if all = append(all, branches[0]...); branches[1] != nil {
		all = append(append(all, circuit.Op{Gate: circuit.Else}), branches[1]...)
	}
	all = append(all, circuit.Op{Gate: circuit.End})
	isNested := slices.ContainsFunc(all[1:], func(op circuit.Op) bool { return op.Gate == circuit.If })
	if !isNested && isLoadable(c, cond) {
		return all, nil
	}
	best := flattenBranches(c, all)
	err := fmt.Errorf("a condition needs more than %d tests of one bit or of one register value, the only kinds that IBM's service loads", maxBranchCopies)
	if register := circuit.RegisterOf(c.ClbitRegisters(), cond.First); !isNested && cond.Expr == nil && cond.First+cond.Width <= register.First+register.Size {
		w := new(feedForward)
		if err = w.addEqualityTests(register, cond, branches); err == nil && w.countConditions() <= best.countConditions() {
			best = w
		}
	}
	if best == nil || best.failed {
		return nil, cmp.Or(err, fmt.Errorf("a branch exceeds the limit of %d operations when its condition is rewritten", maxFormulaOps))
	}
	return best.ops, nil
}

// flattenBranches lowers each run of gates in ops under the conjunction of its enclosing
// conditions. It returns nil if one of them has no loadable form.
func flattenBranches(c *circuit.Circuit, ops []circuit.Op) *feedForward {
	var w feedForward
	var open []*circuit.ClassicalExpr // nil for a named block
	start := 0
	for i, op := range ops {
		if op.Gate.Class() != circuit.Marker {
			continue
		}
		if i > start {
			path := circuit.Literal(1)
			for _, condition := range open {
				if condition != nil {
					path = path.Apply("&&", condition)
				}
			}
			run := lowerBranch(c, path, ops[start:i])
			if run == nil {
				return nil
			}
			w.add(run.ops...)
		}
		switch start = i + 1; op.Gate {
		case circuit.If:
			open = append(open, op.Cond.AsExpr())
		case circuit.Begin:
			open = append(open, nil)
		case circuit.Else:
			open[len(open)-1] = open[len(open)-1].Not()
		default:
			open = open[:len(open)-1]
		}
	}
	return &w
}

// findUnloadable describes the first condition of c that IBM's service does not load, or returns "".
func (d *Device) findUnloadable(c *circuit.Circuit) string {
	var open []circuit.Gate
	for i := 0; i < c.Len() && !d.unrestricted; i++ {
		switch g := c.GateAt(i); {
		case g == circuit.End:
			open = open[:len(open)-1]
		case g == circuit.If && slices.Contains(open, circuit.If):
			return "if inside an if"
		case g == circuit.If && !isLoadable(c, c.At(i).Cond):
			return "the condition " + c.At(i).Cond.AsExpr().Format(func(first, width int) string { return fmt.Sprintf("bits[%d:%d]", first, first+width-1) })
		case g == circuit.If || g == circuit.Begin:
			open = append(open, g)
		}
	}
	return ""
}

// splitBranches returns the two branches of the "if" at index start, and the index of its end.
func splitBranches(c *circuit.Circuit, start int) (branches [2][]circuit.Op, end int) {
	depth, branch := 0, 0
	for end = start + 1; end < c.Len() && (depth > 0 || c.GateAt(end) != circuit.End); end++ {
		switch c.GateAt(end) {
		case circuit.Else:
			if depth == 0 {
				branch = 1
				continue
			}
		case circuit.Begin, circuit.If:
			depth++
		case circuit.End:
			depth--
		}
		branches[branch] = append(branches[branch], c.At(end))
	}
	return branches, end
}

// addEqualityTests adds operations that run branches[0] if cond, a comparison of bits of
// register, holds, and otherwise branches[1].
func (w *feedForward) addEqualityTests(register circuit.Register, cond *circuit.Condition, branches [2][]circuit.Op) error {
	appendIf := func(value uint64, thenOps, elseOps []circuit.Op) {
		w.add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{First: register.First, Width: register.Size, Value: new(big.Int).SetUint64(value)}})
		if w.add(thenOps...); elseOps != nil {
			w.add(circuit.Op{Gate: circuit.Else})
			w.add(elseOps...)
		}
		w.add(circuit.Op{Gate: circuit.End})
	}
	values := listValuesByBranch(cond, register)
	for branch, selected := range values {
		switch len(selected) {
		case 0:
			w.add(branches[1-branch]...)
			return nil
		case 1:
			appendIf(selected[0], branches[branch], branches[1-branch])
			return nil
		}
	}
	for branch, selected := range values {
		if branches[branch] == nil {
			continue
		}
		if len(selected) > maxBranchCopies || register.Size > maxConditionBits {
			return fmt.Errorf("the condition %v %v on register %q selects more than %d values, and IBM's service loads only a test of one bit or of one value",
				cond.Relation, cond.Value, register.Name, maxBranchCopies)
		}
		for _, value := range selected {
			appendIf(value, branches[branch], nil)
		}
	}
	return nil
}

// listValuesByBranch returns the values of register for which cond holds, and those
// for which it does not. Each list stops just past maxBranchCopies.
func listValuesByBranch(cond *circuit.Condition, register circuit.Register) (values [2][]uint64) {
	shift, end := cond.First-register.First, uint64(1)<<cond.Width
	otherBits := min(register.Size-cond.Width, maxConditionBits)
	// The result of cond is constant below cond.Value and above it.
	pivot := end
	if cond.Value.BitLen() <= cond.Width {
		pivot = cond.Value.Uint64()
	}
	for _, interval := range [][2]uint64{{0, pivot}, {pivot, min(pivot+1, end)}, {pivot + 1, end}} {
		list := &values[1]
		if cond.Accepts(new(big.Int).SetUint64(interval[0])) {
			list = &values[0]
		}
		for field := interval[0]; field < interval[1] && len(*list) <= maxBranchCopies; field++ {
			for rest := uint64(0); rest < 1<<otherBits && len(*list) <= maxBranchCopies; rest++ {
				*list = append(*list, rest&(1<<shift-1)|field<<shift|rest>>shift<<(shift+cond.Width))
			}
		}
	}
	return values
}
