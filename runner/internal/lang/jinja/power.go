package jinja

import (
	"errors"
	"math"
	"math/big"
)

const powerPrecision = 192

// Power is Python's float power. Unlike math.Pow it rounds correctly, as the C library does,
// because the last digit shows in a rendered file.
func Power(x, y float64) (float64, error) {
	rough := math.Pow(x, y)
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(x) && !math.IsNaN(y)
	switch {
	case !finite:
		return rough, nil
	case x == 0 && y < 0:
		return 0, errors.New("zero to a negative power")
	case math.IsNaN(rough):
		return 0, errors.New("a negative number to a fractional power is a complex number, which is not supported")
	case math.IsInf(rough, 0):
		return 0, errOverflow
	case rough == 0 || y == 0 || math.Abs(x) == 1:
		return rough, nil
	}
	exponent := bigLog(math.Abs(x))
	exact, _ := bigExp(exponent.Mul(exponent, precise(y))).Float64()
	return math.Copysign(exact, rough), nil
}

func precise(f float64) *big.Float { return big.NewFloat(f).SetPrec(powerPrecision) }

// bigLog refines math.Log by Newton's method: y += x/exp(y) - 1.
func bigLog(x float64) *big.Float {
	y := precise(math.Log(x))
	for range 2 {
		step := precise(x)
		step.Quo(step, bigExp(y))
		y.Add(y, step.Sub(step, precise(1)))
	}
	return y
}

// bigExp sums the series of a small fraction of x, and squares the result back up.
func bigExp(x *big.Float) *big.Float {
	const halvings, terms = 20, 16
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := precise(1), precise(1)
	for n := 1; n <= terms; n++ {
		term.Quo(term.Mul(term, small), precise(float64(n)))
		sum.Add(sum, term)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// Log is the natural logarithm of a positive number. Unlike math.Log it rounds correctly, as Power does.
func Log(x float64) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return x
	}
	exact, _ := bigLog(x).Float64()
	return exact
}
