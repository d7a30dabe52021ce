package chart

import (
	"reflect"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func TestGreekLettersHaveTheirOwnOutlines(t *testing.T) {
	face := font.DefaultCache.Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, 10)
	origin := vg.Point{X: 100, Y: 50}
	kappa := traceText(face, origin, " κ")
	if len(kappa) == 0 || reflect.DeepEqual(kappa, traceText(face, origin, " λ")) {
		t.Fatalf("κ has the outline %v, which is empty or that of λ", kappa)
	}
	for _, component := range kappa {
		if p := component.Pos.Sub(origin); p.X < face.Width(" ") || p.X > face.Width(" κ")+1 || p.Y < -1 || p.Y > 10 {
			t.Errorf("the point %v lies outside the glyph's box", p)
		}
	}
}
