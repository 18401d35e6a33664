package filters

import (
	"errors"
	"fmt"
	"math"

	"hoist/runner/internal/lang/jinja"
)

func init() {
	mathFilter("log", "x, base=2.718281828459045", logarithm)
	mathFilter("pow", "x, y", jinja.Power)
	mathFilter("root", "x, base=2", root)
}

func mathFilter(name, signature string, compute func(x, y float64) (float64, error)) {
	Register(name, signature, func(c *call) (any, error) {
		x, xIsNumber := jinja.Float(c.Args[0])
		y, yIsNumber := jinja.Float(c.Args[1])
		if name == "root" && !yIsNumber {
			parsed, err := jinja.ToFloat(c.Args[1])
			y, yIsNumber = parsed, err == nil
		}
		if !xIsNumber || !yIsNumber {
			return nil, fmt.Errorf("%s() can only be used on numbers", name)
		}
		if _, isInteger := jinja.BigInt(c.Args[0]); isInteger && math.IsInf(x, 0) {
			return nil, errors.New("int too large to convert to float")
		}
		return compute(x, y)
	})
}

func logarithm(x, base float64) (float64, error) {
	switch {
	case x <= 0 || base <= 0 || base == 1:
		return 0, errors.New("a logarithm needs a positive number, and a positive base other than 1")
	case base == 10:
		return log10(x), nil
	}
	return jinja.Log(x) / jinja.Log(base), nil
}

// log10 adds the parts of the exponent and of the fraction as the C library does, so that powers of ten are exact.
// The conversions forbid fused operations, which would change the last digit on some processors.
func log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, exponent := math.Frexp(x)
	if exponent > 0 {
		fraction, exponent = fraction*2, exponent-1
	}
	twos := float64(exponent)
	return float64(twos*log2Low) + float64(math.Log10E*jinja.Log(fraction)) + float64(twos*log2High)
}

func root(x, degree float64) (float64, error) {
	switch {
	case degree == 0:
		return 0, errors.New("there is no root of degree 0")
	case degree == 2 && x >= 0:
		return math.Sqrt(x), nil
	}
	return jinja.Power(x, 1/degree)
}
