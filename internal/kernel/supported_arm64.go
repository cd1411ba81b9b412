package kernel

// supported needs no test of the CPU, because Go itself requires NEON on arm64.
func supported() []*Set { return []*Set{&neon} }
