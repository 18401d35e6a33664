package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"hoist/runner/internal/base/value"
)

func init() {
	filters.add("int", "value, default=0, base=10", 0, intFilter)
	filters.add("float", "value, default=0.0", 0, func(c *Call) (any, error) {
		if f, err := ToFloat(c.Input()); err == nil {
			return f, nil
		}
		return c.Arg("default"), nil
	})
	filters.add("abs", "value", fresh, func(c *Call) (any, error) {
		d, isDelta := c.Input().(TimeDelta)
		if isDelta && d.Microseconds < 0 || !isDelta && math.Signbit(c.Float("value")) {
			return applySign("-", c.Input())
		}
		return applySign("+", c.Input())
	})
	filters.add("round", "value, precision=0, method='common'", fresh, roundFilter)
	filters.add("filesizeformat", "value, binary=False", fresh, fileSizeFilter)
}

func intFilter(c *Call) (any, error) {
	if n, err := ToInt(c.Input(), c.Int("base")); err == nil {
		return n, nil
	}
	if f, err := ToFloat(c.Input()); err == nil {
		if n, err := truncate(f); err == nil {
			return n, nil
		}
	}
	return c.Arg("default"), nil
}

func roundFilter(c *Call) (any, error) {
	c.expect(isNumber(c.Input()), "value", "a number")
	var direction func(float64) float64
	switch c.Str("method") {
	case "common":
		if c.Arg("precision") == nil {
			return ToInt(roundHalfEven(c.Input(), 0), 10)
		}
		return roundHalfEven(c.Input(), c.Int("precision")), nil
	case "ceil":
		direction = math.Ceil
	case "floor":
		direction = math.Floor
	default:
		return nil, errors.New("method must be common, ceil or floor")
	}
	scale := must(Arithmetic("**", 10, c.Arg("precision")))
	scaled := must(Arithmetic("*", c.Input(), scale))
	if f, ok := scaled.(float64); ok {
		scaled = must(truncate(direction(f)))
	}
	return Arithmetic("/", scaled, scale)
}

// roundHalfEven is Python's round(v, digits), which judges a tie by the exact value.
func roundHalfEven(v any, digits int) any {
	n, isInteger := BigInt(v)
	f, _ := Float(v)
	digits = min(max(digits, -5000), 400)
	switch {
	case isInteger && digits >= 0:
		return value.Integer(n)
	case !isInteger && (math.IsNaN(f) || math.IsInf(f, 0)):
		return f
	case !isInteger && digits >= 0:
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
		return f
	}
	exact := new(big.Rat)
	if isInteger {
		exact.SetInt(n)
	} else {
		exact.SetFloat64(f)
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-digits)), nil)
	divisor := new(big.Int).Mul(exact.Denom(), unit)
	rounded, remainder := new(big.Int).DivMod(exact.Num(), divisor, new(big.Int))
	if half := remainder.Lsh(remainder, 1).Cmp(divisor); half > 0 || half == 0 && rounded.Bit(0) == 1 {
		rounded.Add(rounded, big.NewInt(1))
	}
	rounded.Mul(rounded, unit)
	if isInteger {
		return value.Integer(rounded)
	}
	result, _ := Float(rounded)
	return math.Copysign(result, f)
}

func fileSizeFilter(c *Call) (any, error) {
	size, base, letters, suffix := must(ToFloat(c.Input())), 1000.0, "kMGTPEZY", "B"
	if c.Bool("binary") {
		base, letters, suffix = 1024, "KMGTPEZY", "iB"
	}
	if size == 1 {
		return "1 Byte", nil
	} else if size < base {
		return fmt.Sprint(must(truncate(size)), " Bytes"), nil
	}
	step, limit := 0, base*base
	for ; size >= limit && step < len(letters)-1; step++ {
		limit *= base
	}
	return fmt.Sprintf("%.1f %c%s", base*size/limit, letters[step], suffix), nil
}
