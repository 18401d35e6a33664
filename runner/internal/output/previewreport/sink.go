package previewreport

// Sink is a collector that hands its report on when the stream is closed.
type Sink struct {
	*Collector
	// Fault points to what ended the preview early, which is known only at the end.
	Fault *string
	Use   func(*Report) error
}

// Close implements io.Closer.
func (s Sink) Close() error { return s.Use(s.Report(*s.Fault)) }
