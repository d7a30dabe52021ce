package main

import (
	"go/constant"
	"go/types"
	"log"
	"sync"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/tools/go/packages"
)

// loadKernelPackage returns the declarations of package kernel, which is the only
// definition of the field offsets and step codes.
var loadKernelPackage = sync.OnceValue(func() *types.Package {
	config := &packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax}
	loaded, err := packages.Load(config, ".")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		log.Fatal("cannot load package kernel: ", err)
	}
	return loaded[0].Types
})

var sizes = types.SizesFor("gc", "amd64")

func sizeOf(typeName string) int {
	return int(sizes.Sizeof(loadKernelPackage().Scope().Lookup(typeName).Type()))
}

func lookupConstant(name string) int {
	value, _ := constant.Int64Val(loadKernelPackage().Scope().Lookup(name).(*types.Const).Val())
	return int(value)
}

// A pointer is a register that points to a struct of package kernel.
type pointer struct {
	reg.Register
	typeName string
}

func (p pointer) fieldAddress(name string) Mem {
	var fields []*types.Var
	for f := range loadKernelPackage().Scope().Lookup(p.typeName).Type().Underlying().(*types.Struct).Fields() {
		if fields = append(fields, f); f.Name() == name {
			return Mem{Base: p.Register, Disp: int(sizes.Offsetsof(fields)[len(fields)-1])}
		}
	}
	panic(p.typeName + " has no field " + name)
}
