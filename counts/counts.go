// Package counts holds the outcome [Table] of simulators and devices, reads a device's
// results, and estimates a neuron's activation from them with a confidence interval.
//
// [Read] accepts JSON in any of these forms:
//
//	{"0": 7, "1": 3}                  Qiskit's get_counts(); keys may be hexadecimal
//	{"counts": {…}}                   qneuron run --json
//	[{…}, {…}]                        one of those for each circuit of a batch
//	{"0001.qasm": {…}, …}             the same by name, in any order
//	{"results": [{"data": {"c": {"samples": ["0x1", …]}}}]}    IBM's REST API
//
// It also accepts the single quotes with which Python prints a dictionary, the results of
// IBM's executor program, a PrimitiveResult that Qiskit's RuntimeEncoder saved, and CSV
// with the columns [circuit,]outcome,count, in that order unless a header names them.
package counts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// Counts is the result of one circuit, as read from a file.
type Counts struct {
	// Name is the key under which the file stores these counts, if it has one.
	Name string
	// Position is where they start, as FILE:LINE:COLUMN.
	Position string
	// Outcomes holds the shot count of each outcome.
	Outcomes Table[int]

	fields []field // the space-separated parts of a key, from the left
}

// field describes one register, as far as the file specifies it.
type field struct {
	name      string // empty if unknown
	width     int
	isMinimum bool // hexadecimal omits leading zeros, so the register may be wider
}

// setOutcomes fills c from shotsByKey, whose keys are bit strings with the given fields.
func (c *Counts) setOutcomes(fields []field, shotsByKey map[string]int) {
	var format KeyFormat
	for _, f := range slices.Backward(fields) {
		format.Registers = append(format.Registers, circuit.Register{Name: f.name, First: format.BitCount, Size: f.width})
		format.BitCount += f.width
	}
	c.fields, c.Outcomes = fields, NewTable[int](format, len(shotsByKey))
	for key, shotCount := range shotsByKey {
		outcome, _ := format.Parse(key)
		c.Outcomes.Append(outcome, shotCount)
	}
	_ = c.Outcomes.Normalize(context.Background()) // fails only on cancellation
}

// Shots returns the total number of shots.
func (c Counts) Shots() (total int) {
	for _, shotCount := range c.Outcomes.Values() {
		total += shotCount
	}
	return total
}

// FromTable returns the counts of a simulation.
func FromTable(outcomes Table[int]) Counts {
	return Counts{Outcomes: outcomes, fields: listFields(outcomes.format.Registers)}
}

// Add returns the sum of c and other, which must be empty or have the same registers.
func (c Counts) Add(other Counts) (Counts, error) {
	if other.Outcomes.Len() == 0 {
		return c, nil
	}
	if !slices.Equal(c.fields, other.fields) {
		return c, fmt.Errorf("%s: cannot add counts of %s to counts of %s", c.Position, formatFields(c.fields), formatFields(other.fields))
	}
	shotsByKey := c.Outcomes.Map()
	for key, shotCount := range other.Outcomes.All() {
		shotsByKey[key] += shotCount
	}
	c.setOutcomes(c.fields, shotsByKey)
	return c, nil
}

// Register returns the marginal counts of the named classical register of executed.
// It fails if the register widths show that c comes from another circuit.
func (c Counts) Register(executed *circuit.Circuit, name string) (Counts, error) {
	index := slices.IndexFunc(executed.ClbitRegisters(), func(r circuit.Register) bool { return r.Name == name })
	if index < 0 {
		return Counts{}, fmt.Errorf("the circuit has no register %s", name)
	}
	return c.selectRegisters(executed, index, 1)
}

// Align returns c with Qiskit's keys for executed: all its registers, in their order and
// at their full width.
func (c Counts) Align(executed *circuit.Circuit) (Counts, error) {
	return c.selectRegisters(executed, 0, len(executed.ClbitRegisters()))
}

// selectRegisters returns the marginal counts of count registers of executed, from the index first on.
func (c Counts) selectRegisters(executed *circuit.Circuit, first, count int) (Counts, error) {
	fields := listFields(executed.ClbitRegisters()[first:][:count])
	fieldIndices, bitOffsets := make([]int, count), make([]int, count)
	for i := range fields {
		var ok bool
		if fieldIndices[i], bitOffsets[i], ok = c.locateRegister(executed, first+count-1-i); !ok {
			return Counts{}, fmt.Errorf("%s: the counts belong to another circuit: they have %s, but the circuit measures %s",
				c.Position, formatFields(c.fields), formatFields(listFields(executed.ClbitRegisters())))
		}
	}
	shotsByKey, selected := map[string]int{}, make([]string, count)
	for key, shotCount := range c.Outcomes.All() {
		parts := strings.Split(key, " ")
		for i, f := range fields {
			bits := padLeft(parts[fieldIndices[i]], bitOffsets[i]+f.width)
			selected[i] = bits[len(bits)-bitOffsets[i]-f.width:][:f.width]
		}
		shotsByKey[strings.Join(selected, " ")] += shotCount
	}
	c.setOutcomes(fields, shotsByKey)
	return c, nil
}

// locateRegister returns the field that holds the register of executed with the given
// index, and the offset of the register's bit 0 from the right end of that field.
func (c Counts) locateRegister(executed *circuit.Circuit, index int) (fieldIndex, bitOffset int, ok bool) {
	registers := executed.ClbitRegisters()
	register := registers[index]
	switch {
	case len(c.fields) == 0:
		return 0, 0, false
	case c.fields[0].name != "":
		fieldIndex = slices.IndexFunc(c.fields, func(f field) bool { return f.name == register.Name })
		return fieldIndex, 0, fieldIndex >= 0 && c.fields[fieldIndex].matchesSize(register.Size)
	case len(c.fields) > 1:
		return len(registers) - 1 - index, 0,
			slices.EqualFunc(c.fields, listFields(registers), func(actual, expected field) bool { return actual.matchesSize(expected.width) })
	}
	// A single field is either all registers concatenated, or the requested one alone.
	if c.fields[0].matchesSize(executed.Clbits()) {
		return 0, register.First, true
	}
	return 0, 0, c.fields[0].matchesSize(register.Size)
}

func (f field) matchesSize(size int) bool { return f.width == size || f.isMinimum && f.width < size }

func listFields(registers []circuit.Register) (fields []field) {
	for _, r := range slices.Backward(registers) {
		fields = append(fields, field{name: r.Name, width: r.Size})
	}
	return fields
}

func formatFields(fields []field) string {
	var declarations []string
	for _, f := range fields {
		declarations = append(declarations, fmt.Sprintf("%s[%d]", cmp.Or(f.name, "bit"), f.width))
	}
	return strings.Join(declarations, " ")
}

func padLeft(bits string, width int) string {
	return strings.Repeat("0", max(width-len(bits), 0)) + bits
}
