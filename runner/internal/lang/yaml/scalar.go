package yaml

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
)

const (
	tagString = "!!str"
	tagNull   = "!!null"
	tagBool   = "!!bool"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagTime   = "!!timestamp"
	tagBinary = "!!binary"
)

func whole(pattern string) func() *regexp.Regexp { return once.Regexp(`^(?:` + pattern + `)$`) }

// The plain scalars of YAML 1.1, as far as PyYAML recognises them.
var (
	intPattern   = whole(`[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)`)
	floatPattern = whole(`([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|` +
		`[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)`)
	timePattern = whole(`(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?`)
)

// implicitTag returns the type of a scalar that has no quotes and no tag.
func implicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return tagNull
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return tagBool
	}
	switch {
	case strings.IndexByte("+-.0123456789", text[0]) < 0:
	case intPattern().MatchString(text):
		return tagInt
	case floatPattern().MatchString(text):
		return tagFloat
	case len(text) >= len(time.DateOnly) && timePattern().MatchString(text):
		return tagTime
	}
	return tagString
}

func scalarReader(tag string) func(text string) (any, bool) {
	switch tag {
	case tagNull:
		return func(string) (any, bool) { return nil, true }
	case tagBool:
		return readBool
	case tagInt:
		return readInt
	case tagFloat:
		return readFloat
	case tagTime:
		return readTime
	case tagBinary:
		return readBinary
	}
	return nil
}

func readBool(text string) (any, bool) {
	switch strings.ToLower(text) {
	case "yes", "true", "on":
		return true, true
	case "no", "false", "off":
		return false, true
	}
	return nil, false
}

// unsigned returns a number's digits without separators and sign.
func unsigned(text string) (digits string, negative bool) {
	digits, negative = strings.CutPrefix(strings.ReplaceAll(text, "_", ""), "-")
	return strings.TrimPrefix(digits, "+"), negative
}

func readInt(text string) (any, bool) {
	digits, negative := unsigned(text)
	base := 0 // by prefix
	if strings.Contains(digits, ":") {
		base = 10
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), n)
	}
	if negative {
		total.Neg(total)
	}
	return value.Integer(total), true
}

func readFloat(text string) (any, bool) {
	digits, negative := unsigned(strings.ToLower(text))
	if digits == ".inf" || digits == ".nan" {
		digits = digits[1:]
	}
	total := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, false
		}
		total = total*60 + f
	}
	if negative {
		total = math.Copysign(total, -1)
	}
	return total, true
}

func readTime(text string) (any, bool) {
	parts := timePattern().FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n } // an absent part is zero
	parts[7] = (parts[7] + "000000")[:6]
	zone := time.UTC
	if offset := number(10)*3600 + number(11)*60; parts[9] == "-" {
		zone = time.FixedZone("", -offset)
	} else if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	t := time.Date(number(1), time.Month(number(2)), number(3), number(4), number(5), number(6), number(7)*1000, zone)
	// time.Date carries what is out of range into the next field.
	valid := t.Year() > 0 && int(t.Month()) == number(2) && t.Day() == number(3) && t.Hour() == number(4) && t.Minute() == number(5)
	if parts[4] == "" {
		return value.Date{Time: t}, valid
	}
	return value.DateTime{Time: t, Aware: parts[8] != ""}, valid
}

func readBinary(text string) (any, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return value.Bytes(data), err == nil
}
