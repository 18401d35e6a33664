package network

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/protocol/wire"
)

// Upload is a file on the controller that a uri task sends. The request's payload maps the task's names to them.
type Upload struct {
	Size int64
	// Content is set where the file cannot be streamed, because the task runs in the background.
	Content []byte
}

// Uploads lists the names of the files that the task sends.
func (p *URIParams) Uploads() []string {
	if p.Src != "" {
		return []string{p.Src}
	}
	var names []string
	if fields, ok := p.Body.(*value.Map); ok && p.BodyFormat == "form-multipart" {
		for _, v := range fields.All() {
			if part := partOf(v); part.content == "" && part.filename != "" {
				names = append(names, part.filename)
			}
		}
	}
	return names
}

func (p *URIParams) file(c *host.Call, name string) (*web.Body, error) {
	if p.RemoteSrc {
		info, err := c.FS.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("Unable to open source file %s: %w", name, errors.Unwrap(err))
		}
		return &web.Body{Size: info.Size(), Open: func() (io.ReadCloser, error) { return c.FS.Open(name) }}, nil
	}
	var uploads map[string]Upload
	if err := wire.Unpack(c.Payload, &uploads); err != nil {
		return nil, fmt.Errorf("the controller did not offer %s: %w", name, err)
	}
	if upload := uploads[name]; int64(len(upload.Content)) < upload.Size {
		return &web.Body{Size: upload.Size, Open: func() (io.ReadCloser, error) { return c.Peer.Open(name) }}, nil
	}
	return web.Text(string(uploads[name].Content)), nil
}

// encode makes the body, and gives it a Content-Type unless the task did.
func (p *URIParams) encode(c *host.Call, header http.Header) (*web.Body, error) {
	text, isText := p.Body.(string)
	kind := "application/x-www-form-urlencoded"
	var err error
	switch {
	case p.BodyFormat == "json":
		kind = "application/json"
		if !isText {
			text = value.JSON(p.Body, value.JSONOptions{ASCII: true})
		}
	case p.BodyFormat == "form-multipart" && p.Src == "":
		text, kind, err = p.multipart(c)
		header.Del("Content-Type")
	case p.Body == nil && p.Src == "" && p.BodyFormat == "raw":
		kind = ""
	case isText || p.Body == nil:
	case p.BodyFormat == "form-urlencoded":
		text, err = encodeForm(p.Body)
	default:
		err = fmt.Errorf("a raw body must be text, not %s: set body_format to json or form-urlencoded", value.TypeName(p.Body))
	}
	if header["Content-Type"] == nil && kind != "" {
		header.Set("Content-Type", kind)
	}
	if p.Src != "" {
		header.Del("Content-Length")
		// The action knows the file by the name that the task wrote, before ~ is expanded.
		if !p.RemoteSrc {
			return p.file(c, value.Str(c.Args.At("src")))
		}
		return p.file(c, p.Src)
	}
	if p.Body == nil && text == "" {
		return nil, err
	}
	return web.Text(text), err
}

// encodeForm takes a mapping or a list of pairs. A list as a value repeats its name.
func encodeForm(body any) (string, error) {
	entries, _ := value.Items(body)
	if fields, ok := body.(*value.Map); ok {
		for name, v := range fields.All() {
			entries = append(entries, value.Tuple{name, v})
		}
	} else if entries == nil {
		entries = []any{body}
	}
	var terms []string
	for _, entry := range entries {
		pair, _ := value.Items(entry)
		if len(pair) != 2 {
			return "", fmt.Errorf("failed to parse body as form_urlencoded: %s is not a pair", value.Repr(entry))
		}
		for _, v := range value.Listify(pair[1]) {
			if v != nil {
				terms = append(terms, url.QueryEscape(value.Str(pair[0]))+"="+url.QueryEscape(value.Str(v)))
			}
		}
	}
	return strings.Join(terms, "&"), nil
}

// part is one field of a multipart body.
type part struct{ content, filename, kind, encoding string }

func partOf(v any) part {
	fields, ok := v.(*value.Map)
	if !ok {
		return part{content: value.Str(v), kind: "text/plain"}
	}
	text := func(key string) string { return value.Str(cmp.Or(fields.At(key), any(""))) }
	found := part{text("content"), text("filename"), text("mime_type"), cmp.Or(text("multipart_encoding"), "base64")}
	guess, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(found.filename)), ";")
	found.kind = cmp.Or(found.kind, guess, "application/octet-stream")
	return found
}

func (p *URIParams) multipart(c *host.Call) (text, kind string, err error) {
	fields, ok := p.Body.(*value.Map)
	if !ok {
		return "", "", fmt.Errorf("body must be mapping, cannot be type %s", value.TypeName(p.Body))
	}
	var out strings.Builder
	form := multipart.NewWriter(&out)
	for _, name := range slices.Sorted(slices.Values(fields.Keys())) {
		switch v := fields.At(name); v.(type) {
		case string, *value.Map:
		default:
			return "", "", fmt.Errorf("failed to parse body as form-multipart: value must be a string, or mapping, cannot be type %s", value.TypeName(v))
		}
		if err := p.writePart(c, form, name, partOf(fields.At(name))); err != nil {
			return "", "", fmt.Errorf("failed to parse body as form-multipart: %s: %w", name, err)
		}
	}
	err = form.Close()
	return out.String(), form.FormDataContentType(), err
}

func (p *URIParams) writePart(c *host.Call, form *multipart.Writer, name string, field part) (err error) {
	header := textproto.MIMEHeader{"Content-Type": {field.kind}, "Content-Disposition": {fmt.Sprintf("form-data; name=%q", name)}}
	if field.filename != "" {
		header.Set("Content-Disposition", multipart.FileContentDisposition(name, filepath.Base(field.filename)))
	}
	switch {
	case field.content != "" || field.encoding == "":
	case field.filename == "":
		return errors.New("at least one of filename or content must be provided")
	case field.encoding != "base64" && field.encoding != "7or8bit":
		return fmt.Errorf("multipart_encoding must be base64 or 7or8bit, not '%s'", field.encoding)
	default:
		field.content, err = p.readFile(c, field.filename)
		if err != nil {
			return err
		}
		if field.encoding == "base64" {
			header.Set("Content-Transfer-Encoding", "base64")
			field.content = base64Lines(field.content)
		}
	}
	out, err := form.CreatePart(header)
	if err == nil {
		_, err = io.WriteString(out, field.content)
	}
	return err
}

func (p *URIParams) readFile(c *host.Call, name string) (string, error) {
	body, err := p.file(c, name)
	if err != nil {
		return "", err
	}
	content, err := body.Open()
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(content)
	return string(data), err
}

func base64Lines(text string) string {
	const bytesPerLine = 57
	var out strings.Builder
	for line := range slices.Chunk([]byte(text), bytesPerLine) {
		out.WriteString(base64.StdEncoding.EncodeToString(line) + "\r\n")
	}
	return out.String()
}
