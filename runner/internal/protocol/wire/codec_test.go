package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/value"
)

func drawValue(t *rapid.T, depth int) any {
	text := func() string { return string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")) }
	items := func() (items []any) {
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			items = append(items, drawValue(t, depth-1))
		}
		return items
	}
	moment := func() time.Time { return time.Unix(rapid.Int64Range(0, 1<<33).Draw(t, "time"), 0).UTC() }
	makers := []func() any{
		func() any { return nil },
		func() any { return rapid.Bool().Draw(t, "bool") },
		func() any { return rapid.Int().Draw(t, "int") },
		func() any { return new(big.Int).Lsh(big.NewInt(-3), rapid.UintRange(64, 200).Draw(t, "bits")) },
		func() any { return rapid.Float64().Draw(t, "float") },
		func() any { return text() },
		func() any { return value.Bytes(text()) },
		func() any { return value.Date{Time: moment()} },
		func() any { return value.DateTime{Time: moment(), Aware: rapid.Bool().Draw(t, "aware")} },
	}
	if depth > 0 {
		makers = append(makers,
			func() any { return value.NewList(items()...) },
			func() any { return value.Tuple(items()) },
			func() any { return value.NewMap(text(), drawValue(t, depth-1), 7, drawValue(t, depth-1)) })
	}
	return rapid.SampledFrom(makers).Draw(t, "kind")()
}

func TestValuesSurviveTheJourney(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := value.NewMap("z", drawValue(t, 3), "a", drawValue(t, 3))
		data, err := encodeMap(sent)
		require.NoError(t, err)
		got, err := decodeMap(string(data))
		require.NoError(t, err)
		require.True(t, value.Equal(sent, got))
		require.Equal(t, value.Repr(sent), value.Repr(got))

		_, err = decodeMap(string(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]))
		require.Error(t, err, "part of a message is not a message")

		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "damage")
		checkDecodes(t, data)
	})
}

// checkDecodes holds that any bytes are either refused, or are plain data.
func checkDecodes(t require.TestingT, data []byte) {
	if m, err := decodeMap(string(data)); err == nil {
		_, err = encodeMap(m)
		require.NoError(t, err)
	}
}

func FuzzDecode(f *testing.F) {
	seed, err := encodeMap(value.NewMap("rc", -1, "lines", value.NewList("a", 1.5, nil, true), "map", value.NewMap()))
	require.NoError(f, err)
	f.Add(seed)
	f.Add(frame{kindMessage, 1, seed}.encode())
	f.Add(frame{kindOpen, 1, []byte("\x00\x00\x00\x01name")}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		checkDecodes(t, data)
		client := replying(data)
		defer client.Close()
		result, err := client.Run(t.Context(), Request{}, Peer{})
		require.True(t, (result.Data == nil) != (err == nil))
	})
}

// scriptedAgent says its piece once it has been sent something.
type scriptedAgent struct {
	reply io.Reader
	asked chan struct{}
	once  sync.Once
}

func replying(data []byte) *Client {
	agent := &scriptedAgent{reply: bytes.NewReader(data), asked: make(chan struct{})}
	return NewClient(agent, agent)
}

func (a *scriptedAgent) Write(p []byte) (int, error) {
	a.once.Do(func() { close(a.asked) })
	return len(p), nil
}

func (a *scriptedAgent) Read(p []byte) (int, error) {
	<-a.asked
	return a.reply.Read(p)
}

func TestTemplatesDoNotTravel(t *testing.T) {
	_, err := EncodeRequest(Request{Module: "m", Args: value.NewMap("a", &value.Template{Text: "{{ x }}"})})
	assert.ErrorContains(t, err, "not plain data")
}

func TestLimits(t *testing.T) {
	entry := string([]byte{tagMap, 1, tagNil})
	_, err := decodeMap(entry + strings.Repeat(string([]byte{tagList, 1}), maxDepth+1) + "\x00")
	require.ErrorIs(t, err, errTooDeep)

	_, err = decodeMap(entry + string(binary.AppendUvarint([]byte{tagList}, 1<<40)))
	require.ErrorIs(t, err, errMalformed, "a claimed length allocates nothing")

	_, err = decodeMap(entry + string(binary.AppendUvarint([]byte{tagList}, maxItems)) + strings.Repeat("\x00", maxItems))
	require.ErrorIs(t, err, errTooMany)
}
