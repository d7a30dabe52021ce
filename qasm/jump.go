package qasm

import "slices"

// A circuit has no jumps. Each of break, continue, return and end sets a Boolean
// variable, and the statements that it skips are guarded by that flag.

func (p *parser) newFlag(at lexeme, name string) *variable {
	typ := at
	at.text, typ.text = name, "bool"
	return p.newVariable(at, typ, 0)
}

// raiseFlag returns the statement that sets flag.
func (p *parser) raiseFlag(at lexeme, flag *variable) statement {
	p.raisedFlags = append(p.raisedFlags, flag)
	return p.newAssignment(at, flag, nil, &expr{at: at, value: newBool(true)})
}

// handleFlag removes flag from the flags raised since offset, and returns the statement that clears it, if it was raised.
func (p *parser) handleFlag(flag *variable, offset int) block {
	if !slices.Contains(p.raisedFlags[offset:], flag) {
		return nil
	}
	p.raisedFlags = p.raisedFlags[:offset+len(slices.DeleteFunc(p.raisedFlags[offset:], func(v *variable) bool { return v == flag }))]
	return block{&binding{flag, &expr{value: newBool(false)}}}
}

// newGuard returns the condition that no flag raised since offset is set, or nil if there is none.
func (p *parser) newGuard(at lexeme, offset int) *expr {
	var distinct []*variable
	var reads []*expr
	for _, flag := range p.raisedFlags[offset:] {
		if !slices.Contains(distinct, flag) {
			distinct, reads = append(distinct, flag), append(reads, flag.newRead())
		}
	}
	if p.raisedFlags = append(p.raisedFlags[:offset], distinct...); reads == nil {
		return nil
	}
	return p.foldConstants(&expr{at: at, op: "!", x: p.joinWithOr(at, reads)})
}

// parseJump parses break, continue or end after its keyword.
func (p *parser) parseJump(keyword lexeme) statement {
	p.expect(";")
	switch {
	case keyword.text == "end" && p.subroutine != nil:
		keyword.failf("%v is not supported inside a subroutine", keyword)
	case keyword.text == "end":
		if p.endFlag == nil {
			p.endFlag, p.fastPath.disabled = p.newFlag(keyword, "ended"), true
			p.endFlag.serial, p.endFlag.value = 0, newBool(false)
		}
		return p.raiseFlag(keyword, p.endFlag)
	case p.loopFlags == nil:
		keyword.failf("%v is not inside a loop", keyword)
	case keyword.text == "break":
		return p.raiseFlag(keyword, p.loopFlags.breakFlag)
	}
	return p.raiseFlag(keyword, p.loopFlags.continueFlag)
}

type loopFlags struct{ breakFlag, continueFlag *variable }

// loopBody is the body of a loop, with its jumps lowered to flags.
type loopBody struct {
	setup    block       // runs before the loop
	guard    *expr       // false once the loop has been left; nil if it has no jump
	body     block       // one iteration
	assigned []*variable // the outer variables that body assigns
}

func (p *parser) parseLoopBody(keyword lexeme) (l loopBody) {
	outer, offset := p.loopFlags, len(p.raisedFlags)
	flags := &loopFlags{breakFlag: p.newFlag(keyword, "broke")}
	start := p.beginRegion()
	flags.continueFlag, p.loopFlags = p.newFlag(keyword, "continued"), flags
	body := p.parseBody()
	l.body = append(p.handleFlag(flags.continueFlag, offset), body...)
	l.guard, l.assigned = p.newGuard(keyword, offset), p.endRegion(start)
	l.setup, p.loopFlags = p.handleFlag(flags.breakFlag, offset), outer
	return l
}
