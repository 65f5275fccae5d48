package tool

// Ample reports whether the window is so large that a step costs more than some more bytes do.
func (b *Budget) Ample() bool { return b.Result >= 30_000 }
