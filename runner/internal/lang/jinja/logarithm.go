package jinja

import "math"

// Log is the natural logarithm of a positive number. Unlike math.Log it rounds correctly, as Power does.
func Log(x float64) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return x
	}
	exact, _ := bigLog(x).Float64()
	return exact
}
