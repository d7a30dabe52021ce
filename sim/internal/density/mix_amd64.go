//go:build !purego

package density

import "github.com/qneuron/qneuron/internal/cpu"

func supportedMixers() (supported []mixer) {
	if cpu.HasAVX512 {
		supported = append(supported, mixAVX512)
	}
	if cpu.HasAVX2 {
		supported = append(supported, mixAVX2)
	}
	return supported
}
