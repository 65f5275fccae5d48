package rank

import (
	"math"
	"slices"
)

// Quantize keeps a vector's direction, in a byte for each component.
func Quantize(vector []float32) []int8 {
	largest := float32(math.SmallestNonzeroFloat32)
	for _, v := range vector {
		largest = max(largest, v, -v)
	}
	quantized := make([]int8, len(vector))
	for i, v := range vector {
		quantized[i] = int8(math.Round(float64(v / largest * math.MaxInt8)))
	}
	return quantized
}

// Cosine compares two quantized vectors. It is 0 if their sizes differ.
func Cosine(a, b []int8) float32 {
	if len(a) != len(b) {
		return 0
	}
	var dot, aa, bb int32
	for i, v := range a {
		dot, aa, bb = dot+int32(v)*int32(b[i]), aa+int32(v)*int32(v), bb+int32(b[i])*int32(b[i])
	}
	return float32(float64(dot) / max(1, math.Sqrt(float64(aa)*float64(bb))))
}

// nearest is the number of chunks that their vectors speak for.
const nearest = 100

// normalizeSimilar scales cosines, whose range differs by model, to run from the nearest chunks' worst to their best.
func normalizeSimilar(candidates []*candidate) {
	var all []float32
	for _, c := range candidates {
		all = append(all, c.similar...)
	}
	if len(all) == 0 {
		return
	}
	slices.Sort(all)
	floor, top := max(0, all[max(0, len(all)-nearest-1)]), all[len(all)-1]
	for _, c := range candidates {
		for i, cosine := range c.similar {
			c.similar[i] = max(0, cosine-floor) / max(top-floor, 1e-6)
			c.meaning = max(c.meaning, c.similar[i])
		}
	}
}
