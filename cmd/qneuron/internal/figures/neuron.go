package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

// Theory holds the parameters for a table of theory. An empty one
// defaults to a range that covers the whole curve.
type Theory struct {
	Inputs, Patterns                                    []int
	Kappa, Lambda, Temperature, Load, Overlap, BitError []float64

	Count    bool // add Cover's exact count
	Binary   bool // weights are ±1
	AllOnes  bool // the quadratic neuron's labels are all 1
	Breaking bool // find where replica symmetry breaks
}

// Neuron tabulates the claims on the named neuron's capacity or, given Load,
// Overlap or Breaking, the replica solution below capacity.
func (p Theory) Neuron(ctx context.Context, name string) (*Table, error) {
	given, defaults := p.Kappa, Steps(0, 3, 0.25)
	if name == "sine" {
		given, defaults = p.Lambda, Steps(0, 8, 0.5)
	} else if p.AllOnes {
		defaults = defaults[1:] // at 0 the capacity is infinite
	}
	model := Models[name]
	if p.Load != nil || p.Overlap != nil || p.Breaking {
		return p.tabulateSaddlePoints(ctx, name, newParameter(model.Parameter, given, model.Typical))
	}
	return p.tabulateClaims(ctx, name, newParameter(model.Parameter, given, defaults...))
}

// newModelTable returns an empty table about the named model.
func (p Theory) newModelTable(name string) *Table {
	t := &Table{model: Models[name], title: Models[name].title}
	if p.AllOnes {
		t.title += ", all labels 1"
	}
	if p.Binary {
		t.title += ", ±1 weights"
	}
	return t
}

func (p Theory) newModel(name string, r row) (capacity.Model, error) {
	value := r.getNumber(Models[name].Parameter)
	if p.AllOnes {
		return capacity.Quadratic{Kappa: value, AllOnes: true}, nil
	}
	return capacity.NewModel(name, value)
}

func (p Theory) tabulateClaims(ctx context.Context, name string, values parameter) (*Table, error) {
	t := p.newModelTable(name)
	t.columns = slices.Concat([]string{values.column}, claimColumns, []string{"reconstructed_slope", "replica_slope"})
	t.y = newAxis("load")
	t.y.Log = name == "sine" && !p.Binary
	switch {
	case p.Binary:
		t.Remarks = []string{"With ±1 weights, replica is the load at which the entropy reaches 0, and bound is the annealed bound."}
	case name == "sign":
		t.Remarks = []string{"For the sign model the replica value is the capacity."}
	default:
		t.Remarks = []string{"For the quadratic and sine models no theory here is the capacity, which lies below both replica and bound."}
	}
	_, err := t.computeRows(ctx, func(r row) error {
		model, err := p.newModel(name, r)
		if err != nil {
			return err
		}
		var errs [2]error
		if sine, isSine := model.(capacity.Sine); isSine && !p.Binary {
			_, r["reconstructed_slope"], errs[0] = sine.Reconstructed()
			r["replica_slope"], errs[1] = sine.ReplicaSlope()
		}
		return cmp.Or(r.addClaims(model, p.Binary), errs[0], errs[1])
	}, values)
	for _, kind := range claimKinds {
		if t.hasColumn(string(kind)) {
			t.lines = append(t.lines, newLine(kind, string(kind)))
		}
	}
	return t, err
}

func (p Theory) tabulateSaddlePoints(ctx context.Context, name string, values parameter) (*Table, error) {
	given, found, grid := "overlap", "load", []parameter{values}
	solve := func(n capacity.Neuron, _ float64) (capacity.Saddle, error) { return capacity.SymmetryBreaking(n) }
	switch {
	case p.Load != nil:
		given, found, grid, solve = "load", "overlap", append(grid, newParameter("load", p.Load)), capacity.SaddleAtLoad
	case p.Overlap != nil:
		grid, solve = append(grid, newParameter("overlap", p.Overlap)), capacity.SaddleAt
	}
	t := p.newModelTable(name)
	t.columns = []string{values.column, given, found, "entropy", "instability", "kind", breaksBound}
	t.y, t.lines = newAxis(found), []line{newLine(capacity.KindReplica, found)}
	t.Remarks = []string{"Replica symmetry is stable while instability is below 1."}
	return t.computeRows(ctx, func(r row) error {
		model, err := p.newModel(name, r)
		if err != nil {
			return err
		}
		s, err := solve(model.(capacity.Neuron), r.getNumber(given))
		claims, claimsErr := capacity.ClaimsOn(model, false)
		if err := cmp.Or(err, claimsErr); err != nil {
			return fmt.Errorf("at %s %g: %w", values.column, model.Parameter(), err)
		}
		r["load"], r["overlap"], r["entropy"], r["instability"] = s.Load, s.Overlap, s.Entropy, s.Instability
		r["kind"], r[breaksBound] = capacity.KindReplica, nil
		if claims.RulesOut(s.Load) {
			r[breaksBound] = "load"
		}
		return nil
	}, grid...)
}

// tabulateFunction tabulates one function of one parameter.
func tabulateFunction(ctx context.Context, title string, kind capacity.Kind, column string, f func(float64) (float64, error), given parameter) (*Table, error) {
	t := &Table{columns: []string{given.column, column, "kind"}, title: title, y: newAxis(column), lines: []line{newLine(kind, column)}}
	return t.computeRows(ctx, func(r row) (err error) {
		r["kind"] = kind
		r[column], err = f(r.getNumber(given.column))
		return err
	}, given)
}

// Margin tabulates the classical neuron's widest margin at each Load.
func (p Theory) Margin(ctx context.Context) (*Table, error) {
	return tabulateFunction(ctx, "Widest margin of the classical neuron", capacity.KindReplica, "kappa", capacity.MarginAt, newParameter("load", p.Load, Steps(0.1, 2, 0.1)...))
}

// Cover tabulates the fraction of the labelings that a plane separates.
func (p Theory) Cover(ctx context.Context) (*Table, error) {
	t := &Table{
		columns: []string{"inputs", "patterns", "load", "fraction", "kind", "count"},
		title:   "Cover's count", y: chart.Axis{Label: "separable fraction of the labelings"},
		lines: []line{newLine(capacity.KindPublished, "fraction")},
	}
	if p.Inputs == nil {
		p.Inputs = []int{10}
	}
	return t.computeRows(ctx, func(r row) (err error) {
		n, patterns := r["inputs"].(int), r["patterns"].(int)
		r["load"], r["kind"] = float64(patterns)/float64(n), capacity.KindPublished
		if r["fraction"], err = capacity.CoverFraction(patterns, n); err != nil || !p.Count {
			return err
		}
		count, err := capacity.CoverCount(patterns, n)
		r["count"] = count.String() // as text, since a JSON reader would round a number
		return err
	}, newParameter("inputs", p.Inputs), newParameter("patterns", p.Patterns, listPatternCounts(max(slices.Max(p.Inputs), 1), 10)...))
}

// listPatternCounts returns pattern counts up to load 4, about perLoad of them for each unit of load.
func listPatternCounts(inputs, perLoad int) (patterns []int) {
	step := (inputs + perLoad - 1) / perLoad
	for p := step; p <= 4*inputs; p += step {
		patterns = append(patterns, p)
	}
	return patterns
}
