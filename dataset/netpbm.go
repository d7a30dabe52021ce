package dataset

import (
	"bytes"
	"strconv"
	"strings"
)

const netpbmSpaces = " \t\r\n"

// isNetpbm reports whether data is PBM, PGM or PPM: P1 to P3 are text, and P4 to P6 are
// binary. The bytes after the magic number distinguish them from a table header such as "P1 P2
// P3".
func isNetpbm(data []byte) bool {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(data) < 3 || data[0] != 'P' || data[1] < '1' || data[1] > '6' {
		return false
	}
	rest := bytes.TrimLeft(data[2:], netpbmSpaces)
	return len(rest) == 0 || rest[0] == '#' || len(rest) < len(data)-2 && isDigits(string(rest[:1]))
}

// netpbmScanner reads the numbers of a Netpbm file. After an error it returns zeros.
type netpbmScanner struct {
	source
	data []byte
	pos  int
	err  error
}

func parseNetpbm(src source, data []byte) (*array, error) {
	s := &netpbmScanner{source: src, data: bytes.TrimPrefix(data, []byte("\ufeff")), pos: 2}
	format := int(s.data[1] - '1')
	bitmap, isColor, binary := format%3 == 0, format%3 == 2, format >= 3
	const maxDimension, maxSampleValue = 1<<31 - 1, 1<<16 - 1
	size := Shape{Width: s.readNumber(maxDimension), Height: s.readNumber(maxDimension)}
	maxLevel := 1
	if !bitmap {
		maxLevel = s.readNumber(maxSampleValue)
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case maxLevel == 0:
		return nil, src.errorf("the image's maximum level is 0")
	case size.Width/8 > len(data)/max(size.Height, 1):
		return nil, src.errorf("the file is too short for a %s image", size)
	}
	if err := checkPixelCount(src, size.Width, size.Height); err != nil {
		return nil, err
	}
	sample := func() int { return s.readNumber(maxLevel) }
	if binary {
		s.pos++ // the one space after the header
		sample = func() int { return s.readBinarySample(maxLevel) }
	}
	a := newPixelArray(src, size)
	var packed int
	for i := 0; i < size.Width*size.Height && s.err == nil; i++ {
		var intensity int16
		switch x := i % size.Width; {
		case bitmap && binary:
			if x%8 == 0 {
				packed = s.readBinarySample(255)
			}
			intensity = int16(packed>>(7-x%8)&1) * maxIntensity
		case bitmap:
			intensity = int16(s.readDigits(1, 1)) * maxIntensity
		case isColor:
			intensity = computeIntensity(299*sample()+587*sample()+114*sample(), 1000*maxLevel)
		default:
			intensity = computeIntensity(sample(), maxLevel)
		}
		a.int16s = append(a.int16s, intensity)
	}
	if s.skipSpace(); s.err == nil && s.pos < len(s.data) {
		return nil, src.errorAt(s.getCell(s.pos, s.pos+1), "extra data follows the %s pixels that the header gives", size)
	}
	if s.err != nil {
		return nil, s.err
	}
	return a, a.checkContrast()
}

func (s *netpbmScanner) skipSpace() {
	for inComment := false; s.pos < len(s.data); s.pos++ {
		c := s.data[s.pos]
		inComment = c == '#' || inComment && c != '\n' && c != '\r'
		if !inComment && strings.IndexByte(netpbmSpaces, c) < 0 {
			return
		}
	}
}

func (s *netpbmScanner) readNumber(maxValue int) int { return s.readDigits(maxValue, len(s.data)) }

// readDigits reads an integer from 0 to maxValue that has at most maxLength digits.
func (s *netpbmScanner) readDigits(maxValue, maxLength int) int {
	s.skipSpace()
	start := s.pos
	for s.pos < min(len(s.data), start+maxLength) && strings.IndexByte(netpbmSpaces+"#", s.data[s.pos]) < 0 {
		s.pos++
	}
	n, err := strconv.Atoi(string(s.data[start:s.pos]))
	switch {
	case s.err != nil:
	case start == s.pos:
		s.err = s.errorAt(s.getCell(start, start), "the file ends before its last pixel")
	case err != nil || n < 0 || n > maxValue:
		c := s.getCell(start, s.pos)
		s.err = s.errorAt(c, "%s is not an integer from 0 to %d", c, maxValue)
	default:
		return n
	}
	return 0
}

func (s *netpbmScanner) readBinarySample(maxValue int) int {
	size := 1 + min(maxValue/256, 1)
	if s.pos+size > len(s.data) {
		s.err = s.errorf("the file ends before its last pixel")
		return 0
	}
	n := 0
	for _, b := range s.data[s.pos : s.pos+size] {
		n = n<<8 | int(b)
	}
	if s.pos += size; n > maxValue {
		s.err = s.errorf("the level %d at byte %d exceeds the header's maximum, %d", n, s.pos-size, maxValue)
	}
	return n
}

func (s *netpbmScanner) getCell(start, end int) cell {
	before := s.data[:start]
	return cell{text: string(s.data[start:end]), line: bytes.Count(before, []byte("\n")) + 1, column: start - bytes.LastIndexByte(before, '\n')}
}
