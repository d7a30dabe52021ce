package device

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/qneuron/qneuron/device/internal/jsonscan"
	"github.com/qneuron/qneuron/internal/text"
)

// maxFileSize is a hundred times the size of the largest file that IBM publishes.
const maxFileSize = 64 << 20

// Open returns the device nameOrConf, which is one of the forms of [Named] or
// else the path of a conf file. propsPath is optional, and must be empty
// for a built-in device.
func Open(nameOrConf, propsPath string, opts Options) (*Device, error) {
	d, err := Named(nameOrConf, opts)
	if err == nil && propsPath != "" {
		return nil, fmt.Errorf("the built-in device %s takes no calibration: pass the conf file that matches %s", d.name, propsPath)
	}
	if err == nil {
		return d, nil
	}
	if _, statErr := os.Stat(nameOrConf); !errors.Is(statErr, os.ErrNotExist) {
		return Load(nameOrConf, propsPath, opts)
	}
	if errors.Is(err, errUnknownName) {
		err = fmt.Errorf("%w, and there is no such conf file", err)
	}
	return nil, err
}

// Load reads a device from IBM's conf file, which holds backend.configuration()
// as JSON, and its calibration from the props file, which holds
// backend.properties(). With an empty propsPath it has no calibration.
//
// The gate set is the conf file's. Where there is a calibration, a gate that it
// does not mention is treated as faulty.
func Load(confPath, propsPath string, opts Options) (*Device, error) {
	conf, err := openDocument(confPath)
	var props *document
	if err == nil && propsPath != "" {
		props, err = openDocument(propsPath)
	}
	if err != nil {
		return nil, err
	}
	return buildDevice(conf, props, opts)
}

// Read is [Load] for readers. With a nil props the device has no calibration.
func Read(conf, props io.Reader, opts Options) (*Device, error) {
	confDoc, err := readDocument("conf", conf, 0)
	var propsDoc *document
	if err == nil && props != nil {
		propsDoc, err = readDocument("props", props, 0)
	}
	if err != nil {
		return nil, err
	}
	return buildDevice(confDoc, propsDoc, opts)
}

func openDocument(path string) (*document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readDocument(path, file, int(min(info.Size(), maxFileSize)))
}

func readDocument(name string, r io.Reader, sizeHint int) (*document, error) {
	data := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(text.NewReader(r), maxFileSize+1)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if data.Len() > maxFileSize {
		return nil, fmt.Errorf("%s: the file exceeds the limit of %d MiB for a device", name, maxFileSize>>20)
	}
	doc := &document{file: name}
	s := jsonscan.New(data.Bytes())
	doc.scanFields(s)
	if err := s.Finish(); err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return doc, nil
}

func buildDevice(conf, props *document, opts Options) (*Device, error) {
	if opts.Name != "" {
		if conf.backend = opts.Name; props != nil {
			props.backend = opts.Name
		}
	}
	if err := checkPair(conf, props); err != nil {
		return nil, err
	}
	d := &Device{name: conf.backend, dt: conf.dt, alignment: conf.alignment, repetitionDelay: conf.repetitionDelay, qubits: make([]physicalQubit, conf.qubitCount)}
	if d.name == "" {
		d.name = conf.file
	}
	if err := d.chooseGates(conf, props, opts); err != nil {
		return nil, err
	}
	if err := d.addEdges(conf); err != nil {
		return nil, err
	}
	if props != nil {
		if err := d.applyCalibration(props); err != nil {
			return nil, err
		}
	}
	d.findNeighbors()
	return d, nil
}

// checkPair returns an error unless conf is a conf file and props is nil or its calibration.
func checkPair(conf, props *document) error {
	switch {
	case conf.isProps() && props != nil && props.isConf():
		return fmt.Errorf("the files are swapped: %s is the calibration and %s the device", conf.file, props.file)
	case conf.isProps():
		return fmt.Errorf("%s is a calibration (props) file: the device itself is in its conf file", conf.file)
	case !conf.isConf():
		return fmt.Errorf("%s is not an IBM conf file: it lacks n_qubits or basis_gates", conf.file)
	case props == nil:
		return nil
	case props.isConf():
		return fmt.Errorf("%s is a conf file: the calibration is in the device's props file", props.file)
	case !props.isProps():
		return fmt.Errorf("%s is not an IBM props file: it lists no qubits", props.file)
	case conf.backend != "" && props.backend != "" && conf.backend != props.backend:
		return fmt.Errorf("%s describes %q, but %s calibrates %q", conf.file, conf.backend, props.file, props.backend)
	case conf.qubitCount != len(props.qubits):
		return fmt.Errorf("%s has %d qubits, but %s calibrates %d", conf.file, conf.qubitCount, props.file, len(props.qubits))
	}
	return nil
}

func (d *Device) chooseGates(conf, props *document, opts Options) error {
	for g := range gateCount {
		d.gates[g] = conf.basis[g.String()] || g.NumQubits() == 1 && conf.supported[g.String()]
		if g.isFractional() {
			// A Heron's conf omits the fractional gates, and only its props lists them.
			implied := conf.family == "Heron" && (props == nil || props.hasCalibration(g))
			d.gates[g] = opts.Fractional && (d.gates[g] || implied)
		}
	}
	d.gates[Measure], d.gates[U] = true, false
	d.supportsIf = conf.supported["if_else"] || conf.basis["if_else"]
	if !d.gates[RZ] || !d.gates[SX] {
		return fmt.Errorf("%s: basis_gates lacks rz or sx; the retired gate set u1, u2, u3 is not supported", conf.file)
	}
	if opts.Fractional && !d.gates[RX] && !d.gates[RZZ] {
		return newFractionalError(d)
	}
	return nil
}

// addEdges adds each two-qubit gate on its own coupling map or, without one, on the device's.
func (d *Device) addEdges(conf *document) error {
	for g := oneQubitGateCount; g < gateCount; g++ {
		if !d.gates[g] {
			continue
		}
		pairs := conf.couplings
		for _, entry := range conf.gates {
			if entry.gate == g && len(entry.couplings) > 0 {
				pairs = entry.couplings
			}
		}
		seen := make(map[[2]int]bool, len(pairs))
		for _, pair := range pairs {
			a, b := pair[0], pair[1]
			if a == b || max(a, b) >= len(d.qubits) {
				return fmt.Errorf("%s: coupling_map joins qubits %d and %d of a device with %d", conf.file, a, b, len(d.qubits))
			}
			if !seen[pair] {
				seen[pair] = true
				d.qubits[a].edges = append(d.qubits[a].edges, Edge{Gate: g, From: a, To: b})
			}
		}
	}
	return nil
}

func (d *Device) applyCalibration(props *document) error {
	d.calibrated, d.date = true, props.date
	unlisted := InstructionProperties{Error: 1}
	for q, entry := range props.qubits {
		s := &d.qubits[q]
		s.Qubit = entry.Qubit
		s.oneQubit[Measure] = entry.readout
		for _, g := range [...]Gate{SX, X, RX} {
			if d.gates[g] {
				s.oneQubit[g] = unlisted
			}
		}
		for i := range s.edges {
			s.edges[i].InstructionProperties = unlisted
		}
	}
	for _, entry := range props.gates {
		if entry.arity == 0 {
			continue
		}
		if q := max(entry.qubits[0], entry.qubits[1]); q >= len(d.qubits) {
			return fmt.Errorf("%s: calibrates %s on qubit %d of a device with %d", props.file, entry.gate, q, len(d.qubits))
		}
		d.qubits[entry.qubits[0]].applyCalibration(entry)
	}
	return nil
}

func (s *physicalQubit) applyCalibration(entry gateEntry) {
	switch {
	case entry.arity != entry.gate.NumQubits():
	case entry.gate == Measure: // the qubit's readout_length takes precedence
		if s.oneQubit[Measure].Duration == 0 {
			s.oneQubit[Measure].Duration = entry.Duration
		}
	case entry.arity == 1:
		s.oneQubit[entry.gate] = entry.InstructionProperties
	default:
		for i, edge := range s.edges {
			if edge.Gate == entry.gate && edge.To == entry.qubits[1] {
				s.edges[i].InstructionProperties = entry.InstructionProperties
			}
		}
	}
}
