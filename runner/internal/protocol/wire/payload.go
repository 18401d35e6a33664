package wire

import (
	"fmt"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Go strings travel as byte strings, because file names and commands' output need not be UTF-8.
var (
	encoding = sync.OnceValues(cbor.EncOptions{String: cbor.StringToByteString}.EncMode)
	decoding = sync.OnceValues(cbor.DecOptions{
		ByteStringToString: cbor.ByteStringToStringAllowed, FieldNameByteString: cbor.FieldNameByteStringAllowed,
		MaxArrayElements: 1 << 24, MaxMapPairs: 1 << 24,
	}.DecMode)
)

// Pack encodes a struct of ordinary Go data as a Request's Payload.
func Pack(v any) ([]byte, error) {
	mode, err := encoding()
	if err != nil {
		return nil, err
	}
	return mode.Marshal(v)
}

// Unpack is the reverse of Pack.
func Unpack(data []byte, into any) error {
	mode, err := decoding()
	if err != nil {
		return err
	}
	return mode.Unmarshal(data, into)
}

// packedRequest carries Args and Defaults beside the request, because CBOR knows nothing of values.
type packedRequest struct {
	Request        Request
	Args, Defaults string
}

// EncodeRequest gives a request as it travels.
func EncodeRequest(request Request) ([]byte, error) {
	args, err := encodeMap(request.Args)
	var defaults []byte
	if err == nil && request.Defaults.Len() > 0 {
		defaults, err = encodeMap(request.Defaults)
	}
	if err != nil {
		return nil, fmt.Errorf("the arguments of %s cannot be sent: %w", request.Module, err)
	}
	request.Args, request.Defaults = nil, nil
	return Pack(packedRequest{Request: request, Args: string(args), Defaults: string(defaults)})
}

// DecodeRequest is the reverse of EncodeRequest.
func DecodeRequest(data []byte) (Request, error) {
	var packed packedRequest
	err := Unpack(data, &packed)
	if err == nil {
		packed.Request.Args, err = decodeMap(packed.Args)
	}
	if err == nil && packed.Defaults != "" {
		packed.Request.Defaults, err = decodeMap(packed.Defaults)
	}
	return packed.Request, err
}
