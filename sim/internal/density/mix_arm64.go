//go:build !purego

package density

func supportedMixers() []mixer { return []mixer{mixNEON} }
