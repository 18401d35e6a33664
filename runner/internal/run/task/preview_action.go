package task

import (
	"hoist/runner/internal/host"
	"hoist/runner/internal/run/preview"
)

// actionForecast is an item's action.Forecast.
type actionForecast struct {
	*forecast
	preview *preview.Preview
}

func (f actionForecast) Reads(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if doubt := f.preview.ChangedFile(path); doubt != nil {
			f.note(doubt)
			return &host.UnforeseenError{Reason: doubt.Reason}
		}
	}
	return nil
}
