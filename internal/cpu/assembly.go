//go:build !purego

package cpu

const hasAssembly = true
