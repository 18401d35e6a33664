package filters

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"hoist/runner/internal/lang/jinja"
)

func init() {
	Register("human_readable", "size, isbits=False, unit=None", humanReadable)
	Register("human_to_bytes", "size, default_unit=None, isbits=False", humanToBytes)
}

// sizeLetters name the powers of 1024.
const sizeLetters = "BKMGTPEZY"

var sizePrefixes = [len(sizeLetters)]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"}

func humanReadable(c *call) (any, error) {
	size, ok := jinja.Float(c.Input())
	if !ok {
		return nil, wrongType(c.Input(), "human_readable() failed on bad input: it needs a number, not a %s")
	}
	power, word := 0, "Bytes"
	if c.Bool("isbits") {
		word = "bits"
	}
	for i := range sizeLetters {
		if c.Arg("unit") == nil && size >= math.Ldexp(1, 10*i) || strings.EqualFold(textOr(c, "unit", ""), sizeLetters[i:i+1]) {
			power = i
		}
	}
	if power > 0 {
		word = sizeLetters[power:power+1] + word[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*power), word), nil
}

func humanToBytes(c *call) (any, error) {
	text := strings.TrimRightFunc(c.Str("size"), unicode.IsSpace)
	unit := strings.TrimLeft(text, "0123456789.")
	digits := strings.TrimSuffix(text, unit)
	unit = strings.TrimSpace(unit)
	if unit == "" {
		unit = textOr(c, "default_unit", "B")
	}
	size, err := strconv.ParseFloat(digits, 64)
	power, known := powerOfUnit(unit, c.Bool("isbits"))
	if err != nil || !known || strings.HasSuffix(digits, ".") {
		return nil, fmt.Errorf("human_to_bytes() can't interpret the input '%s': it takes a size such as 10, 1.5G or 2 MB (Mb with isbits)", text)
	}
	return jinja.ToInt(math.RoundToEven(math.Ldexp(size, 10*power)), 10)
}

func powerOfUnit(unit string, bits bool) (power int, known bool) {
	symbol, word := "B", "byte"
	if bits {
		symbol, word = "b", "bit"
	}
	for power, prefix := range sizePrefixes {
		letter := sizeLetters[power : power+1]
		if strings.EqualFold(unit, letter) || strings.EqualFold(unit, prefix+word) || power > 0 && unit == letter+symbol {
			return power, true
		}
	}
	return 0, false
}
