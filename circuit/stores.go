package circuit

import "slices"

// maxSubstitutedSize bounds the expressions that copy propagation substitutes, and
// maxCoalescingDistance the instructions that coalescing searches.
const (
	maxSubstitutedSize    = 1 << 11
	maxCoalescingDistance = 1 << 10
)

// SimplifyStores returns an equivalent circuit with as few [Store] operations as copy
// propagation, constant folding and dead store elimination leave, and without unused scratch
// registers. A value that is measured and then only copied is measured into its destination.
// Devices have no Store, so this is what lets a program with variables run on one.
func (c *Circuit) SimplifyStores() *Circuit {
	s := storeSimplifier{source: c, removed: make([]bool, c.Len())}
	s.propagateCopies()
	s.eliminateDeadStores(false)
	s.events = slices.DeleteFunc(s.events, func(e classicalEvent) bool { return s.removed[e.index] })
	s.eliminateDeadStores(true)
	return s.buildCircuit()
}

type storeSimplifier struct {
	source  *Circuit
	events  []classicalEvent // the operations that access classical bits, and the markers
	removed []bool           // by operation
}

type classicalEvent struct {
	index int
	Op
}

// VisitClbits calls read for each range of classical bits that op reads, and then write
// for each range that it writes.
func (op Op) VisitClbits(read, write func(first, width int)) {
	switch {
	case op.Cond != nil:
		op.Cond.AsExpr().VisitBits(read)
	case op.Gate == Store:
		op.Assignment.Value.VisitBits(read)
		write(op.Assignment.First, op.Assignment.Width)
	case op.Gate == ReadoutError:
		read(op.Clbit, 1)
		fallthrough
	case op.Gate == Measure:
		write(op.Clbit, 1)
	}
}

func ignoreBits(_, _ int) {}

func (s *storeSimplifier) isScratch(clbit int) bool {
	return RegisterOf(s.source.clbitRegisters, clbit).Scratch
}

// propagateCopies substitutes stored values into later reads, and removes the branches that become constant.
func (s *storeSimplifier) propagateCopies() {
	type scope struct{ isClosed, isFolded, isSkipped bool }
	type definition struct {
		*Assignment
		index int
		scope *scope
	}
	definitions, lastWrites := make([]*definition, s.source.clbitCount), make([]int, s.source.clbitCount)
	loopStart := -1
	substitute := func(first, width int) *ClassicalExpr {
		d := definitions[first]
		isValid := d != nil && !d.scope.isClosed && d.index > loopStart && d.Value.size <= maxSubstitutedSize &&
			!slices.ContainsFunc(definitions[first:first+width], func(other *definition) bool { return other != d })
		if isValid {
			d.Value.VisitBits(func(first, width int) { isValid = isValid && slices.Max(lastWrites[first:first+width]) <= d.index })
		}
		if !isValid {
			return ReadBits(first, width)
		}
		return d.Value.Extract(first-d.First, width)
	}
	scopes := []*scope{{}}
	for i, op := range s.source.All() {
		current := scopes[len(scopes)-1]
		s.removed[i] = current.isSkipped
		switch op.Gate {
		case Begin, If, While:
			inner := &scope{isFolded: current.isSkipped, isSkipped: current.isSkipped}
			if op.Gate == While {
				loopStart = i
			} else if op.Gate == If && !current.isSkipped {
				condition := op.Cond.AsExpr().Substitute(substitute)
				inner.isFolded = condition.Operator == LiteralOp
				op.Cond, inner.isSkipped = NewCondition(condition), inner.isFolded && condition.Value == 0
			}
			scopes, s.removed[i] = append(scopes, inner), inner.isFolded
		case Else, End:
			current.isClosed, s.removed[i], scopes = !current.isFolded, current.isFolded, scopes[:len(scopes)-1]
			if outer := scopes[len(scopes)-1]; op.Gate == Else {
				scopes = append(scopes, &scope{isFolded: current.isFolded, isSkipped: outer.isSkipped || current.isFolded && !current.isSkipped})
			}
		case Store:
			op.Assignment = &Assignment{op.Assignment.First, op.Assignment.Width, op.Assignment.Value.Substitute(substitute)}
		}
		if s.removed[i] || op.Gate.Class() != Marker && !op.Gate.hasFlag(flagClbit) && op.Gate != Store {
			continue
		}
		var d *definition
		// A result register is a better source than the scratch bits that it was copied from.
		if a := op.Assignment; a != nil && (s.isScratch(a.First) || a.Value.Operator != BitsOp) {
			// A definition lasts until the innermost scope that remains in the circuit ends.
			owner := len(scopes) - 1
			for scopes[owner].isFolded {
				owner--
			}
			d = &definition{a, i, scopes[owner]}
		}
		op.VisitClbits(ignoreBits, func(first, width int) {
			for bit := first; bit < first+width; bit++ {
				definitions[bit], lastWrites[bit] = d, i+1
			}
		})
		s.events = append(s.events, classicalEvent{i, op})
	}
}

// eliminateDeadStores computes liveness backward, and removes each store whose value is not
// needed or, if coalesce is true, can be measured into its destination.
func (s *storeSimplifier) eliminateDeadStores(coalesce bool) {
	live := make([]bool, s.source.clbitCount)
	for bit := range live {
		live[bit] = !s.isScratch(bit)
	}
	markLive := func(first, width int) {
		for bit := first; bit < first+width; bit++ {
			live[bit] = true
		}
	}
	var open []int
	starts := map[int]int{} // the event that opens the scope of each End
	for i, e := range s.events {
		if e.Gate == End {
			starts[i], open = open[len(open)-1], open[:len(open)-1]
		} else if e.Gate.Class() == Marker && e.Gate != Else {
			open = append(open, i)
		}
	}
	// A write inside a branch kills a bit only within that branch, so leaving it restores
	// the bits in killed.
	var killed, scopeOffsets []int
	for i := range slices.Backward(s.events) {
		e := &s.events[i]
		switch a := e.Assignment; {
		case e.Gate == End:
			if scopeOffsets = append(scopeOffsets, len(killed)); s.events[starts[i]].Gate == While {
				for _, inner := range s.events[starts[i]:i] {
					inner.VisitClbits(markLive, ignoreBits)
				}
			}
		case e.Gate.Class() == Marker:
			offset := 0
			if last := len(scopeOffsets) - 1; last >= 0 {
				if offset = scopeOffsets[last]; e.Gate != Else {
					scopeOffsets = scopeOffsets[:last]
				}
			}
			for _, bit := range killed[offset:] {
				live[bit] = true
			}
			killed = killed[:offset]
		case a != nil && !slices.Contains(live[a.First:a.First+a.Width], true), a != nil && coalesce && s.coalesceCopy(i, live):
			s.removed[e.index] = true
			continue
		}
		e.VisitClbits(ignoreBits, func(first, width int) {
			for bit := first; bit < first+width; bit++ {
				if live[bit] {
					live[bit], killed = false, append(killed, bit)
				}
			}
		})
		e.VisitClbits(markLive, ignoreBits)
	}
}

// coalesceCopy redirects the measurements whose results event i copies to its destination,
// if their bits have no other use, and reports whether it did.
func (s *storeSimplifier) coalesceCopy(i int, live []bool) bool {
	a := s.events[i].Assignment
	from := a.Value
	overlaps := func(start, first, width int) bool { return first < start+a.Width && start < first+width }
	if from.Operator != BitsOp || from.Width != a.Width || overlaps(a.First, from.First, a.Width) || slices.Contains(live[from.First:from.First+a.Width], true) {
		return false
	}
	measurements, foundCount, hasConflict := make([]*Op, a.Width), 0, false
	checkConflict := func(first, width int) {
		hasConflict = hasConflict || overlaps(a.First, first, width) || overlaps(from.First, first, width)
	}
	for j := i - 1; j >= max(i-maxCoalescingDistance, 0) && !hasConflict && foundCount < a.Width; j-- {
		switch op := &s.events[j].Op; {
		case op.Gate.Class() == Marker:
			return false
		case op.Gate == Measure && overlaps(from.First, op.Clbit, 1) && measurements[op.Clbit-from.First] == nil:
			measurements[op.Clbit-from.First] = op
			foundCount++
		default:
			op.VisitClbits(checkConflict, checkConflict)
		}
	}
	if foundCount < a.Width {
		return false
	}
	for k, op := range measurements {
		op.Clbit = a.First + k
	}
	return true
}

// buildCircuit returns the remaining operations, without the scratch registers that none of them uses.
func (s *storeSimplifier) buildCircuit() *Circuit {
	source := s.source
	isUsed := make([]bool, source.clbitCount)
	markUsed := func(first, width int) {
		for bit := first; bit < first+width; bit++ {
			isUsed[bit] = true
		}
	}
	for _, e := range s.events {
		if !s.removed[e.index] {
			e.VisitClbits(markUsed, markUsed)
		}
	}
	result, clbitMap := source.CopyEmpty(), make([]int, source.clbitCount)
	result.clbitRegisters, result.clbitCount = nil, 0
	for _, r := range source.clbitRegisters {
		if !r.Scratch || slices.Contains(isUsed[r.First:r.First+r.Size], true) {
			for k := range r.Size {
				clbitMap[r.First+k] = result.clbitCount + k
			}
			r.First = result.clbitCount
			result.clbitRegisters, result.clbitCount = append(result.clbitRegisters, r), r.First+r.Size
		}
	}
	remap := func(first, width int) *ClassicalExpr { return ReadBits(clbitMap[first], width) }
	events := s.events
	for i, op := range source.All() {
		if len(events) > 0 && events[0].index == i {
			op, events = events[0].Op, events[1:]
		}
		switch a := op.Assignment; {
		case s.removed[i]:
			continue
		case a != nil:
			op.Assignment = &Assignment{clbitMap[a.First], a.Width, a.Value.Substitute(remap)}
		case op.Cond != nil:
			op.Cond = NewCondition(op.Cond.AsExpr().Substitute(remap))
		case op.Gate.hasFlag(flagClbit):
			op.Clbit = clbitMap[op.Clbit]
		}
		result.Add(op)
	}
	return result
}
