//go:build !amd64 || purego

package num

func dotAVX2(_, _ []float64) float64                                    { panic("unreachable") }
func addScaledAVX2(_ []float64, _ float64, _ []float64)                 { panic("unreachable") }
func complexDotAVX2(_, _ []complex128) (_, _ float64)                   { panic("unreachable") }
func complexAddScaledAVX2(_ []complex128, _, _ float64, _ []complex128) { panic("unreachable") }
func rotateAVX2(_, _ []float64, _, _ float64)                           { panic("unreachable") }
func hingeAVX2(_, _, _, _, _, _ []float32, _, _ float32) float32        { panic("unreachable") }
func maskedSumVPOPCNTDQ(_ *uint64, _ []uint64) int64                    { panic("unreachable") }
