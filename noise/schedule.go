package noise

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// task is a scheduled instruction or If block. An If occupies the qubits of both branches for the
// duration of the longer one.
type task struct {
	op              circuit.Op
	qubits, clbits  []int
	start, duration float64
	branches        [2][]task
}

// readTasks reads from operation i to the end of the enclosing branch, and returns the index of the
// Else or End there. The markers of named blocks are dropped.
func (m *noiseBuilder) readTasks(i int) (tasks []task, end int) {
	for blockDepth := 0; i < m.source.Len(); i++ {
		switch op := m.source.At(i); {
		case op.Gate == circuit.Begin:
			blockDepth++
		case op.Gate == circuit.End && blockDepth > 0:
			blockDepth--
		case op.Gate == circuit.End, op.Gate == circuit.Else:
			return tasks, i
		case op.Cond != nil:
			var t task
			t, i = m.readIf(i)
			tasks = append(tasks, t)
		default:
			tasks = append(tasks, m.newTask(op))
		}
	}
	return tasks, i
}

func (m *noiseBuilder) newTask(op circuit.Op) task {
	t := task{op: op, qubits: slices.Collect(op.Qubits()), duration: m.getDuration(&op)}
	switch op.Gate {
	case circuit.Delay:
		t.duration = op.Params[0]
	case circuit.Store:
		addClbits := func(first, width int) {
			for k := range width {
				t.clbits = append(t.clbits, first+k)
			}
		}
		op.VisitClbits(addClbits, addClbits)
	case circuit.Measure:
		t.clbits = []int{op.Clbit}
	}
	return t
}

func (m *noiseBuilder) readIf(i int) (t task, end int) {
	t.op = m.source.At(i)
	for k := range t.op.Cond.Width {
		t.clbits = append(t.clbits, t.op.Cond.First+k)
	}
	t.branches[0], end = m.readTasks(i + 1)
	if end < m.source.Len() && m.source.At(end).Gate == circuit.Else {
		t.branches[1], end = m.readTasks(end + 1)
	}
	for _, branch := range t.branches {
		t.duration = max(t.duration, m.scheduleTasks(branch, false))
		for _, inner := range branch {
			t.qubits, t.clbits = append(t.qubits, inner.qubits...), append(t.clbits, inner.clbits...)
		}
	}
	slices.Sort(t.qubits)
	t.qubits = slices.Compact(t.qubits)
	return t, end
}

// scheduleTasks sets the start time of each task, and returns the total duration. ALAP is computed as
// ASAP in reversed time.
func (m *noiseBuilder) scheduleTasks(tasks []task, endsCircuit bool) (duration float64) {
	order := slices.All(tasks)
	if m.Schedule == ALAP {
		order = slices.Backward(tasks)
	}
	qubitEndTimes, clbitEndTimes := map[int]float64{}, map[int]float64{}
	for i := range order {
		t := &tasks[i]
		t.start = max(latestEndTime(qubitEndTimes, t.qubits), latestEndTime(clbitEndTimes, t.clbits))
		if m.Schedule == ALAP && endsCircuit && t.op.Gate == circuit.Measure && t.start == 0 {
			t.duration = 0 // so that the final measurements start together
		}
		end := t.start + t.duration
		for _, q := range t.qubits {
			qubitEndTimes[q] = end
		}
		for _, clbit := range t.clbits {
			clbitEndTimes[clbit] = end
		}
		duration = max(duration, end)
	}
	if m.Schedule == ALAP {
		for i := range tasks {
			tasks[i].start = duration - tasks[i].start - tasks[i].duration
		}
	}
	return duration
}

func latestEndTime(endTimes map[int]float64, wires []int) (time float64) {
	for _, wire := range wires {
		time = max(time, endTimes[wire])
	}
	return time
}
