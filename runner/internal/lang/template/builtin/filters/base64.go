package filters

import (
	"encoding/base64"
	"errors"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func init() {
	Register("b64encode", "string, encoding='utf-8', urlsafe=False", func(c *call) (any, error) {
		data, err := jinja.Encode(value.AsText(c.Input()), c.Text("encoding"), "strict")
		if c.Bool("urlsafe") {
			return base64.URLEncoding.EncodeToString([]byte(data)), err
		}
		return base64.StdEncoding.EncodeToString([]byte(data)), err
	})
	Register("b64decode", "string, encoding='utf-8', urlsafe=False", func(c *call) (any, error) {
		text := value.AsText(c.Input())
		if c.Bool("urlsafe") {
			text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
		}
		data, err := decodeBase64(text)
		if err != nil {
			return nil, err
		}
		return jinja.Decode(string(data), c.Text("encoding"), "surrogateescape")
	})
}

// decodeBase64 is as lenient as Python: it skips foreign characters and stray padding, and stops after padding that fits.
func decodeBase64(text string) ([]byte, error) {
	digits, padding := make([]byte, 0, len(text)), 0
	for _, b := range []byte(text) {
		switch {
		case b == '=' && len(digits)%4 >= 2:
			padding++
			if len(digits)%4+padding == 4 {
				return base64.RawStdEncoding.AppendDecode(nil, digits)
			}
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '+', b == '/':
			digits, padding = append(digits, b), 0
		}
	}
	if len(digits)%4 != 0 {
		return nil, errors.New("the text is not base64: Incorrect padding")
	}
	return base64.RawStdEncoding.AppendDecode(nil, digits)
}
