package counts

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/text"
)

// IBM allows ten million shots per job, which take about 70 MB as samples.
const (
	maxBytes       = 256 << 20
	maxPackedBytes = 160 << 20 // of one register after decompression: ten million shots of 128 bits
	maxShots       = 1 << 40   // per outcome, so that no sum overflows
	// maxKeyBytes bounds the outcomes as bit strings, since one wide hexadecimal
	// sample would widen all the others.
	maxKeyBytes = 1<<31 - 1
	// memoryPerByte is the memory that parsing takes for each byte of input.
	memoryPerByte = 10
)

// Load is [Read] for a file.
func Load(path string) ([]Counts, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(path, file)
}

// Read returns the counts of each circuit in r, in order. Errors start with
// name, line and column.
func Read(name string, r io.Reader) ([]Counts, error) {
	data, err := memory.ReadAll(text.NewReader(r), maxBytes, memoryPerByte)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s, readFormat := &source{name: name, data: data}, (*source).readCSV
	if trimmed := bytes.TrimSpace(data); len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') {
		readFormat = (*source).readJSON
	}
	all, err := readFormat(s)
	if err == nil && len(all) == 0 {
		err = s.errorf(0, "the file contains no counts, as JSON or as CSV with the columns outcome and count")
	}
	return all, err
}

func (s *source) readJSON() (all []Counts, err error) {
	if !bytes.ContainsRune(s.data, '"') {
		s.data = bytes.ReplaceAll(s.data, []byte("'"), []byte(`"`))
	}
	roots, err := s.readRoots()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		for result := range s.splitBatch(root) {
			c, err := s.readResult(result)
			if err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	return all, nil
}

// listMembers returns the members of object, or none if it is not an object.
func (s *source) listMembers(object node) []node {
	return slices.Collect(s.iterateChildren(s.unwrapTagged(object), '{'))
}

// unwrapTagged returns the content of {"__type__": …, "__value__": …}, in which Qiskit
// saves a Python object, and otherwise n itself.
func (s *source) unwrapTagged(n node) node {
	if bytes.Contains(n.value[:min(len(n.value), 256)], []byte(`"__`)) {
		if content, ok := findMember(slices.Collect(s.iterateChildren(n, '{')), "__value__"); ok {
			return content
		}
	}
	return n
}

// splitBatch yields the values in root that each hold the result of one circuit.
func (s *source) splitBatch(root node) iter.Seq[node] {
	if root.value.Kind() == '[' {
		return s.iterateChildren(root, '[')
	}
	members := s.listMembers(root)
	for _, key := range [...]string{"results", "pub_results", "data"} {
		if results, _ := findMember(members, key); results.value.Kind() == '[' {
			return s.iterateChildren(results, '[')
		}
	}
	isSingle := slices.ContainsFunc(members, func(m node) bool { return m.key == "counts" || m.key == "data" })
	if isSingle || len(members) == 0 || members[0].value.Kind() != '{' {
		members = []node{root}
	}
	return slices.Values(members)
}

// readResult reads the result of one circuit.
func (s *source) readResult(n node) (Counts, error) {
	name, offset, members, readOutcomes := n.key, n.offset, s.listMembers(n), s.readHistogram
	// The registers are under "data" for the sampler, under "results" for the executor,
	// and under "data" and then "fields" as Qiskit saves them.
	for _, key := range [...]string{"data", "results", "fields"} {
		if inner, ok := findMember(members, key); ok && !isRegister(inner) {
			n, members, readOutcomes = inner, s.listMembers(inner), s.readSamples
		}
	}
	if histogram, ok := findMember(members, "counts"); ok && !isRegister(histogram) {
		n, members, readOutcomes = histogram, s.listMembers(histogram), s.readHistogram
	}
	if n.value.Kind() != '{' {
		return Counts{}, s.errorf(n.offset, `expected counts such as {"0": 7, "1": 3}`)
	}
	return s.buildCounts(name, offset, members, readOutcomes)
}

// registerPrefix matches the start of one register's shots, in each format. It distinguishes a
// register that is named data, results, fields or counts from the container of that name.
var registerPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\s*"(samples"\s*:\s*\[|num_bits"\s*:\s*\d|(dtype|data)"\s*:\s*"|__type__"\s*:\s*"BitArray")`)
})

func isRegister(n node) bool { return registerPrefix().Match(n.value[:min(len(n.value), 256)]) }

func (s *source) buildCounts(name string, offset int, members []node, readOutcomes func([]node) ([]field, map[string]int, error)) (Counts, error) {
	c := Counts{Name: name, Position: s.formatPosition(offset)}
	if len(members) > 0 {
		fields, shotsByKey, err := readOutcomes(members)
		if err != nil {
			return c, err
		}
		c.setOutcomes(fields, shotsByKey)
	}
	if c.Shots() == 0 {
		return c, s.errorf(offset, "the counts contain no shots")
	}
	return c, nil
}

// readHistogram reads the members of an object that maps outcomes to shot counts.
func (s *source) readHistogram(members []node) (fields []field, shotsByKey map[string]int, err error) {
	outcomes := make([]outcome, len(members))
	for i, member := range members {
		outcomes[i] = outcome{member.key, member.offset}
	}
	if strings.HasPrefix(members[0].key, "0x") {
		fields = make([]field, 1)
		fields[0], err = s.convertHexadecimal(outcomes, 0)
	} else {
		fields, err = s.checkBinary(outcomes)
	}
	if err != nil {
		return nil, nil, err
	}
	shotsByKey = make(map[string]int, len(members))
	for i, member := range members {
		shotCount, ok := parseCount(member)
		if !ok {
			return nil, nil, s.errorf(member.offset, "outcome %q has the value %.40s, expected a shot count from 0 to 2^40",
				member.key, bytes.Join(bytes.Fields(member.value), []byte(" ")))
		}
		if shotsByKey[outcomes[i].key] = shotCount; len(shotsByKey) == i {
			return nil, nil, s.errorf(member.offset, "duplicate outcome %q", member.key)
		}
	}
	return fields, shotsByKey, nil
}

// outcome is a histogram key or a sample, with the offset of its first occurrence.
type outcome struct {
	key    string
	offset int
}

// parseCount parses an integer from 0 to maxShots, which may be written as 2.0 or 1e3.
func parseCount(n node) (int, bool) {
	value, err := strconv.ParseFloat(string(n.value), 64)
	return int(value), err == nil && value >= 0 && value <= maxShots && value == math.Trunc(value)
}

// checkBinary checks that the outcomes are bit strings with equal register widths, and returns those.
func (s *source) checkBinary(outcomes []outcome) (shape []field, err error) {
	var fields []field
	for i, o := range outcomes {
		fields = fields[:0]
		for bits := range strings.SplitSeq(o.key, " ") {
			if bits == "" || strings.Trim(bits, "01") != "" {
				return nil, s.errorf(o.offset, `%q is not an outcome such as "0110" or "0x6"`, o.key)
			}
			fields = append(fields, field{width: len(bits)})
		}
		if i == 0 {
			shape = slices.Clone(fields)
		} else if !slices.Equal(fields, shape) {
			return nil, s.errorf(o.offset, "outcome %q differs in width from %q", o.key, outcomes[0].key)
		}
	}
	return shape, nil
}

// convertHexadecimal rewrites the outcomes as bit strings of the given width or, if
// width is 0, as wide as the largest value.
func (s *source) convertHexadecimal(outcomes []outcome, width int) (field, error) {
	f, value := field{width: max(width, 1), isMinimum: width == 0}, new(big.Int)
	for i, o := range outcomes {
		digits, prefixed := strings.CutPrefix(o.key, "0x")
		if _, ok := value.SetString(digits, 16); !ok || !prefixed || value.Sign() < 0 {
			return f, s.errorf(o.offset, `%.40q is not an outcome such as "0x6"`, o.key)
		}
		if value.BitLen() > f.width && !f.isMinimum {
			return f, s.errorf(o.offset, "%s does not fit in %d bits", o.key, width)
		}
		outcomes[i].key, f.width = value.Text(2), max(f.width, value.BitLen())
		if f.width > maxKeyBytes/len(outcomes) {
			return f, s.errorf(o.offset, "%d outcomes of %d bits exceed the limit of 2^31 bits", len(outcomes), f.width)
		}
	}
	for i, o := range outcomes {
		outcomes[i].key = padLeft(o.key, f.width)
	}
	return f, nil
}

// column holds the value of one register in each shot.
type column struct {
	field
	distinct []outcome
	shots    []int32 // indices into distinct
}

// appendShot appends a shot with the given value. indices maps each value to its index in c.distinct.
func (c *column) appendShot(indices map[string]int32, value []byte, offset int) {
	index, seen := indices[string(value)]
	if !seen {
		literal := string(value)
		index = int32(len(c.distinct))
		indices[literal], c.distinct = index, append(c.distinct, outcome{strings.Trim(literal, `"`), offset})
	}
	c.shots = append(c.shots, index)
}

func (s *source) readColumn(register node) (c column, err error) {
	members := s.listMembers(register)
	if slices.ContainsFunc(members, func(m node) bool { return m.key == "array" || m.key == "dtype" }) {
		return s.readPackedColumn(register, members)
	}
	samples, _ := findMember(members, "samples")
	if samples.value.Kind() != '[' {
		return c, s.errorf(register.offset, `register %q has no "samples" array`, register.key)
	}
	indices := map[string]int32{}
	for sample := range s.iterateChildren(samples, '[') {
		c.appendShot(indices, sample.value, sample.offset)
	}
	bitCount, _ := findMember(members, "num_bits")
	width, _ := parseCount(bitCount)
	c.field, err = s.convertHexadecimal(c.distinct, max(width, 0))
	c.name = register.key
	return c, err
}

// readSamples reads the formats that list each register's value in each shot.
func (s *source) readSamples(registers []node) (fields []field, shotsByKey map[string]int, err error) {
	var columns []column
	shotCount, bitCount := 0, 0
	for _, register := range slices.Backward(registers) {
		column, err := s.readColumn(register)
		if err != nil {
			return nil, nil, err
		}
		if len(columns) > 0 && len(column.shots) != shotCount {
			return nil, nil, s.errorf(register.offset, "register %q has %d samples, but %q has %d", register.key, len(column.shots), columns[0].name, shotCount)
		}
		columns, fields = append(columns, column), append(fields, column.field)
		if shotCount, bitCount = len(column.shots), bitCount+column.width; bitCount > maxKeyBytes/max(shotCount, 1) {
			return nil, nil, s.errorf(register.offset, "%d shots of %d bits exceed the limit of 2^31 bits", shotCount, bitCount)
		}
	}
	shotsByKey, parts := map[string]int{}, make([]string, len(columns))
	for shot := range shotCount {
		for i, column := range columns {
			parts[i] = column.distinct[column.shots[shot]].key
		}
		shotsByKey[strings.Join(parts, " ")]++
	}
	return fields, shotsByKey, nil
}
