package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

var (
	errDivisionByZero = errors.New("division by zero")
	errOverflow       = errors.New("the number is too large for a float")
	// errOperands says that an operator does not apply to these types.
	errOperands = errors.New("unsupported operands")
)

// Arithmetic applies one of Python's operators + - * / // % ** to any values of a template.
func Arithmetic(operator string, a, b any) (any, error) {
	a, b = force(a), force(b)
	if isNumber(a) && isNumber(b) {
		return numeric(operator, a, b)
	}
	if format, ok := peek(a).(string); ok && operator == "%" {
		return Percent(format, b)
	}
	if err := firstUndefined(a, b); err != nil {
		return nil, err
	}
	result, err := temporal(operator, a, b)
	switch {
	case !errors.Is(err, errOperands):
	case operator == "+":
		result, err = concatenate(a, b)
	case operator == "*" && isNumber(a):
		result, err = repeat(b, a)
	case operator == "*":
		result, err = repeat(a, b)
	}
	if errors.Is(err, errOperands) {
		return nil, operandError(operator, value.TypeName(a), value.TypeName(b))
	}
	return result, err
}

func operandError(operator, left, right string) error {
	if operator == "+" && (left == "str" || left == "list" || left == "tuple") {
		return fmt.Errorf("can only concatenate %s (not %q) to %s", left, right, left)
	}
	return fmt.Errorf("unsupported operand type(s) for %s: '%s' and '%s'", operator, left, right)
}

func concatenate(a, b any) (any, error) {
	_, aSafe := a.(markup)
	_, bSafe := b.(markup)
	_, aRange := a.(Range)
	_, bRange := b.(Range)
	if aRange || bRange || value.TypeName(peek(a)) != value.TypeName(peek(b)) {
		return nil, errOperands
	}
	switch x := Open(a).(type) {
	case string:
		y := Open(b).(string)
		if len(x)+len(y) > MaxText {
			return nil, errTextTooLong()
		} else if aSafe || bSafe {
			return must(escape(a)) + must(escape(b)), nil
		}
		return x + y, nil
	case value.Bytes:
		return x + b.(value.Bytes), checkText(len(x) + len(b.(value.Bytes)))
	case *value.List:
		y := Open(b).(*value.List)
		return value.NewList(slices.Concat(x.Items, y.Items)...), checkItems(len(x.Items) + len(y.Items))
	case value.Tuple:
		y := Open(b).(value.Tuple)
		return slices.Concat(x, y), checkItems(len(x) + len(y))
	}
	return nil, errOperands
}

func checkItems(count int) error {
	if count > MaxItems {
		return limitf("the list is too long: the limit is %d items", MaxItems)
	}
	return nil
}

func checkText(size int) error {
	if size > MaxText {
		return errTextTooLong()
	}
	return nil
}

func repeat(v, times any) (any, error) {
	count, ok := smallInt(times)
	if _, isRange := v.(Range); !ok || isRange {
		return nil, errOperands
	}
	count = min(max(count, 0), MaxText+1)
	content := Open(v)
	if text, ok := textOrBytes(content); ok {
		if err := checkText(len(text) * count); err != nil {
			return nil, err
		} else if _, isBytes := content.(value.Bytes); isBytes {
			return value.Bytes(strings.Repeat(text, count)), nil
		}
		return strings.Repeat(text, count), nil
	}
	items, ok := value.Items(content)
	if !ok {
		return nil, errOperands
	} else if err := checkItems(len(items) * count); err != nil {
		return nil, err
	} else if _, isTuple := content.(value.Tuple); isTuple {
		return value.Tuple(slices.Repeat(items, count)), nil
	}
	return value.NewList(slices.Repeat(items, count)...), nil
}

func applySign(operator string, v any) (any, error) {
	factor := 1
	if operator == "-" {
		factor = -1
	}
	if _, isDelta := v.(TimeDelta); isDelta || isNumber(v) || firstUndefined(v) != nil {
		return Arithmetic("*", v, factor)
	}
	return nil, fmt.Errorf("bad operand type for unary %s: '%s'", operator, value.TypeName(v))
}

func numeric(operator string, a, b any) (any, error) {
	const safe = 1 << 31 // no sum or product of two smaller numbers overflows
	if x, ok := smallInt(a); ok && -safe < x && x < safe {
		if y, ok := smallInt(b); ok && -safe < y && y < safe && operator != "**" {
			return smallArithmetic(operator, x, y)
		}
	}
	if x, ok := BigInt(a); ok {
		if y, ok := BigInt(b); ok && (operator != "**" || y.Sign() >= 0) {
			return bigArithmetic(operator, x, y)
		}
	}
	x, _ := Float(a)
	y, _ := Float(b)
	if _, isBig := a.(*big.Int); isBig && math.IsInf(x, 0) {
		return nil, errOverflow
	} else if _, isBig := b.(*big.Int); isBig && math.IsInf(y, 0) {
		return nil, errOverflow
	}
	return floatArithmetic(operator, x, y)
}

func smallArithmetic(operator string, x, y int) (any, error) {
	switch {
	case operator == "+":
		return x + y, nil
	case operator == "-":
		return x - y, nil
	case operator == "*":
		return x * y, nil
	case y == 0:
		return nil, errDivisionByZero
	case operator == "/":
		return float64(x) / float64(y), nil
	}
	quotient, remainder := floorDivide(x, y)
	if operator == "%" {
		return remainder, nil
	}
	return quotient, nil
}

func bigArithmetic(operator string, x, y *big.Int) (any, error) {
	z := new(big.Int)
	switch {
	case operator == "+":
		z.Add(x, y)
	case operator == "-":
		z.Sub(x, y)
	case operator == "*" && x.BitLen()+y.BitLen() > maxIntegers,
		operator == "**" && x.BitLen() > 1 && (y.BitLen() > 31 || (x.BitLen()-1)*int(y.Int64()) > maxIntegers):
		return nil, errIntegerTooLarge()
	case operator == "*":
		z.Mul(x, y)
	case operator == "**":
		z.Exp(x, y, nil)
	case y.Sign() == 0:
		return nil, errDivisionByZero
	case operator == "/":
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(f, 0) {
			return nil, errOverflow
		}
		return f, nil
	default:
		_, remainder := z.QuoRem(x, y, new(big.Int))
		if remainder.Sign() != 0 && remainder.Sign() != y.Sign() {
			z.Sub(z, big.NewInt(1))
			remainder.Add(remainder, y)
		}
		if operator == "%" {
			z = remainder
		}
	}
	return value.Integer(z), nil
}

func errIntegerTooLarge() error {
	return limitf("the number is too large: the limit is %d bits", maxIntegers)
}

func floatArithmetic(operator string, x, y float64) (any, error) {
	switch {
	case operator == "+":
		return x + y, nil
	case operator == "-":
		return x - y, nil
	case operator == "*":
		return x * y, nil
	case operator == "**":
		return Power(x, y)
	case y == 0:
		return nil, errDivisionByZero
	case operator == "/":
		return x / y, nil
	}
	remainder := math.Mod(x, y)
	quotient := math.Round((x - remainder) / y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		quotient, remainder = quotient-1, remainder+y
	}
	if operator == "%" {
		return math.Copysign(remainder, y), nil
	}
	return math.Copysign(quotient, x/y), nil
}
