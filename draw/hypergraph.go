package draw

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"strconv"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/text"
)

const (
	// maxOutlinedEdges is the most edges that stay distinguishable as outlines.
	maxOutlinedEdges = 16
	// maxListedEdges is the most edges that are shown one by one.
	maxListedEdges = 1024
)

// Hypergraph draws g as an incidence matrix, with a row for each vertex and a column for
// each edge. In SVG, up to 16 edges are also drawn as outlines around their vertices. More
// than 1024 edges are shown as a histogram of their sizes.
func Hypergraph(w io.Writer, g *hsgs.Hypergraph, options Options) error {
	caption := fmt.Sprintf("%s, %s, overall sign %+d", text.Plural(g.Qubits(), "qubit"), text.Plural(g.Len(), "edge"), g.Sign())
	if g.Len() > maxListedEdges {
		h := histogram{bars: make([]bar, g.Qubits()), total: g.Len(), caption: caption + "; edges by their number of qubits"}
		h.xLabel, h.yLabel = "qubits in the edge", "fraction of edges"
		for i := range h.bars {
			h.bars[i].label = strconv.Itoa(i + 1)
		}
		for edge := range g.Edges() {
			h.bars[edge.Size()-1].count++
		}
		return h.writeChart(w, options)
	}
	edges := slices.SortedStableFunc(g.Edges(), func(a, b hsgs.Edge) int { return cmp.Compare(a.Size(), b.Size()) })
	if options.Format == SVG {
		return writeHypergraphSVG(w, g.Qubits(), edges, caption, options)
	}
	_, err := io.WriteString(w, formatHeading(options.Title, caption)+formatHypergraph(g.Qubits(), edges, options.wrapWidth()))
	return err
}

// vertexRange returns the lowest and the highest vertex of edge.
func vertexRange(edge hsgs.Edge) (low, high int) {
	return bits.TrailingZeros64(uint64(edge)), bits.Len64(uint64(edge)) - 1
}

// splitBands splits edges into chunks of at most n. It returns at least one chunk.
func splitBands(edges []hsgs.Edge, n int) [][]hsgs.Edge {
	if len(edges) == 0 {
		return [][]hsgs.Edge{nil}
	}
	return slices.Collect(slices.Chunk(edges, max(n, 1)))
}

func formatHypergraph(vertices int, edges []hsgs.Edge, width int) string {
	var c canvas
	indent := displayWidth(wire{register: "q", index: vertices - 1}.label()) + 2
	for i, band := range splitBands(edges, (width-indent+1)/2) {
		top := i * 2 * vertices
		for v := range vertices {
			c.writeString(0, top+2*v, wire{register: "q", index: v}.label())
		}
		for j, edge := range band {
			x := indent + 2*j
			for v := range vertices {
				c.setCell(x, top+2*v, '·')
			}
			low, high := vertexRange(edge)
			for y := 2 * low; y < 2*high; y++ {
				c.setCell(x, top+y, '│')
			}
			for v := range edge.Qubits() {
				c.setCell(x, top+2*v, '●')
			}
		}
	}
	return c.String()
}

func writeHypergraphSVG(w io.Writer, vertices int, edges []hsgs.Edge, caption string, options Options) error {
	const column, row, names = 18.0, 22.0, 34.0
	var s svgDocument
	left, top := float64(margin), s.drawHeading(options.Title, caption)+4
	bottom := top
	color := func(_ int, edge hsgs.Edge) string { return palette[(edge.Size()-1)%len(palette)] }
	if len(edges) <= maxOutlinedEdges {
		color = func(i int, _ hsgs.Edge) string { return palette[i%len(palette)] }
		side := s.drawOutlinedEdges(left, top, vertices, edges)
		left, top, bottom = left+side+margin, top+max(side-row*float64(vertices), 0)/2, top+side
	}
	perBand := max(int((float64(options.wrapWidth())-left-names-margin)/column), maxOutlinedEdges)
	width := names + column*float64(min(len(edges), perBand))
	for _, band := range splitBands(edges, perBand) {
		rowY := func(v int) float64 { return top + row*(float64(v)+0.5) }
		for v := range vertices {
			if v%2 == 0 {
				s.drawRect(left, rowY(v)-row/2, width+4, row, 4, fillStyle(paleGray))
			}
			s.drawMarkup(left+6, rowY(v), fontSize, darkGray, anchorStart, formatScript("q", strconv.Itoa(v), "", 1))
		}
		for i, edge := range band {
			x := left + names + column*(float64(i)+0.5)
			for v := range vertices {
				s.drawCircle(x, rowY(v), 2, fillStyle(lightGray))
			}
			low, high := vertexRange(edge)
			s.drawLine(x, rowY(low), x, rowY(high), strokeStyle(color(i, edge), 2))
			for v := range edge.Qubits() {
				s.drawCircle(x, rowY(v), 5, fillStyle(color(i, edge)))
			}
		}
		bottom = max(bottom, top+row*float64(vertices))
		top += row * float64(vertices+1)
	}
	return s.writeDocument(w, left+width+4+margin, bottom+margin, "A hypergraph: "+caption)
}

// drawOutlinedEdges draws the vertices on a circle, so that the convex hull of an edge
// contains no other vertex, and returns the side of the bounding square. An edge of one
// vertex is a ring, of two a line, and of more a rounded hull.
func (s *svgDocument) drawOutlinedEdges(left, top float64, vertices int, edges []hsgs.Edge) (side float64) {
	const vertexRadius, nearest, spacing = 14.0, 24.0, 6.0
	firstHull := slices.IndexFunc(edges, func(e hsgs.Edge) bool { return e.Size() > 2 })
	if firstHull < 0 {
		firstHull = len(edges)
	}
	reach := nearest + spacing*float64(len(edges)-firstHull)
	// A vertex must not overlap a hull that contains both of its neighbors.
	radius := min(max(100, (reach+vertexRadius)/(1-math.Cos(2*math.Pi/float64(max(vertices, 3))))), 400)
	side = 2 * (radius + reach)
	points := layoutCircle(vertices, radius)
	for i := range points {
		points[i] += complex(left+side/2, top+side/2)
	}
	for i, edge := range slices.Backward(edges) {
		var corners []point
		for v := range edge.Qubits() {
			corners = append(corners, points[v])
		}
		switch a, b, color := corners[0], corners[len(corners)-1], palette[i%len(palette)]; len(corners) {
		case 1:
			s.drawCircle(real(a), imag(a), vertexRadius+4.5, outlineStyle(white, color, 3))
		case 2:
			s.drawLine(real(a), imag(a), real(b), imag(b), strokeStyle(color, 3))
		default:
			s.drawRoundedHull(corners, nearest+spacing*float64(i-firstHull), tintStyle(color, 0.08, 2))
		}
	}
	for v, p := range points {
		s.drawCircle(real(p), imag(p), vertexRadius, fillStyle(darkGray))
		s.drawText(real(p), imag(p), fontSize, white, anchorMiddle, strconv.Itoa(v))
	}
	return side
}

// drawRoundedHull draws the convex polygon of the clockwise corners, offset outward by
// distance.
func (s *svgDocument) drawRoundedHull(corners []point, distance float64, style string) {
	outward := func(from, to point) point { return (to - from) * complex(0, -distance/cmplx.Abs(to-from)) }
	s.printf(`<path d="`)
	for i, corner := range corners {
		before, after := corners[(i+len(corners)-1)%len(corners)], corners[(i+1)%len(corners)]
		arcStart, arcEnd := corner+outward(before, corner), corner+outward(corner, after)
		s.printf("%c%v %vA%v %[4]v 0 0 1 %v %v", "ML"[min(i, 1)], real(arcStart), imag(arcStart), distance, real(arcEnd), imag(arcEnd))
	}
	s.printf("Z\" %s/>\n", style)
}
