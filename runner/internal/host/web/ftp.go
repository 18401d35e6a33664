package web

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
)

// transfer is a file on its way from an FTP server.
type transfer struct {
	control *textproto.Conn
	data    net.Conn
	ended   error
}

// retrieve fetches one file in passive mode.
func (k *client) retrieve(address Address) (*http.Response, error) {
	user, password := "anonymous", "anonymous@"
	if k.mayAuthenticate() {
		user, password = k.Username, k.Password
	}
	path := unquote(address.Path)
	if strings.ContainsAny(user+password+path, "\r\n") {
		return nil, errors.New("an ftp URL cannot hold a line break")
	}
	conn, err := k.dial(address.endpoint())
	if err != nil {
		return nil, err
	}
	t := &transfer{control: textproto.NewConn(conn)}
	port, err := t.logIn(user, password)
	if err == nil {
		// The data comes from the same host, whatever address the server names.
		host, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
		t.data, err = k.dial(net.JoinHostPort(host, port))
	}
	if err == nil {
		_, _, err = t.ask(1, "RETR "+strings.TrimPrefix(path, "/"))
	}
	if err != nil {
		_ = t.Close()
		return nil, fmt.Errorf("ftp error: %w", err)
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: t}, nil
}

// ask sends a command, whose reply must start with the given digit.
func (t *transfer) ask(digit int, command string) (code int, reply string, err error) {
	if err := t.control.PrintfLine("%s", command); err != nil {
		return 0, "", err
	}
	return t.control.ReadResponse(digit)
}

// logIn returns the port that the data will come from.
func (t *transfer) logIn(user, password string) (port string, err error) {
	const needsPassword = 331
	if _, _, err := t.control.ReadResponse(2); err != nil {
		return "", err
	}
	code, _, err := t.ask(2, "USER "+user)
	if code == needsPassword {
		_, _, err = t.ask(2, "PASS "+password)
	}
	if err == nil {
		_, _, err = t.ask(2, "TYPE I")
	}
	if err != nil {
		return "", err
	}
	numbers := func(reply string) []string {
		return strings.FieldsFunc(reply, func(r rune) bool { return r < '0' || r > '9' })
	}
	if _, reply, err := t.ask(2, "EPSV"); err == nil && len(numbers(reply)) == 1 {
		return numbers(reply)[0], nil
	}
	_, reply, err := t.ask(2, "PASV")
	parts := numbers(reply)
	if err != nil || len(parts) != 6 {
		return "", cmp.Or(err, errors.New("the server names no port: "+reply))
	}
	high, _ := strconv.Atoi(parts[4])
	low, _ := strconv.Atoi(parts[5])
	return strconv.Itoa(high<<8 | low), nil
}

// Read ends cleanly only if the server says that it sent the whole file.
func (t *transfer) Read(p []byte) (n int, err error) {
	if t.ended != nil {
		return 0, t.ended
	}
	n, t.ended = t.data.Read(p)
	if errors.Is(t.ended, io.EOF) {
		if _, _, err := t.control.ReadResponse(2); err != nil {
			t.ended = fmt.Errorf("ftp error: %v", err) //nolint:errorlint // it must not pass for io.EOF
		}
	}
	return n, t.ended
}

func (t *transfer) Close() error {
	if t.data != nil {
		_ = t.data.Close()
	}
	return t.control.Close()
}
