package draw

import "slices"

// metrics holds the dimensions of an output format, in cells or pixels.
type metrics struct {
	elementWidth func(*element) int // width of an element, including padding
	titleWidth   func(*frame) int   // the width that a frame needs for its title
	edgeWidth    int                // the width of a column that holds only edges of frames

	pitch       int // distance between wires with no frame between them
	frameOffset int // distance from a wire to the innermost frame edge
	// above and below are the heights that one edge of an open frame takes, and
	// boxed is that of a folded one.
	above, below, boxed int
}

// page is the part of a diagram that fits one line's width.
type page struct {
	first   int          // its first column in the diagram
	columns [][]*element // the page's columns
	x       []int        // left edge of each column, right edge of the last, and optionally the end of longer wires
	y       []int        // y coordinate of each wire
	height  int
	frames  []placedFrame
	// hasPrevious and hasNext report whether a page precedes and follows this one.
	hasPrevious, hasNext bool
}

// placedFrame is the part of a frame that lies on one page.
type placedFrame struct {
	*frame
	left, right, upper, lower int
	opens, closes             bool // whether its left and right edges are on the page
}

func (p *page) width() int { return p.x[len(p.x)-1] }

// columnCenter returns the x coordinate of the center of column i.
func (p *page) columnCenter(i int) int { return (p.x[i] + p.x[i+1] - 1) / 2 }

// paginate splits the diagram into pages of at most width. A wider column gets its own
// page.
func (d *diagram) paginate(m metrics, width int) (pages []*page) {
	widths := d.columnWidths(m)
	penalties := d.computeBreakPenalties(m, widths)
	for first := 0; pages == nil || first < len(widths); {
		x := []int{0}
		for i := first; i < len(widths) && (i == first || x[i-first]+widths[i] <= width); i++ {
			x = append(x, x[i-first]+widths[i])
		}
		// End the page up to half its width early if that splits fewer frames.
		n := len(x) - 1
		for shorter := n - 1; shorter > 0 && 2*x[shorter] >= width; shorter-- {
			if penalties[first+shorter] < penalties[first+n] {
				n = shorter
			}
		}
		pages = append(pages, &page{
			first: first, columns: d.columns[first : first+n : first+n], x: x[:n+1],
			hasPrevious: first > 0, hasNext: first+n < len(widths),
		})
		first += n
	}
	for _, f := range d.frames {
		i, _ := slices.BinarySearchFunc(pages, f.first, func(p *page, column int) int { return p.first + len(p.columns) - 1 - column })
		for ; i < len(pages) && pages[i].first <= f.last; i++ {
			pages[i].frames = append(pages[i].frames, placedFrame{frame: f})
		}
	}
	for _, p := range pages {
		p.fitTitles(m)
		p.computeCoordinates(m, len(d.wires))
	}
	return pages
}

// computeBreakPenalties returns the penalty for a page break before each column.
func (d *diagram) computeBreakPenalties(m metrics, widths []int) []int {
	const titleBreakPenalty = 100
	penalties := make([]int, len(widths)+1)
	for _, f := range d.frames {
		covered := 0
		for i := f.first + 1; i <= f.last; i++ {
			if penalties[i]++; covered < m.titleWidth(f)+m.edgeWidth/2 || i == f.last {
				penalties[i] += titleBreakPenalty
			}
			covered += widths[i]
		}
	}
	return penalties
}

// fitTitles extends the wires if a frame starts too far right for its title, which may be
// a condition that is shown nowhere else.
func (p *page) fitTitles(m metrics) {
	width := p.width()
	for _, f := range p.frames {
		if f.first >= p.first && f.last >= p.first+len(p.columns) {
			width = max(width, p.x[f.first-p.first+1]+m.titleWidth(f.frame)+m.edgeWidth/2)
		}
	}
	if width > p.width() {
		p.x = append(p.x, width)
	}
}

func (d *diagram) columnWidths(m metrics) []int {
	widths := make([]int, len(d.columns))
	for i, column := range d.columns {
		widths[i] = m.edgeWidth
		for _, e := range column {
			widths[i] = max(widths[i], m.elementWidth(e))
		}
	}
	// A frame that is too narrow for its title widens its first column of contents.
	for _, f := range slices.Backward(d.frames) {
		if f.folded {
			continue
		}
		missing := m.titleWidth(f)
		for i := f.first + 1; i < f.last && missing > 0; i++ {
			missing -= widths[i]
		}
		widths[f.first+1] += max(missing, 0)
	}
	return widths
}

// computeCoordinates spaces the wires so that the frames fit between them, and positions
// the frames.
func (p *page) computeCoordinates(m metrics, wires int) {
	heights := func(f *frame) (up, down int) {
		if f.folded {
			return m.frameOffset + m.boxed, m.frameOffset + m.boxed
		}
		return m.frameOffset + f.above*m.above, m.frameOffset + f.below*m.below
	}
	over, under := slices.Repeat([]int{m.frameOffset}, wires), slices.Repeat([]int{m.frameOffset}, wires)
	for _, f := range p.frames {
		up, down := heights(f.frame)
		over[f.top], under[f.bottom] = max(over[f.top], up), max(under[f.bottom], down)
	}
	p.y = make([]int, wires)
	for row := range p.y {
		if p.y[row] = over[row]; row > 0 {
			p.y[row] = p.y[row-1] + max(m.pitch, under[row-1]+over[row]+m.pitch-2*m.frameOffset-m.boxed)
		}
		p.height = p.y[row] + under[row]
	}
	for i := range p.frames {
		f := &p.frames[i]
		up, down := heights(f.frame)
		f.upper, f.lower = p.y[f.top]-up, p.y[f.bottom]+down
		first, last := f.first-p.first, f.last-p.first
		f.opens, f.closes = first >= 0, last < len(p.columns)
		f.left, f.right = 0, p.width()-1
		if f.opens {
			f.left = p.columnCenter(first)
		}
		if f.closes {
			f.right = p.columnCenter(last)
		}
	}
}
