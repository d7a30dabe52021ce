package draw

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestLayoutKeepsNeighborsCloseAndOthersApart(t *testing.T) {
	// Numbered in steps of 7, none of these is a lattice as IBM would number it.
	const n = 36
	ring, grid, parts := make(graph, n), make(graph, n), make(graph, n)
	join := func(g graph, a, b int) {
		a, b = 7*a%n, 7*b%n
		g[a], g[b] = append(g[a], b), append(g[b], a)
	}
	for v := range n {
		join(ring, v, (v+1)%n)
		if v%6 < 5 {
			join(grid, v, v+1)
		}
		if v < n-6 {
			join(grid, v, v+6)
		}
		if v%18 > 0 {
			join(parts, v, v-1)
		}
	}
	for name, g := range map[string]graph{"ring": ring, "grid": grid, "two parts": parts} {
		positions, lattice := g.computeLayout()
		if lattice {
			t.Errorf("%s was classified as a lattice", name)
		}
		for v, p := range positions {
			for _, u := range g[v] {
				if d := cmplx.Abs(p - positions[u]); d > 1.6 {
					t.Errorf("%s: neighbors %d and %d are %.2f apart", name, v, u, d)
				}
			}
			for u, q := range positions[:v] {
				if d := cmplx.Abs(p - q); !(d > 0.7) {
					t.Errorf("%s: %d and %d are %.2f apart", name, v, u, d)
				}
			}
		}
	}
}

func TestFormatAngle(t *testing.T) {
	for angle, expected := range map[float64]string{
		0: "0", math.Pi: "π", -math.Pi / 2: "-π/2", 2 * math.Pi: "2π", 5 * math.Pi / 6: "5π/6", math.Pi / 1024: "π/1024",
		1.5708: "1.57", 1e-12: "1e-12", 1e300: "1e+300",
	} {
		if got := formatAngle(angle); got != expected {
			t.Errorf("%v: got %s, expected %s", angle, got, expected)
		}
	}
}
