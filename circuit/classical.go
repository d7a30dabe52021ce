package circuit

import (
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
)

// MaxOperandBits is the maximum number of classical bits that are read or written as one
// integer. A comparison of bits with a constant may have any width.
const MaxOperandBits = 63

// Operator is the kind of a [ClassicalExpr]: one of the constants below, or a binary operator
// of OpenQASM 3, which is one of + - * / % << >> & | ^ && || == != < <= > >=.
type Operator string

// The operators that are not binary.
const (
	LiteralOp    Operator = "literal" // Value
	BitsOp       Operator = "bits"    // the Width bits from First, least significant first
	ComparisonOp Operator = "compare" // 1 if Comparison holds, and otherwise 0
	NotOp        Operator = "!"       // 1 if X is 0, and otherwise 0
	UnsignedOp   Operator = "uint"    // the low Width bits of X
	SignedOp     Operator = "int"     // the same, in two's complement
)

// ClassicalExpr is an expression on classical bits, evaluated in 64-bit two's complement.
// Build it with [Literal], [ReadBits] and the methods. Its fields are read-only.
type ClassicalExpr struct {
	Operator     Operator
	X, Y         *ClassicalExpr
	Value        int64
	First, Width int
	Comparison   *Condition

	size      int // the number of nodes in the tree, up to MaxExprSize+1
	valueBits int // the value is in [0, 2^valueBits), or unbounded if this is 64 or more
}

// Literal returns the constant value.
func Literal(value int64) *ClassicalExpr {
	return &ClassicalExpr{Operator: LiteralOp, Value: value, size: 1, valueBits: bits.Len64(uint64(value))}
}

// ReadBits returns the unsigned integer in width classical bits, with bit first least significant.
func ReadBits(first, width int) *ClassicalExpr {
	return &ClassicalExpr{Operator: BitsOp, First: first, Width: width, size: 1, valueBits: width}
}

// CompareBits returns the comparison of ReadBits(first, width) with a non-negative value of any size.
func CompareBits(first, width int, relation Relation, value *big.Int) *ClassicalExpr {
	return (&Condition{First: first, Width: width, Relation: relation, Value: value}).AsExpr()
}

// Size returns the number of nodes in e, or MaxExprSize+1 if there are more.
func (e *ClassicalExpr) Size() int { return e.size }

// IsBoolean reports whether e is known to be 0 or 1.
func (e *ClassicalExpr) IsBoolean() bool { return e.valueBits <= 1 }

func newNode(operator Operator, x, y *ClassicalExpr, valueBits int) *ClassicalExpr {
	size := x.size
	if y != nil {
		size += y.size
	}
	return &ClassicalExpr{Operator: operator, X: x, Y: y, size: min(size, MaxExprSize) + 1, valueBits: min(valueBits, 64)}
}

// Bool returns 1 if e is not 0, and otherwise 0.
func (e *ClassicalExpr) Bool() *ClassicalExpr {
	if e.IsBoolean() {
		return e
	}
	return e.Apply("!=", Literal(0))
}

// Not returns 1 if e is 0, and otherwise 0.
func (e *ClassicalExpr) Not() *ClassicalExpr {
	switch c := e.Comparison; e.Operator {
	case LiteralOp, BitsOp:
		return e.Apply("==", Literal(0))
	case ComparisonOp:
		return CompareBits(c.First, c.Width, c.Relation.negate(), c.Value)
	case NotOp:
		return e.X.Bool()
	}
	return newNode(NotOp, e, nil, 1)
}

// Truncate returns the low width bits of e as an unsigned integer or, if signed is true, in two's complement.
func (e *ClassicalExpr) Truncate(width int, signed bool) *ClassicalExpr {
	switch {
	case e.valueBits < width, e.valueBits == width && !signed, width >= 64 && e.Operator != BitsOp:
		return e
	case e.Operator == BitsOp && e.Width > width:
		return ReadBits(e.First, width).Truncate(width, signed)
	case (e.Operator == UnsignedOp || e.Operator == SignedOp) && e.Width >= width:
		return e.X.Truncate(width, signed)
	}
	node := newNode(UnsignedOp, e, nil, width)
	if node.Width = width; signed {
		node.Operator, node.valueBits = SignedOp, 64
	}
	if e.Operator == LiteralOp {
		return Literal(node.Evaluate(nil))
	}
	return node
}

// Extract returns the width bits of e that start at bit offset.
func (e *ClassicalExpr) Extract(offset, width int) *ClassicalExpr {
	switch {
	case e.Operator == BitsOp && offset < e.Width:
		return ReadBits(e.First+offset, min(width, e.Width-offset))
	case offset >= e.valueBits && (e.valueBits < 64 || e.Operator == BitsOp):
		return Literal(0)
	case e.Operator == SignedOp && offset+width <= e.Width:
		return e.X.Extract(offset, width)
	}
	return e.Apply(">>", Literal(int64(offset))).Truncate(width, false)
}

// Apply returns e operator other, for a binary operator. The divisor of / and % must
// be a nonzero literal. It panics for an unknown operator.
func (e *ClassicalExpr) Apply(operator Operator, other *ClassicalExpr) *ClassicalExpr {
	if e.Operator == LiteralOp && other.Operator == LiteralOp {
		return Literal(applyIntegerOperator(operator, e.Value, other.Value))
	}
	if relation, ok := ParseRelation(string(operator)); ok {
		return compareExprs(e, relation, other)
	}
	valueBits := 64
	switch operator {
	case "&&", "||":
		e, other, valueBits = e.Bool(), other.Bool(), 1
	case "&":
		valueBits = min(e.valueBits, other.valueBits)
	case "|", "^":
		valueBits = max(e.valueBits, other.valueBits)
	case "+":
		valueBits = max(e.valueBits, other.valueBits) + 1
	case ">>":
		valueBits = e.valueBits
	case "-", "*", "/", "%", "<<":
	default:
		panic("circuit: unknown operator " + strconv.Quote(string(operator)))
	}
	for i, pair := range [...][2]*ClassicalExpr{{e, other}, {other, e}} {
		if pair[1].Operator != LiteralOp {
			continue
		}
		isZero := pair[1].Value == 0
		switch {
		case operator == "&&" && isZero, operator == "||" && !isZero:
			return pair[1]
		case operator == "&&", operator == "||",
			isZero && (operator == "+" || operator == "|" || operator == "^" || i == 0 && (operator == ">>" || operator == "<<")):
			return pair[0]
		}
	}
	return newNode(operator, e, other, valueBits)
}

// compareExprs returns x relation y, as a ComparisonOp if it compares bits with a literal.
func compareExprs(x *ClassicalExpr, relation Relation, y *ClassicalExpr) *ClassicalExpr {
	if x.Operator == LiteralOp {
		x, y, relation = y, x, relation.mirror()
	}
	switch isEquality := relation == Equal || relation == NotEqual; {
	case y.Operator != LiteralOp:
	case x.Operator == BitsOp && y.Value < 0:
		return Literal(boolToInt64(relation.isSatisfiedBy(1)))
	case x.Operator == BitsOp:
		return CompareBits(x.First, x.Width, relation, big.NewInt(y.Value))
	case isEquality && x.Operator == SignedOp && x.X.valueBits <= x.Width:
		if y.Truncate(x.Width, true).Value != y.Value {
			return Literal(boolToInt64(relation == NotEqual))
		}
		return compareExprs(x.X, relation, y.Truncate(x.Width, false))
	case isEquality && x.IsBoolean() && y.IsBoolean():
		if (relation == Equal) == (y.Value == 1) {
			return x
		}
		return x.Not()
	}
	return newNode(Operator(relation.String()), x, y, 1)
}

func boolToInt64(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Evaluate returns the value of e, where classical bit i is bit i%64 of clbits[i/64].
func (e *ClassicalExpr) Evaluate(clbits []uint64) int64 {
	switch e.Operator {
	case LiteralOp:
		return e.Value
	case BitsOp:
		return int64(readWord(clbits, e.First, e.Width))
	case ComparisonOp:
		return boolToInt64(e.Comparison.HoldsIn(clbits))
	case NotOp:
		return boolToInt64(e.X.Evaluate(clbits) == 0)
	case UnsignedOp:
		return e.X.Evaluate(clbits) & (1<<e.Width - 1)
	case SignedOp:
		return e.X.Evaluate(clbits) << (64 - e.Width) >> (64 - e.Width)
	}
	return applyIntegerOperator(e.Operator, e.X.Evaluate(clbits), e.Y.Evaluate(clbits))
}

func applyIntegerOperator(operator Operator, x, y int64) int64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "%":
		return x % y
	case "<<":
		return x << uint64(y)
	case ">>":
		return x >> uint64(y)
	case "&":
		return x & y
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "&&":
		return boolToInt64(x != 0 && y != 0)
	case "||":
		return boolToInt64(x != 0 || y != 0)
	}
	relation, ok := ParseRelation(string(operator))
	if !ok {
		panic("circuit: unknown operator " + strconv.Quote(string(operator)))
	}
	return boolToInt64(relation.isSatisfiedBy(int(boolToInt64(x > y) - boolToInt64(x < y))))
}

// VisitBits calls visit for each range of classical bits that e reads.
func (e *ClassicalExpr) VisitBits(visit func(first, width int)) {
	switch {
	case e.Operator == BitsOp || e.Operator == ComparisonOp:
		visit(e.First, e.Width)
	case e.X != nil:
		if e.X.VisitBits(visit); e.Y != nil {
			e.Y.VisitBits(visit)
		}
	}
}

// Substitute returns e with each range of bits replaced by replace(first, width), simplified.
func (e *ClassicalExpr) Substitute(replace func(first, width int) *ClassicalExpr) *ClassicalExpr {
	switch e.Operator {
	case LiteralOp:
		return e
	case BitsOp:
		return replace(e.First, e.Width)
	case ComparisonOp:
		c, x := e.Comparison, replace(e.First, e.Width)
		switch {
		case x.Operator == BitsOp:
			return CompareBits(x.First, x.Width, c.Relation, c.Value)
		case c.Width >= 64:
			return e
		case !c.Value.IsInt64():
			return Literal(boolToInt64(c.Relation.isSatisfiedBy(-1)))
		}
		return x.Apply(Operator(c.Relation.String()), Literal(c.Value.Int64()))
	case NotOp:
		return e.X.Substitute(replace).Not()
	case UnsignedOp, SignedOp:
		return e.X.Substitute(replace).Truncate(e.Width, e.Operator == SignedOp)
	}
	return e.X.Substitute(replace).Apply(e.Operator, e.Y.Substitute(replace))
}

// Format returns e in the syntax of OpenQASM 3, with formatBits for each range of bits.
func (e *ClassicalExpr) Format(formatBits func(first, width int) string) string {
	return string(e.appendText(nil, formatBits))
}

func (e *ClassicalExpr) appendText(text []byte, formatBits func(first, width int) string) []byte {
	appendOperand := func(x *ClassicalExpr, isLeft bool) {
		if isAtom := x.Y == nil && x.Operator != ComparisonOp && x.Value >= 0; isAtom || isLeft && x.Operator == e.Operator {
			text = x.appendText(text, formatBits)
		} else {
			text = append(x.appendText(append(text, '('), formatBits), ')')
		}
	}
	switch e.Operator {
	case LiteralOp:
		return strconv.AppendInt(text, e.Value, 10)
	case BitsOp:
		return append(text, formatBits(e.First, e.Width)...)
	case ComparisonOp:
		return fmt.Appendf(text, "%s %v %v", formatBits(e.First, e.Width), e.Comparison.Relation, e.Comparison.Value)
	case NotOp:
		text = append(text, '!')
		appendOperand(e.X, false)
	case UnsignedOp, SignedOp:
		return append(e.X.appendText(fmt.Appendf(text, "%s[%d](", e.Operator, e.Width), formatBits), ')')
	default:
		appendOperand(e.X, true)
		text = fmt.Appendf(text, " %s ", e.Operator)
		appendOperand(e.Y, false)
	}
	return text
}

// checkClassicalExpr returns an error if e cannot be evaluated on the classical bits of c.
func (c *Circuit) checkClassicalExpr(e *ClassicalExpr) error {
	switch {
	case e == nil:
		return nil
	case e.size > MaxExprSize:
		return fmt.Errorf("the expression exceeds the limit of %d terms", MaxExprSize)
	case e.Operator == ComparisonOp && !c.isValidCondition(e.Comparison), e.Operator == BitsOp && !c.hasClbits(e.First, e.Width):
		return fmt.Errorf("the expression reads %d bits from bit %d, but the circuit has %d", e.Width, e.First, c.clbitCount)
	case e.Operator == BitsOp && e.Width > MaxOperandBits:
		return fmt.Errorf("the expression reads %d bits as one integer, over the limit of %d", e.Width, MaxOperandBits)
	case (e.Operator == "/" || e.Operator == "%") && (e.Y.Operator != LiteralOp || e.Y.Value == 0):
		return fmt.Errorf("the divisor of %s must be a nonzero constant", e.Operator)
	}
	if err := c.checkClassicalExpr(e.X); err != nil {
		return err
	}
	return c.checkClassicalExpr(e.Y)
}

func (c *Circuit) hasClbits(first, width int) bool {
	return first >= 0 && width > 0 && width <= c.clbitCount-first
}

// Assignment is the payload of [Store]: it writes the low Width bits of Value to the
// classical bits from First.
type Assignment struct {
	First, Width int
	Value        *ClassicalExpr
}

// UncastValue returns Value without an outermost truncation to Width bits, which the assignment implies.
func (a *Assignment) UncastValue() *ClassicalExpr {
	if a.Value.Operator == UnsignedOp && a.Value.Width == a.Width {
		return a.Value.X
	}
	return a.Value
}

// ApplyTo executes a, where classical bit i is bit i%64 of clbits[i/64].
func (a *Assignment) ApplyTo(clbits []uint64) {
	value := uint64(a.Value.Evaluate(clbits))
	for i := range a.Width {
		word, shift := &clbits[(a.First+i)/64], (a.First+i)%64
		*word = *word&^(1<<shift) | value>>i&1<<shift
	}
}

// Store adds an assignment of value to the width classical bits from first.
func (c *Circuit) Store(first, width int, value *ClassicalExpr) *Circuit {
	return c.Add(Op{Gate: Store, Assignment: &Assignment{first, width, value}})
}

// IfExpr opens a branch that runs when condition is not 0.
func (c *Circuit) IfExpr(condition *ClassicalExpr) *Circuit {
	return c.Add(Op{Gate: If, Cond: NewCondition(condition)})
}

// While opens a loop that repeats while condition is not 0.
func (c *Circuit) While(condition *ClassicalExpr) *Circuit {
	return c.Add(Op{Gate: While, Cond: NewCondition(condition)})
}
