package network

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// errOverBudget means that a search was abandoned, because it would need too many gates.
var errOverBudget = errors.New("the network exceeds its gate limit")

// scoreUnit is the fixed-point scale of scores. They are integers, so that equal states have equal scores.
const scoreUnit = 1 << 24

// The weights of the score, which were tuned on molecular Hamiltonians and Toffoli circuits.
const (
	proximityOffset, proximitySoftness = 0.3, 1.5
	urgencyScale                       = 1.5
	blockedUrgency                     = 0.6 // a further factor for any rotation that cannot run yet
	depthPenalty                       = scoreUnit / 10
	// maxDetour is how many gates beyond those of the nearest rotation a beam may spend without running one.
	maxDetour = 8
)

// search is a beam search for the entanglers that run the rotations of a region. All the states of a
// beam have the same gate count, and the best has made the most progress.
type search struct {
	*Graph
	*Region
	beamParams
	// proximity is the value of a pending rotation by the gates that it needs. It is convex, so that a
	// rotation that is nearly reduced is finished first.
	proximity []int64
	// urgency scales proximity by the number of rotations that must run first.
	urgency []int64

	history    []historyEntry
	candidates []candidate // best first
	visited    *scoreSet
	gains      [][16][2]int64 // by edge and the factors on it: the change of score if each end is toggled
}

// scoreSet is a direct-mapped set of the scores of earlier states.
type scoreSet [1 << 12]int64

// scoreSets recycles the sets, whose allocation would take longer than a small search.
var scoreSets = sync.Pool{New: func() any { return new(scoreSet) }}

type historyEntry struct {
	previous int32
	edge     uint16
	form     uint8
}

// candidate is a state of the beam followed by one entangler.
type candidate struct {
	historyEntry
	parent          int   // an index into the beam
	progress, score int64 // score is progress less the penalty for depth
}

// beamParams are the settings of one trial.
type beamParams struct {
	width           int
	urgencyExponent float64
	looksFar        bool
}

// getWindowSize returns how many rotations of r to look ahead to. The largest window pays only for a long region.
func (p beamParams) getWindowSize(r *Region) int {
	const minLongRegion = 512
	if p.looksFar && len(r.rotations) >= minLongRegion {
		return maxWindowSize
	}
	return maxWindowSize / 2
}

// urgencyExponents are the values that successive trials use. None is the best for every circuit.
var urgencyExponents = [...]float64{1.25, 1, 1.5, 0.85, 1.75}

func newBeamParams(width, trial int) beamParams {
	return beamParams{width, urgencyExponents[trial%len(urgencyExponents)], trial%2 == 1}
}

func newSearch(g *Graph, r *Region, params beamParams) *search {
	s := &search{Graph: g, Region: r, beamParams: params, gains: make([][16][2]int64, len(g.edges))}
	n := float64(len(g.neighbors))
	for gateCount := range 2*len(g.neighbors) + 1 {
		value := proximityOffset + math.Log((n+proximitySoftness)/(float64(gateCount)+proximitySoftness))
		s.proximity = append(s.proximity, int64(value*scoreUnit))
	}
	for blockerCount := range maxWindowSize + 1 {
		s.urgency = append(s.urgency, int64(scoreUnit*blockedUrgency*math.Pow(1+float64(blockerCount)/urgencyScale, -s.urgencyExponent)))
	}
	s.urgency[0] = scoreUnit
	return s
}

// findEntanglers returns entanglers after which every rotation has run. It returns errOverBudget as
// soon as their number is on course to exceed gateLimit.
func (s *search) findEntanglers(ctx context.Context, first *window, gateLimit int) ([]entangler, error) {
	s.visited = scoreSets.Get().(*scoreSet)
	defer scoreSets.Put(s.visited)
	clear(s.visited[:])
	n := len(s.neighbors)
	first.runReady(s.rotations, nil)
	beam, nextBeam := []*window{first}, []*window(nil)
	checkpoint, stalled := new(window), 0 // the first state to have run the most rotations
	checkpoint.copyFrom(first)
	for step := 0; ; step++ {
		for _, w := range beam {
			if len(w.rows) == 0 {
				return s.listEntanglers(w), nil
			}
			if w.countFinished() > checkpoint.countFinished() {
				checkpoint.copyFrom(w)
				stalled = 0
			}
		}
		if checkpoint.gateCount > min(gateLimit, 3*gateLimit*(checkpoint.countFinished()+n)/(2*len(s.rotations))) {
			return nil, errOverBudget
		}
		if step%64 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.candidates = s.candidates[:0]
		stalled++
		if _, distance := s.findNearest(checkpoint); stalled <= distance+maxDetour {
			for i, w := range beam {
				s.addCandidates(w, i)
			}
		}
		if len(s.candidates) == 0 { // the beam is at a local maximum, so its detour is discarded
			for finished := checkpoint.countFinished(); checkpoint.countFinished() == finished; {
				s.advance(checkpoint, s.findForcedStep(checkpoint))
			}
			beam, stalled = beam[:1], 0
			beam[0].copyFrom(checkpoint)
			continue
		}
		for len(nextBeam) < len(s.candidates) {
			nextBeam = append(nextBeam, new(window))
		}
		nextBeam = nextBeam[:len(s.candidates)]
		for i := range s.candidates {
			c, w := &s.candidates[i], nextBeam[i]
			w.copyFrom(beam[c.parent])
			s.advance(w, c.historyEntry)
			*s.findVisited(c.progress) = c.progress
		}
		beam, nextBeam = nextBeam, beam
	}
}

// advance applies one entangler to w, and runs the rotations that become ready.
func (s *search) advance(w *window, step historyEntry) {
	w.applyEntangler(s.getEntangler(step))
	w.runReady(s.rotations, nil)
	w.history, s.history = int32(len(s.history)), append(s.history, step)
}

func (s *search) findVisited(progress int64) *int64 {
	return &s.visited[uint64(progress)*0x9e3779b97f4a7c15>>52]
}

func (s *search) getEntangler(h historyEntry) entangler {
	return entangler{s.edges[h.edge], getAxes(int(h.form))}
}

func (s *search) listEntanglers(w *window) (gates []entangler) {
	for i := w.history; i >= 0; i = s.history[i].previous {
		gates = append(gates, s.getEntangler(s.history[i]))
	}
	slices.Reverse(gates)
	return gates
}

// addRow adds the effect of each entangler on r to s.gains, and returns the present value of r.
func (s *search) addRow(r *row, urgency int64) int64 {
	r.updateDistance(s.Graph)
	p, gateCount, improving := r.maskPair, int(r.gateCount), r.improving
	value := urgency * s.proximity[gateCount] / scoreUnit
	change := [2]int64{urgency*s.proximity[gateCount+1]/scoreUnit - value, urgency*s.proximity[max(gateCount-1, 0)]/scoreUnit - value}
	gains := s.gains[:len(s.edges)]
	for i, edge := range s.edges {
		a, b := edge[0]&63, edge[1]&63
		gain := &gains[i][(p.x>>a&1|p.z>>a&1<<1|p.x>>b&1<<2|p.z>>b&1<<3)&15]
		gain[0] += change[improving>>a&1]
		gain[1] += change[improving>>b&1]
	}
	return value
}

// sumGains returns the change of score under each form of entangler on one edge. An entangler toggles
// one end where the factor there is I or its own axis, and the other factor anticommutes with the other axis.
func sumGains(gains *[16][2]int64) (sums [entanglerFormCount]int64) {
	var totals [2][4]int64 // by end and the factor there: the sum over the other factor
	for own := range 4 {
		totals[0][own] = gains[own|4][0] + gains[own|8][0] + gains[own|12][0]
		totals[1][own] = gains[own<<2|1][1] + gains[own<<2|2][1] + gains[own<<2|3][1]
	}
	for a := 1; a < 4; a++ {
		for b := 1; b < 4; b++ {
			sums[3*a+b-4] = totals[0][0] - gains[b<<2][0] + totals[0][a] - gains[a|b<<2][0] +
				totals[1][0] - gains[a][1] + totals[1][b] - gains[a|b<<2][1]
		}
	}
	return sums
}

// addCandidates scores every entangler after w, and keeps the best.
func (s *search) addCandidates(w *window, parent int) {
	clear(s.gains)
	progress := int64(w.countFinished()) * s.proximity[0]
	for i := range w.rows {
		progress += s.addRow(&w.rows[i], s.urgency[bits.OnesCount64(w.rows[i].blockers)])
	}
	// Near the end, the images of X and Z count too, so that the final Clifford is cheap.
	if w.loaded == len(s.rotations) {
		urgency := s.urgency[len(w.rows)] / 2
		for q := range s.clifford {
			for k := range s.clifford[q] {
				progress += s.addRow(&row{maskPair: w.conjugateInput(toMaskPair(&s.clifford[q][k]))}, urgency) - urgency*s.proximity[len(s.clifford)/2]/scoreUnit
			}
		}
	}
	depth, totalDepth := int32(w.schedule.getDepth()), int64(0)
	for _, d := range w.schedule {
		totalDepth += int64(d)
	}
	totalPenalty := depthPenalty / int64(len(w.schedule)) // so that the mean depth counts as much as the largest
	for i, edge := range s.edges {
		finish := w.schedule.getFinish(edge)
		penalty := depthPenalty*int64(max(depth, finish)) + totalPenalty*(totalDepth+int64(2*finish-w.schedule[edge[0]]-w.schedule[edge[1]]))
		for form, gain := range sumGains(&s.gains[i]) {
			if score := progress + gain - penalty; gain != 0 && (len(s.candidates) < s.width || score > s.candidates[s.width-1].score) {
				s.insertCandidate(candidate{historyEntry{w.history, uint16(i), uint8(form)}, parent, progress + gain, score})
			}
		}
	}
}

// insertCandidate adds c in order, unless its state is a duplicate. Equal progress identifies the
// states that differ only by one-qubit gates.
func (s *search) insertCandidate(c candidate) {
	if *s.findVisited(c.progress) == c.progress {
		return
	}
	position := len(s.candidates)
	for i := range s.candidates {
		other := &s.candidates[i]
		if other.score < c.score {
			position = min(position, i)
		}
		if other.progress == c.progress {
			if position <= i {
				copy(s.candidates[position+1:i+1], s.candidates[position:i])
				s.candidates[position] = c
			}
			return
		}
	}
	s.candidates = slices.Insert(s.candidates[:min(len(s.candidates), s.width-1)], position, c)
}

// findForcedStep returns the best entangler that shortens a nearest rotation of w. It guarantees
// progress where the score has a local maximum.
func (s *search) findForcedStep(w *window) (best historyEntry) {
	clear(s.gains)
	for i := range w.rows {
		s.addRow(&w.rows[i], s.urgency[bits.OnesCount64(w.rows[i].blockers)])
	}
	nearest, distance := s.findNearest(w)
	bestGain := int64(math.MinInt64)
	for i, edge := range s.edges {
		for form, gain := range sumGains(&s.gains[i]) {
			if gain <= bestGain {
				continue
			}
			after := nearest
			after.applyEntangler(entangler{edge, getAxes(form)}.getMasks())
			if gateCount, _ := s.measureSupport(after.x | after.z); gateCount < distance {
				best, bestGain = historyEntry{w.history, uint16(i), uint8(form)}, gain
			}
		}
	}
	return best
}

// findNearest returns the unblocked rotation of w that needs the fewest gates, and their number.
func (s *search) findNearest(w *window) (nearest maskPair, distance int) {
	distance = math.MaxInt
	for i := range w.rows {
		if r := &w.rows[i]; r.blockers == 0 {
			if r.updateDistance(s.Graph); int(r.gateCount) < distance {
				nearest, distance = r.maskPair, int(r.gateCount)
			}
		}
	}
	return nearest, distance
}
