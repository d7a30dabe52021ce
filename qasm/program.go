package qasm

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// parseProgram parses the optional version line and the rest of the program.
func (p *parser) parseProgram() {
	switch first := p.peek(); {
	case first.kind == endToken:
		first.failf("the file contains no OpenQASM program")
	case p.accept("OPENQASM"):
		number := p.next()
		switch major, _, _ := strings.Cut(number.text, "."); major {
		case "2":
			p.setVersion(V2)
		case "3":
			p.setVersion(V3)
		default:
			number.failf("expected the version 2.0 or 3.0, found %v", number)
		}
		p.expect(";")
	case containsWord(first.text, "qreg creg opaque"):
		p.setVersion(V2)
	case first.text == "include":
		p.next()
		if strings.Contains(p.peek().text, "qelib1.inc") {
			p.setVersion(V2)
		} else {
			p.setVersion(V3)
		}
		p.parseInclude()
	default:
		p.setVersion(V3)
	}
	p.parseTopLevel()
	if p.builder.circuit.AddPhase(p.builder.phase); p.builder.needsSimplification && p.builder.mode != modeEstimateOnly {
		p.builder.circuit = p.builder.circuit.SimplifyStores()
	}
}

// parseTopLevel parses and executes statements until the end of the current file.
func (p *parser) parseTopLevel() {
	var blocks openBlockCount
	for {
		if !p.peeked {
			p.runFastPath()
		}
		first := p.peek()
		p.submitStatements(first.lexeme, p.consumeAnnotations(&blocks)...)
		if first.kind == endToken {
			p.submitStatements(first.lexeme, blocks.closeAll()...)
			return
		}
		if s := p.parseTopLevelStatement(first.lexeme); s != nil {
			p.submitStatements(first.lexeme, s)
		}
	}
}

// parseTopLevelStatement is parseStatement, guarded by the flag of any earlier end statement.
func (p *parser) parseTopLevelStatement(at lexeme) statement {
	p.assigned, p.raisedFlags = p.assigned[:0], p.raisedFlags[:0]
	if p.endFlag == nil {
		return p.parseStatement()
	}
	start := p.beginRegion()
	s := p.parseStatement()
	if s == nil {
		return nil
	}
	guard := &expr{at: at, op: "!", x: p.endFlag.newRead()}
	return imperative{&branch{at, guard, block{s}, nil, p.endRegion(start)}}
}

func (p *parser) submitStatements(at lexeme, statements ...statement) {
	for _, s := range statements {
		p.builder.submitStatement(s, at, p.bytesRead())
	}
}

func (p *parser) bytesRead() int {
	return p.otherFileBytes + p.scanner.discardedBytes + p.scanner.offset
}

// parseInclude parses an include statement after its keyword, and then the included file.
func (p *parser) parseInclude() {
	name := p.next()
	if name.kind != stringToken {
		name.failf("expected a file name in quotes, found %v", name)
	}
	p.expect(";")
	name.text = name.text[1 : len(name.text)-1]
	if p.includeLibrary(name.lexeme) {
		return
	}
	p.includeCount++
	switch {
	case p.options.Dir == "":
		name.failf("cannot include %v: no include directory is set (Options.Dir)", name)
	case p.includeDepth == maxIncludeDepth:
		name.failf("including %v exceeds the limit of %d nested includes; does it include itself?", name, maxIncludeDepth)
	case p.includeCount > maxIncludes:
		name.failf("including %v exceeds the limit of %d included files", name, maxIncludes)
	}
	path := filepath.FromSlash(name.text)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.options.Dir, path)
	}
	file, err := p.openIncluded(path)
	if err != nil {
		name.failf("cannot include %v: %v", name, err)
	}
	defer func() { _ = file.Close() }()

	outer, outerDir := p.scanner, p.options.Dir
	p.otherFileBytes = p.bytesRead()
	p.scanner, p.options.Dir = newScanner(outer.ctx, newUTF8Reader(file), path), filepath.Dir(path)
	p.includeDepth++
	p.parseTopLevel()
	p.next()
	p.includeDepth--
	p.otherFileBytes = p.bytesRead() - outer.discardedBytes - outer.offset
	p.scanner, p.options.Dir = outer, outerDir
}

// openIncluded opens a regular file. It rejects pipes and devices, on which a read could block indefinitely.
func (p *parser) openIncluded(path string) (*os.File, error) {
	if p.options.OnInclude != nil {
		if err := p.options.OnInclude(path); err != nil {
			return nil, err
		}
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return os.Open(path)
}
