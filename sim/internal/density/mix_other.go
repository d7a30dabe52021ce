//go:build !(amd64 || arm64) || purego

package density

func supportedMixers() []mixer { return nil }
