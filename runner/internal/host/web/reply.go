package web

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"

	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/host/fsutil"
)

// ReplyError says that a request was sent, and no proper answer came.
type ReplyError struct{ error }

func (e *ReplyError) Unwrap() error { return e.error }

// cutShort is an end that came too early. It is an io.ErrUnexpectedEOF.
type cutShort string

func (e cutShort) Error() string { return string(e) }
func (e cutShort) Unwrap() error { return io.ErrUnexpectedEOF }

const maxHead, maxFields = 1 << 20, 1000

// headReader reads the lines before a body, as Latin-1.
type headReader struct {
	in   *bufio.Reader
	size int
}

func (h *headReader) line() (string, error) {
	var line []byte
	for {
		piece, err := h.in.ReadSlice('\n')
		line, h.size = append(line, piece...), h.size+len(piece)
		if h.size > maxHead {
			return "", errors.New("the response's headers are longer than 1 MiB")
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			text, _ := codec.Decode(string(line), "latin-1", codec.Strict) // every byte is valid
			return strings.TrimRight(text, "\r\n"), err
		}
	}
}

func (h *headReader) status() (*http.Response, error) {
	line, err := h.line()
	switch {
	case errors.Is(err, io.EOF) && line == "":
		return nil, cutShort("Remote end closed connection without response")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	}
	version, status, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
	number, reason, _ := strings.Cut(strings.TrimSpace(status), " ")
	code, err := strconv.Atoi(number)
	if !strings.HasPrefix(version, "HTTP/1.") || err != nil || code < 100 || code > 999 {
		return nil, fmt.Errorf("connection was closed before a valid response was received: %.80q", line)
	}
	return &http.Response{StatusCode: code, Status: number + " " + strings.TrimSpace(reason), Header: http.Header{}, ContentLength: -1}, nil
}

// fields passes over lines that are no header.
func (h *headReader) fields(into http.Header) error {
	for range maxFields {
		line, err := h.field()
		if err != nil || line == "" {
			return err
		}
		if name, text, isField := strings.Cut(line, ":"); isField {
			into.Add(strings.TrimSpace(name), strings.Trim(text, " \t"))
		}
	}
	return fmt.Errorf("the response has %d headers or more", maxFields)
}

// field joins a line with the indented ones that continue it.
func (h *headReader) field() (string, error) {
	var lines []string
	for {
		line, err := h.line()
		if err != nil || line == "" {
			return "", err
		}
		lines = append(lines, line)
		if next, _ := h.in.Peek(1); string(next) != " " && string(next) != "\t" {
			return strings.Join(lines, ""), nil
		}
	}
}

func readResponse(in *bufio.Reader, method string) (*http.Response, error) {
	head := &headReader{in: in}
	for {
		response, err := head.status()
		if err != nil {
			return nil, err
		}
		switch err := head.fields(response.Header); {
		case errors.Is(err, io.EOF):
			// The status is enough for a health check, but nobody may take this for an empty body.
			response.Body = io.NopCloser(failingReader{cutShort("the response ends inside its headers")})
			return response, nil
		case err != nil:
			return nil, err
		case response.StatusCode >= http.StatusOK || response.StatusCode == http.StatusSwitchingProtocols:
			response.Body = io.NopCloser(bodyOf(response, in, method))
			return response, nil
		}
	}
}

func bodyOf(response *http.Response, in *bufio.Reader, method string) io.Reader {
	status := response.StatusCode
	if method == http.MethodHead || status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified {
		return http.NoBody
	}
	switch coding := response.Header.Get("Transfer-Encoding"); strings.ToLower(coding) {
	case "chunked":
		return httputil.NewChunkedReader(in)
	case "", "identity":
	default:
		return failingReader{fmt.Errorf("hoist cannot read the Transfer-Encoding %.40q", coding)}
	}
	lengths := response.Header.Values("Content-Length")
	if lengths == nil {
		return in
	}
	for text := range strings.SplitSeq(strings.Join(lengths, ","), ",") {
		length, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil || length < 0 || response.ContentLength >= 0 && length != response.ContentLength {
			return failingReader{fmt.Errorf("the response's Content-Length is %.40q", lengths)}
		}
		response.ContentLength = length
	}
	size := response.ContentLength
	return fsutil.ReadExactly(in, size, func(got int64) error {
		return cutShort(fmt.Sprintf("Incomplete read: the server sent %d of %d bytes", got, size))
	})
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// Parameter returns one of those that follow a header's first word, such as charset. mime would refuse the whole for one flaw.
func Parameter(header, name string) string { return parseTerms(header, ';')[name] }

// parseTerms reads name=value pairs, whose values may be quoted and hold the separator. The first of a name counts.
func parseTerms(text string, separator rune) map[string]string {
	terms, quoted, escaped := map[string]string{}, false, false
	for _, term := range strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
		return r == separator && !quoted
	}) {
		name, setting, _ := strings.Cut(term, "=")
		name, setting = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(setting)
		if len(setting) > 1 && setting[0] == '"' && strings.HasSuffix(setting, `"`) {
			setting = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(setting[1 : len(setting)-1])
		}
		if _, seen := terms[name]; !seen {
			terms[name] = setting
		}
	}
	return terms
}
