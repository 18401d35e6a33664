package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"

	"hoist/runner/internal/base/value"
)

// Limits on one message. They are far above real use, and bound what a host can make the controller allocate.
const (
	MaxMessage = 768 << 20
	maxDepth   = 500
	maxItems   = 1 << 25
	maxDigits  = 1 << 16
)

// A value is a tag, then its content. There is no tag for a template, so a reply can hold only data.
const (
	tagNil byte = iota
	tagFalse
	tagTrue
	tagInt
	tagBigInt
	tagFloat
	tagString
	tagBytes
	tagDate
	tagNaiveTime
	tagAwareTime
	tagList
	tagTuple
	tagMap
)

var (
	errTooDeep   = fmt.Errorf("the data is nested more than %d deep", maxDepth)
	errTooMany   = fmt.Errorf("the data has more than %d items", maxItems)
	errTooLarge  = fmt.Errorf("the data is larger than %d MB", MaxMessage>>20)
	errMalformed = errors.New("the data is malformed")
)

type encoder struct {
	data  []byte
	items int
}

func encodeMap(m *value.Map) ([]byte, error) {
	var e encoder
	err := e.value(m, 0)
	if err == nil && len(e.data) > MaxMessage {
		err = errTooLarge
	}
	return e.data, err
}

func (e *encoder) value(v any, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case value.Unsafe:
		return e.value(v.Value, depth)
	case *value.List:
		return e.sequence(tagList, v.Items, depth)
	case value.Tuple:
		return e.sequence(tagTuple, v, depth)
	case *value.Map:
		return e.mapping(v, depth)
	}
	return e.scalar(v)
}

func (e *encoder) scalar(v any) error {
	switch v := v.(type) {
	case nil:
		e.data = append(e.data, tagNil)
	case bool:
		e.data = append(e.data, pick(v, tagTrue, tagFalse))
	case int:
		e.data = binary.AppendVarint(append(e.data, tagInt), int64(v))
	case *big.Int:
		e.text(tagBigInt, v.Text(16))
	case float64:
		e.data = binary.AppendUvarint(append(e.data, tagFloat), math.Float64bits(v))
	case string:
		e.text(tagString, v)
	case value.Bytes:
		e.text(tagBytes, string(v))
	case value.Date:
		e.text(tagDate, v.Time.Format(time.RFC3339Nano))
	case value.DateTime:
		e.text(pick(v.Aware, tagAwareTime, tagNaiveTime), v.Time.Format(time.RFC3339Nano))
	default:
		return fmt.Errorf("a %T is not plain data", v)
	}
	return nil
}

func pick(condition bool, yes, no byte) byte {
	if condition {
		return yes
	}
	return no
}

func (e *encoder) header(tag byte, length int) {
	e.data = binary.AppendUvarint(append(e.data, tag), uint64(length))
}

func (e *encoder) text(tag byte, text string) {
	e.header(tag, len(text))
	e.data = append(e.data, text...)
}

func (e *encoder) sequence(tag byte, items []any, depth int) error {
	e.items += len(items)
	if e.items > maxItems {
		return errTooMany
	}
	e.header(tag, len(items))
	for _, item := range items {
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) mapping(m *value.Map, depth int) error {
	e.items += m.Len()
	if e.items > maxItems {
		return errTooMany
	}
	e.header(tagMap, m.Len())
	for key, item := range m.All() {
		if err := e.value(key, depth+1); err != nil {
			return err
		}
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}
