package circuit

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// Relation is the comparison operator of a [Condition].
type Relation uint8

// The relations. The bits are the left operand, and Value is the right operand.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

var relationOperators = [...]string{Equal: "==", NotEqual: "!=", Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">="}

// String returns the relation's operator, such as "==".
func (r Relation) String() string { return relationOperators[r] }

// ParseRelation returns the relation with the given operator, and reports whether there is one.
func ParseRelation(operator string) (Relation, bool) {
	i := slices.Index(relationOperators[:], operator)
	return Relation(i), i >= 0
}

func (r Relation) negate() Relation {
	return [...]Relation{Equal: NotEqual, NotEqual: Equal, Less: GreaterOrEqual, LessOrEqual: Greater, Greater: LessOrEqual, GreaterOrEqual: Less}[r]
}

// mirror returns the relation for exchanged operands.
func (r Relation) mirror() Relation {
	return [...]Relation{Equal: Equal, NotEqual: NotEqual, Less: Greater, LessOrEqual: GreaterOrEqual, Greater: Less, GreaterOrEqual: LessOrEqual}[r]
}

// Condition compares Width consecutive classical bits, usually a register or one bit, with
// Value. The bits are an unsigned integer whose least significant bit is First.
//
// If Expr is not nil, the condition instead holds when Expr is not 0. Relation and Value are
// then unused, and First and Width give a range that contains every bit that Expr reads.
type Condition struct {
	First, Width int
	Relation     Relation
	Value        *big.Int
	Expr         *ClassicalExpr
}

// NewCondition returns the condition that e is not 0. Its Expr is nil if a comparison can express it.
func NewCondition(e *ClassicalExpr) *Condition {
	switch {
	case e.Operator == ComparisonOp:
		return e.Comparison
	case e.Operator == BitsOp && e.Width == 1:
		return e.Apply("==", Literal(1)).Comparison
	case e.Operator == BitsOp:
		return e.Bool().Comparison
	}
	low, high := math.MaxInt, 1
	if e.size <= MaxExprSize {
		e.VisitBits(func(first, width int) { low, high = min(low, first), max(high, first+width) })
	}
	low = min(low, high-1)
	return &Condition{First: low, Width: high - low, Expr: e}
}

// AsExpr returns an expression that is not 0 exactly when the condition holds.
func (c *Condition) AsExpr() *ClassicalExpr {
	if c.Expr != nil {
		return c.Expr
	}
	return &ClassicalExpr{Operator: ComparisonOp, First: c.First, Width: c.Width, Comparison: c, size: 1, valueBits: 1}
}

// Accepts reports whether the condition holds when its Width bits have the value number.
func (c *Condition) Accepts(number *big.Int) bool {
	if c.Expr == nil {
		return c.Relation.isSatisfiedBy(number.Cmp(c.Value))
	}
	clbits := make([]uint64, (c.First+c.Width+63)/64)
	for i := range c.Width {
		clbits[(c.First+i)/64] |= uint64(number.Bit(i)) << ((c.First + i) % 64)
	}
	return c.HoldsIn(clbits)
}

// HoldsIn evaluates the condition, where classical bit i is bit i%64 of clbits[i/64].
func (c *Condition) HoldsIn(clbits []uint64) bool {
	if c.Expr != nil {
		return c.Expr.Evaluate(clbits) != 0
	}
	value, order := c.Value.Bits(), 0
	if c.Value.BitLen() > c.Width {
		order = -1
	}
	for i := (c.Width - 1) / bits.UintSize; i >= 0 && order == 0; i-- {
		valueWord := uint64(0)
		if i < len(value) {
			valueWord = uint64(value[i])
		}
		order = cmp.Compare(readWord(clbits, c.First+i*bits.UintSize, min(c.Width-i*bits.UintSize, bits.UintSize)), valueWord)
	}
	return c.Relation.isSatisfiedBy(order)
}

// readWord returns up to 64 consecutive classical bits.
func readWord(clbits []uint64, first, width int) uint64 {
	word := clbits[first/64] >> (first % 64)
	if first%64+width > 64 {
		word |= clbits[first/64+1] << (64 - first%64)
	}
	return word & (1<<width - 1)
}

// isSatisfiedBy reports whether r holds, where order is the sign of the left operand minus the right.
func (r Relation) isSatisfiedBy(order int) bool {
	return [...]bool{
		Equal: order == 0, NotEqual: order != 0, Less: order < 0, LessOrEqual: order <= 0, Greater: order > 0, GreaterOrEqual: order >= 0,
	}[r]
}
