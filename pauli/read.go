package pauli

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/text"
)

// MaxFileBytes limits the input of [ReadSum]. It admits a million dense terms on 100 qubits.
const MaxFileBytes = 128 << 20

// ReadSum reads a sum on qubitCount qubits from text or JSON. Its strings are in either form
// of [Parse].
//
// Text has one term per line: a coefficient and a string, in either order. A number
// alone multiplies the identity, and # starts a comment. CSV, with or without a header, and the
// output of OpenFermion's QubitOperator have this form.
//
//	-1.05 II
//	0.39 Z0 Z1
//	XX, 0.18
//
// JSON has one of three forms:
//
//	[["II", -1.05], ["XX", 0.18]]
//	{"II": -1.05, "XX": 0.18}
//	{"terms": ["II", "XX"], "coefficients": [-1.05, 0.18]}
func ReadSum(r io.Reader, qubitCount int) (sum Sum, err error) {
	const memoryPerByte = 4 // for copies of the text
	data, err := memory.ReadAll(text.NewReader(r), MaxFileBytes, memoryPerByte)
	if err == nil {
		err = checkTermMemory(data)
	}
	switch trimmed := bytes.TrimSpace(data); {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(trimmed, []byte("{")), bytes.HasPrefix(trimmed, []byte("[")):
		sum, err = parseJSON(data, qubitCount)
	default:
		sum, err = parseLines(string(data), qubitCount)
	}
	if err == nil && len(sum) == 0 {
		err = errors.New("the observable has no terms")
	}
	return sum, err
}

// checkTermMemory fails if the terms that data may hold would not fit in memory during a simulation.
func checkTermMemory(data []byte) error {
	const memoryPerTerm = 320
	count := func(s string) int { return bytes.Count(data, []byte(s)) }
	return memory.Require(memoryPerTerm * float64(max(count("\n"), count("\r"), count(`"`)/2)))
}

func parseLines(source string, qubitCount int) (sum Sum, err error) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "−", "-").Replace(source)
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;*[]"`, r) }
	lineNumber, hasString := 0, false
	for line := range strings.Lines(source) {
		lineNumber++
		line, _ = text.CutComment(line)
		fields := strings.FieldsFunc(line, isSeparator)
		if len(fields) == 0 || sum == nil && !slices.ContainsFunc(fields, resemblesTerm) {
			continue // a blank line or a header
		}
		term, err := parseTerm(fields, qubitCount)
		if err == nil && len(fields) == 1 && strings.ContainsAny(line, ",;") {
			err = errors.New("a cell is empty; write the identity as I0")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lineNumber, err)
		}
		sum, hasString = append(sum, term), hasString || len(fields) > 1
	}
	if len(sum) > 1 && !hasString {
		return nil, fmt.Errorf("the observable has %d coefficients but no Pauli strings", len(sum))
	}
	return sum, nil
}

// resemblesTerm reports whether field could be a number or a Pauli string, and not a heading.
func resemblesTerm(field string) bool {
	return strings.ContainsFunc(field, unicode.IsDigit) || strings.Trim(strings.ToUpper(field), letters) == ""
}

// parseTerm parses the fields of one line. A sign may precede them, and a plus may follow.
func parseTerm(fields []string, qubitCount int) (term Term, err error) {
	term.Coefficient = 1
	if last := len(fields) - 1; last > 0 && fields[last] == "+" {
		fields = fields[:last]
	}
	if len(fields) > 1 && (fields[0] == "+" || fields[0] == "-") {
		term.Coefficient, fields = map[string]float64{"+": 1, "-": -1}[fields[0]], fields[1:]
	}
	fieldCount := len(fields)
	for _, i := range [2]int{0, len(fields) - 1} {
		// Python writes the imaginary unit as j.
		z, err := strconv.ParseComplex(strings.Replace(fields[i], "j", "i", 1), 128)
		if errors.Is(err, strconv.ErrSyntax) {
			continue
		}
		if fields[i][0] == '(' && !strings.ContainsAny(fields[i], "ij") {
			return term, fmt.Errorf("the parentheses of %s may mean a negative number; remove them", fields[i])
		}
		const roundoff = 1e-12
		if cmplx.IsInf(z) || cmplx.IsNaN(z) || math.Abs(imag(z)) > roundoff*max(1, math.Abs(real(z))) {
			return term, fmt.Errorf("the coefficient %s is not a finite real number", fields[i])
		}
		term.Coefficient, fields = term.Coefficient*real(z), append(fields[:i], fields[i+1:]...)
		break
	}
	for _, field := range fields {
		// Parse ignores spaces, and would read a second number as part of a qubit index.
		if digits := strings.TrimLeft(field, "+-"); digits != "" && unicode.IsDigit(rune(digits[0])) {
			return term, fmt.Errorf("expected one coefficient and one Pauli string, found the extra number %s; remove any index column, and write decimals with a point", field)
		}
	}
	if len(fields) == fieldCount {
		return term, fmt.Errorf("the term %q has no coefficient", strings.Join(fields, " "))
	}
	if len(fields) > 0 {
		term.String, err = Parse(strings.Join(fields, " "), qubitCount)
	}
	return term, err
}

func parseJSON(data []byte, qubitCount int) (Sum, error) {
	labels, coefficients, err := decodeJSONTerms(data)
	if err != nil {
		return nil, fmt.Errorf(`expected JSON such as [["XX", 0.5]], {"XX": 0.5} or {"terms": ["XX"], "coefficients": [0.5]}: %w`, err)
	}
	if len(labels) != len(coefficients) {
		return nil, fmt.Errorf("the observable has %s but %s", text.Plural(len(labels), "term"), text.Plural(len(coefficients), "coefficient"))
	}
	sum := make(Sum, len(labels))
	for i, label := range labels {
		if coefficients[i] == nil {
			return nil, fmt.Errorf("term %d: the coefficient of %q is null", i+1, label)
		}
		sum[i].Coefficient = *coefficients[i]
		if sum[i].String, err = Parse(label, qubitCount); err != nil {
			return nil, fmt.Errorf("term %d: %w", i+1, err)
		}
	}
	return sum, nil
}

// decodeJSONTerms returns the strings and the coefficients in file order. A null coefficient is nil.
func decodeJSONTerms(data []byte) (labels []string, coefficients []*float64, err error) {
	var columns struct {
		Terms        []string   `json:"terms"`
		Coefficients []*float64 `json:"coefficients"`
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	isList := decoder.PeekKind() == '['
	if !isList {
		if err := json.Unmarshal(data, &columns); err != nil || columns.Terms != nil {
			return columns.Terms, columns.Coefficients, err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, nil, err
	}
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		var label string
		var coefficient *float64
		if isList {
			var pair [2]jsontext.Value
			if err = json.UnmarshalDecode(decoder, &pair); err == nil {
				err = cmp.Or(json.Unmarshal(pair[0], &label), json.Unmarshal(pair[1], &coefficient))
			}
		} else {
			err = cmp.Or(json.UnmarshalDecode(decoder, &label), json.UnmarshalDecode(decoder, &coefficient))
		}
		if err != nil {
			return nil, nil, fmt.Errorf("term %d: %w", len(labels)+1, err)
		}
		labels, coefficients = append(labels, label), append(coefficients, coefficient)
	}
	if !jsontext.Value(data).IsValid() {
		return nil, nil, errors.New("the list is not one complete JSON value")
	}
	return labels, coefficients, nil
}
