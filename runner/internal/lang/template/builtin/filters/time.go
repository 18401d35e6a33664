package filters

import (
	"hoist/runner/internal/base/timezone"
	"math"
	"strings"
	"time"

	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/strptime"
)

func init() {
	Register("to_datetime", "string, format='%Y-%m-%d %H:%M:%S'", func(c *call) (any, error) {
		return strptime.Parse(c.Text("string"), c.Text("format"))
	})
	Register("strftime", "string_format, second=None, utc=False", strftime)
}

func strftime(c *call) (any, error) {
	var moment time.Time
	if c.Arg("second") == nil {
		moment = template.TemplarOf(c).Now(c.Pos())
	} else {
		const farthest = 1 << 55
		seconds, err := jinja.ToFloat(c.Arg("second"))
		if err != nil || math.IsNaN(seconds) || math.Abs(seconds) > farthest {
			return nil, phrase("Invalid value for epoch value (%s)", c.Str("second"))
		}
		moment = time.Unix(int64(math.Floor(seconds)), 0).In(timezone.Local())
	}
	if c.Bool("utc") {
		moment = moment.In(time.FixedZone("GMT", 0))
	}
	// Only a datetime's own method knows %f.
	format := strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(c.Text("string_format"))
	return jinja.Strftime(format, moment, true), nil
}
