package sim

// gateProgressFraction returns the fraction of the progress assigned to gates. The rest is assigned to
// writing the state.
func (s *simulation) gateProgressFraction() float64 {
	if s.State != nil {
		return 0.5
	}
	return 1
}

// addProgress adds fraction to the completed fraction, and reports it to Options.Progress.
func (s *simulation) addProgress(fraction float64) {
	if s.Progress == nil {
		return
	}
	s.progressMu.Lock()
	defer s.progressMu.Unlock()
	s.progressFraction = min(s.progressFraction+fraction, 1)
	s.reportedFraction = max(s.reportedFraction, s.progressFraction)
	s.Progress(s.reportedFraction)
}

// newProgressStage returns a progress callback for a stage that makes up fraction of the simulation.
// The callback takes the stage's own completion, from 0 to 1.
func (s *simulation) newProgressStage(fraction float64) func(done float64) {
	reported := 0.0
	return func(done float64) {
		s.addProgress(fraction * (done - reported))
		reported = done
	}
}
