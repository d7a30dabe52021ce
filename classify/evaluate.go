package classify

import (
	"context"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// Confusion is a confusion matrix: row counts indexed by true class, then by predicted class.
type Confusion [][]int

// Compare counts predictions against the true labels of the same rows.
func (c *Classifier) Compare(predictions []Prediction, labels []string) (Confusion, error) {
	if len(labels) != len(predictions) {
		return nil, fmt.Errorf("%d predictions have %d labels", len(predictions), len(labels))
	}
	m := make(Confusion, len(c.Classes()))
	for class := range m {
		m[class] = make([]int, len(m))
	}
	for i, label := range labels {
		class := c.ClassOf(label)
		if class < 0 {
			return nil, fmt.Errorf("row %d has the label %q, which the model was not trained on", i+1, label)
		}
		m[class][predictions[i].Class]++
	}
	return m, nil
}

// Score classifies a labeled set with activations from backend, and returns the confusion
// matrix.
func (c *Classifier) Score(ctx context.Context, backend perceptron.Backend, set *dataset.Set, seed uint64) (Confusion, error) {
	predictions, err := c.PredictSet(ctx, backend, set, seed)
	if err != nil {
		return nil, err
	}
	return c.Compare(predictions, set.Labels)
}

// RowCount returns the number of rows counted.
func (m Confusion) RowCount() (rows int) {
	for class := range m {
		rows += m.countRows(class)
	}
	return rows
}

func (m Confusion) countRows(class int) (rows int) {
	for _, count := range m[class] {
		rows += count
	}
	return rows
}

// CorrectCount returns the number of correctly predicted rows.
func (m Confusion) CorrectCount() (correct int) {
	for class := range m {
		correct += m[class][class]
	}
	return correct
}

// Accuracy returns the fraction of correctly predicted rows.
func (m Confusion) Accuracy() float64 { return float64(m.CorrectCount()) / float64(m.RowCount()) }

// AccuracyInterval returns the 95% Wilson score interval of the accuracy.
func (m Confusion) AccuracyInterval() (low, high float64) {
	return stats.Wilson(m.CorrectCount(), m.RowCount())
}

// BalancedAccuracy returns the mean recall of the classes that occur.
func (m Confusion) BalancedAccuracy() float64 {
	sum, present := 0.0, 0.0
	for class := range m {
		if rows := m.countRows(class); rows > 0 {
			sum += float64(m[class][class]) / float64(rows)
			present++
		}
	}
	return sum / present
}

// CurvePoint holds the balanced accuracies after an epoch. HeldOut is nil if no rows were held out.
type CurvePoint struct {
	Epoch    int      `json:"epoch"`
	Training float64  `json:"training"`
	HeldOut  *float64 `json:"held_out,omitempty"`
}

// ComputeCurve returns the learning curve of the run that r.HeldOut measures, sampled at up to about
// 50 epochs from epoch 0.
func (r *Result) ComputeCurve(ctx context.Context) ([]CurvePoint, error) {
	const maxPoints = 50
	var epochs []int
	for _, history := range r.validationRun.histories {
		for _, s := range history {
			epochs = append(epochs, s.epoch)
		}
	}
	slices.Sort(epochs)
	epochs = slices.Compact(epochs)
	var curve []CurvePoint
	for i, epoch := range epochs {
		if i%(len(epochs)/maxPoints+1) != 0 && i != len(epochs)-1 {
			continue
		}
		c, scores := r.validationRun.getClassifierAt(epoch), [2]*float64{}
		for subset, set := range []*dataset.Set{r.trainingSet, r.heldOutSet} {
			if set == nil {
				continue
			}
			m, err := c.Score(ctx, perceptron.Formula{}, set, 0)
			if err != nil {
				return nil, err
			}
			scores[subset] = new(m.BalancedAccuracy())
		}
		curve = append(curve, CurvePoint{epoch, *scores[0], scores[1]})
	}
	return curve, nil
}
