package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

func numberAttribute(v any, name string) (any, bool) {
	n, isInteger := BigInt(v)
	switch {
	case !isInteger && name == "real":
		return v, true
	case !isInteger && name == "imag":
		return 0.0, true
	case !isInteger:
		return floatMethods.bind(v, name)
	case name == "real" || name == "numerator":
		return value.Integer(n), true
	case name == "imag":
		return 0, true
	case name == "denominator":
		return 1, true
	}
	return integerMethods.bind(v, name)
}

func integerMethod(names, parameters string, run func(c *Call, n *big.Int) (any, error)) {
	integerMethods.add(names, "self, "+parameters, fresh, func(c *Call) (any, error) {
		n, _ := BigInt(c.Input())
		return run(c, n)
	})
}

func init() {
	integerMethod("conjugate", "", func(_ *Call, n *big.Int) (any, error) { return value.Integer(n), nil })
	integerMethod("is_integer", "", func(*Call, *big.Int) (any, error) { return true, nil })
	integerMethod("as_integer_ratio", "", func(_ *Call, n *big.Int) (any, error) { return value.Tuple{value.Integer(n), 1}, nil })
	integerMethod("bit_length", "", func(_ *Call, n *big.Int) (any, error) { return n.BitLen(), nil })
	integerMethod("bit_count", "", func(_ *Call, n *big.Int) (any, error) {
		count := 0
		for _, word := range n.Bits() {
			count += bits.OnesCount(uint(word))
		}
		return count, nil
	})
	integerMethod("to_bytes", "length=1, byteorder='big', *, signed=False", toBytes)
	integerMethod("from_bytes", "bytes, byteorder='big', *, signed=False", fromBytes)
	integerMethod("__and__ __or__ __xor__ __lshift__ __rshift__", "other", bitwise)

	floatMethods.add("conjugate", "self", fresh, func(c *Call) (any, error) { return c.Input(), nil })
	floatMethods.add("is_integer", "self", fresh, func(c *Call) (any, error) { return math.Mod(c.Float("self"), 1) == 0, nil })
	floatMethods.add("hex", "self", fresh, floatHex)
	floatMethods.add("fromhex", "self, string", fresh, func(c *Call) (any, error) {
		text := strings.ToLower(strings.TrimSpace(c.Text("string")))
		digits := strings.TrimLeft(text, "+-")
		if !strings.Contains(digits, "p") {
			text, digits = text+"p0", digits+"p0"
		}
		return strconv.ParseFloat(strings.TrimSuffix(text, digits)+"0x"+strings.TrimPrefix(digits, "0x"), 64)
	})
	floatMethods.add("as_integer_ratio", "self", fresh, func(c *Call) (any, error) {
		ratio := new(big.Rat).SetFloat64(c.Float("self"))
		if ratio == nil {
			return nil, errors.New("cannot convert infinity or NaN to integer ratio")
		}
		return value.Tuple{value.Integer(ratio.Num()), value.Integer(ratio.Denom())}, nil
	})
}

func bitwise(c *Call, n *big.Int) (any, error) {
	other, ok := BigInt(c.Arg("other"))
	c.expect(ok, "other", "an integer")
	switch z := new(big.Int); {
	case c.function.Name == "__and__":
		return value.Integer(z.And(n, other)), nil
	case c.function.Name == "__or__":
		return value.Integer(z.Or(n, other)), nil
	case c.function.Name == "__xor__":
		return value.Integer(z.Xor(n, other)), nil
	case other.Sign() < 0:
		return nil, errors.New("negative shift count")
	case c.function.Name == "__rshift__":
		return value.Integer(z.Rsh(n, uint(c.Int("other")))), nil
	case c.Int("other") > maxIntegers-n.BitLen():
		return nil, errIntegerTooLarge()
	default:
		return value.Integer(z.Lsh(n, uint(c.Int("other")))), nil
	}
}

func inByteOrder(c *Call, data []byte) []byte {
	order := c.Text("byteorder")
	c.expect(order == "big" || order == "little", "byteorder", "'big' or 'little'")
	if order == "little" {
		slices.Reverse(data)
	}
	return data
}

func toBytes(c *Call, n *big.Int) (any, error) {
	length, needed := c.Int("length"), n.BitLen()
	if n.Sign() < 0 {
		needed = new(big.Int).Not(n).BitLen()
	}
	if c.Bool("signed") && n.Sign() != 0 {
		needed++
	}
	if length > maxIntegers || needed > length*8 || n.Sign() < 0 && !c.Bool("signed") {
		return nil, errors.New("the number does not fit those bytes")
	}
	n = new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(length*8)))
	return value.Bytes(inByteOrder(c, n.FillBytes(make([]byte, length)))), nil
}

func fromBytes(c *Call, _ *big.Int) (any, error) {
	var data []byte
	for _, element := range c.Items("bytes") {
		b, ok := element.(int)
		c.expect(ok && b == b&0xff, "bytes", "bytes")
		data = append(data, byte(b))
	}
	n := new(big.Int).SetBytes(inByteOrder(c, data))
	if c.Bool("signed") && len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(len(data)*8)))
	}
	return value.Integer(n), nil
}

func floatHex(c *Call) (any, error) {
	f := c.Float("self")
	mantissa, exponent, finite := strings.Cut(strconv.FormatFloat(f, 'x', 13, 64), "p")
	if !finite {
		return value.FormatFloat(f), nil
	} else if f == 0 {
		mantissa = mantissa[:len(mantissa)-12]
	}
	power, err := strconv.Atoi(exponent)
	return fmt.Sprintf("%sp%+d", mantissa, power), err
}
