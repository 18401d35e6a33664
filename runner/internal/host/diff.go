package host

// Diff is a change as --diff shows it. Before and After are both text or both *value.Map.
type Diff struct {
	Before       any    `out:"before,omitempty"`
	After        any    `out:"after,omitempty"`
	BeforeHeader string `out:"before_header,omitempty"`
	AfterHeader  string `out:"after_header,omitempty"`
	Prepared     string `out:"prepared,omitempty"`
	// These stand in for content that is binary, or larger than the given size.
	SourceBinary bool `out:"src_binary,omitempty"`
	DestBinary   bool `out:"dst_binary,omitempty"`
	SourceLarger int  `out:"src_larger,omitempty"`
	DestLarger   int  `out:"dst_larger,omitempty"`
}
