package wire

import (
	"encoding/binary"
	"math"
	"math/big"
	"time"

	"hoist/runner/internal/base/value"
)

// roomAhead is how many entries a map gets room for on a host's word alone.
const roomAhead = 64

// A message with this many items shares up to so many keys.
const sharesKeysFrom, maxSharedKeys = 1000, 1000

// decoder reads what a host sent, and so trusts none of it. After a fault every read gives a zero.
// Strings are slices of the message, not copies.
type decoder struct {
	rest  string
	items int
	err   error
	// keys holds the first texts that were keys, for the records of a long list to share.
	keys map[string]any
}

func decodeMap(message string) (*value.Map, error) {
	d := decoder{rest: message}
	m, ok := d.value(0).(*value.Map)
	if !ok || d.rest != "" {
		d.fail(errMalformed)
	}
	if d.err != nil {
		return nil, d.err
	}
	return m, nil
}

func (d *decoder) fail(err error) {
	d.rest = ""
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) value(depth int) any {
	if depth > maxDepth {
		d.fail(errTooDeep)
	}
	if d.rest == "" {
		d.fail(errMalformed)
		return nil
	}
	tag := d.rest[0]
	d.rest = d.rest[1:]
	switch tag {
	case tagList:
		return value.NewList(d.sequence(depth)...)
	case tagTuple:
		return value.Tuple(d.sequence(depth))
	case tagMap:
		return d.mapping(depth)
	}
	return d.scalar(tag)
}

func (d *decoder) scalar(tag byte) any {
	switch tag {
	case tagNil:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt:
		zigzag := d.number()
		return int(int64(zigzag>>1) ^ -int64(zigzag&1))
	case tagBigInt:
		return d.bigInt()
	case tagFloat:
		return math.Float64frombits(d.number())
	case tagString:
		return d.text()
	case tagBytes:
		return value.Bytes(d.text())
	case tagDate:
		return value.Date{Time: d.moment()}
	case tagNaiveTime, tagAwareTime:
		return value.DateTime{Time: d.moment(), Aware: tag == tagAwareTime}
	}
	d.fail(errMalformed)
	return nil
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail(errMalformed)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// length reads a count of bytes or items, each of which takes at least a byte of what is left.
func (d *decoder) length() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail(errMalformed)
		return 0
	}
	return int(n)
}

func (d *decoder) count() int {
	n := d.length()
	d.items += n
	if d.items > maxItems {
		d.fail(errTooMany)
		return 0
	}
	return n
}

func (d *decoder) text() string {
	n := d.length()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) bigInt() any {
	if digits := d.text(); len(digits) <= maxDigits {
		if n, ok := new(big.Int).SetString(digits, 16); ok {
			return value.Integer(n)
		}
	}
	d.fail(errMalformed)
	return nil
}

func (d *decoder) moment() time.Time {
	moment, err := time.Parse(time.RFC3339Nano, d.text())
	if err != nil {
		d.fail(errMalformed)
	}
	return moment
}

func (d *decoder) sequence(depth int) []any {
	items := make([]any, d.count())
	for i := 0; i < len(items) && d.err == nil; i++ {
		items[i] = d.value(depth + 1)
	}
	return items
}

func (d *decoder) key(depth int) any {
	if d.items < sharesKeysFrom || d.rest == "" || d.rest[0] != tagString {
		return d.value(depth)
	}
	d.rest = d.rest[1:]
	text := d.text()
	key, known := d.keys[text]
	if known {
		return key
	}
	key = text
	if d.keys == nil {
		d.keys = map[string]any{}
	}
	if len(d.keys) < maxSharedKeys {
		d.keys[text] = key
	}
	return key
}

func (d *decoder) mapping(depth int) *value.Map {
	m, count := value.NewMap(), d.count()
	m.Grow(min(count, roomAhead))
	for left := count; left > 0 && d.err == nil; left-- {
		key := d.key(depth + 1)
		switch key.(type) {
		case *value.List, *value.Map:
			d.fail(errMalformed)
		}
		m.SetKey(key, d.value(depth+1))
	}
	return m
}
