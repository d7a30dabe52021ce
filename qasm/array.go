package qasm

import "slices"

// array is an array of values that are known while the program is read, or a view of part of one.
type array struct {
	element      variable // gives the type
	shape        []int    // a 0 stands for any size, in the parameter of a subroutine
	data         []value  // in row-major order
	isReadonly   bool
	dynamicDepth int // builder.dynamicDepth at its declaration
}

// parseArrayType parses what follows the keyword array, as in [int[8], 2, 3] or [float, #dim=2].
func (p *parser) parseArrayType(keyword lexeme) *array {
	p.expect("[")
	a := &array{element: variable{name: keyword, typ: p.next().lexeme}}
	a.element.width = p.parseTypeWidth(a.element.typ)
	p.expect(",")
	if p.accept("#") {
		p.expect("dim")
		p.expect("=")
		a.shape = make([]int, min(max(p.parseConstant().evaluateInteger(), 0), maxArrayRank+1))
	} else {
		size := 1
		p.parseList("]", func() {
			e := p.parseConstant()
			n := e.evaluateInteger()
			if n < 1 || n > maxArraySize/size {
				e.at.failf("the dimension %d is outside the limits of 1 and %d elements in an array", n, maxArraySize)
			}
			a.shape, size = append(a.shape, n), size*n
		})
	}
	if p.expect("]"); len(a.shape) == 0 || len(a.shape) > maxArrayRank {
		keyword.failf("the dimensions of this %v are outside the limits of 1 and %d", keyword, maxArrayRank)
	}
	return a
}

func countElements(shape []int) int {
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count
}

// arrayDeclaration fills an array with its initializers, or with zeros.
type arrayDeclaration struct {
	imperativeStatement
	array        *array
	initializers []*expr // elements and subarrays, in row-major order
}

func (p *parser) parseArrayDeclaration(keyword lexeme, isConstant bool) statement {
	s := &arrayDeclaration{array: p.parseArrayType(keyword)}
	name := p.parseNewName()
	if slices.Contains(s.array.shape, 0) || p.defining != nil {
		name.failf("the array %v needs a size for each dimension, and cannot be declared inside a gate definition", name)
	}
	var parseInitializer func(shape []int)
	parseInitializer = func(shape []int) {
		brace := p.peek()
		if len(shape) == 0 || !p.accept("{") {
			e := p.parseExpression()
			if len(shape) > 0 && !slices.Equal(e.getShape(), shape) {
				e.at.failf("%v is not an array with the dimensions %v", e.at, shape)
			}
			s.initializers = append(s.initializers, e)
			return
		}
		count := 0
		p.parseList("}", func() {
			parseInitializer(shape[1:])
			count++
		})
		if p.expect("}"); count != shape[0] {
			brace.failf("the list at %v has %d entries, but the dimension is %d", brace, count, shape[0])
		}
	}
	if p.accept("=") {
		parseInitializer(s.array.shape)
	}
	p.expect(";")
	s.array.isReadonly = isConstant
	p.declareSymbol(name, &symbol{array: s.array})
	p.imperativeCount++
	return s
}

func (s *arrayDeclaration) execute(b *builder) {
	a := s.array
	b.chargeSteps(float64(countElements(a.shape)))
	a.data, a.dynamicDepth = slices.Repeat([]value{a.element.newZero()}, countElements(a.shape)), b.dynamicDepth
	rest := a.data
	for _, e := range s.initializers {
		rest = rest[a.copyFrom(rest, e):]
	}
}

// copyFrom writes the element or the subarray e to the start of data, and returns its size.
func (a *array) copyFrom(data []value, e *expr) int {
	var values []value
	if len(e.getShape()) > 0 {
		values = slices.Clone(e.evaluateArray().data)
	} else {
		values = []value{e.evaluate()}
	}
	for i, v := range values {
		if v.runtime != nil {
			v.requireStatic(e.at)
		}
		data[i] = a.element.cast(e.at, v)
	}
	return len(values)
}

// parseArrayIndices parses the indices that follow the name of a, as in [i, j] or [i][j]. The last may be
// a range.
func (p *parser) parseArrayIndices(name lexeme, a *array) *expr {
	e := &expr{at: name, op: arrayOp, array: a, size: 1}
	for len(e.indices) < len(a.shape) && p.accept("[") {
		p.parseList("]", func() {
			s := p.parseSelector("]")
			if e.bits != nil || len(e.indices) == len(a.shape) || s.set != nil || s.step != nil {
				name.failf("%v takes one index for each of its %d dimensions, of which only the last may be a range, with no step", name, len(a.shape))
			}
			if e.size += 1 + 2*int(s.countSteps()); s.index != nil {
				e.indices = append(e.indices, s.index)
			} else {
				e.bits = &operand{at: name, indices: []selector{s}}
			}
		})
		p.expect("]")
	}
	return e
}

// getShape returns the dimensions of e, which has none unless it is an array. A dimension is 0 if it is
// not a constant.
func (e *expr) getShape() []int {
	if e.op != arrayOp {
		return nil
	}
	shape := e.array.shape[len(e.indices):]
	if e.bits == nil {
		return shape
	}
	size, s := 0, e.bits.indices[0]
	if shape[0] > 0 && (s.start == nil || s.start.isConstant()) && (s.stop == nil || s.stop.isConstant()) {
		size = e.bits.resolveWithin(span{step: 1, size: shape[0]}).size
	}
	return append([]int{size}, shape[1:]...)
}

// evaluateArray returns the view that the indices of e select.
func (e *expr) evaluateArray() array {
	view, o := *e.array, operand{at: e.at}
	if view.data == nil {
		e.at.failf("the array %v has no value here", e.at)
	}
	for _, index := range e.indices {
		stride := len(view.data) / view.shape[0]
		view.data, view.shape = view.data[o.evaluateIndex(index, view.shape[0])*stride:][:stride], view.shape[1:]
	}
	if e.bits != nil {
		stride, rows := len(view.data)/view.shape[0], e.bits.resolveWithin(span{step: 1, size: view.shape[0]})
		if rows.size == 0 {
			e.at.failf("the slice of %v is empty", e.at)
		}
		view.data, view.shape = view.data[rows.first*stride:][:rows.size*stride], append([]int{rows.size}, view.shape[1:]...)
	}
	return view
}

// parseSizeof parses the arguments of sizeof, which is a constant if the dimension is declared.
func (p *parser) parseSizeof(keyword lexeme) *expr {
	p.expect("(")
	e := &expr{at: keyword, op: sizeofOp, x: p.parseExpression(), size: 1}
	if p.accept(",") {
		e.width = p.parseConstant().evaluateInteger()
	}
	p.expect(")")
	if shape := e.x.getShape(); e.width < 0 || e.width >= len(shape) {
		keyword.failf("%v asks for dimension %d of %v, which has %d", keyword, e.width, e.x.at, len(shape))
	} else if shape[e.width] != 0 {
		return &expr{at: keyword, value: value{x: float64(shape[e.width])}}
	}
	return e
}

type arrayAssignment struct {
	imperativeStatement
	target, source *expr
}

func (p *parser) newArrayAssignment(target, source *expr) statement {
	if target.op != arrayOp {
		target.at.failf("assigning to the bits of an element of %v is not supported", target.at)
	}
	p.imperativeCount++
	return &arrayAssignment{target: target, source: source}
}

func (s *arrayAssignment) execute(b *builder) {
	view, at := s.target.evaluateArray(), s.target.at
	b.chargeSteps(float64(len(view.data)) + s.target.countSteps() + s.source.countSteps())
	if view.dynamicDepth != b.dynamicDepth {
		at.failf("the array %v cannot be assigned under a condition on measured bits", at)
	}
	var shape []int
	if s.source.op == arrayOp {
		shape = s.source.evaluateArray().shape
	}
	if !slices.Equal(view.shape, shape) {
		at.failf("%v has the dimensions %v here, but the value has %v", at, view.shape, shape)
	}
	view.copyFrom(view.data, s.source)
}
