// Command mockforge serves a folder of Puppet modules as a Forge on loopback, and prints its URL once it listens.
package main

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"

	"hoist/e2e/mockforge"
)

func main() {
	port := flag.Int("port", 0, "the port; any free one by default")
	token := flag.String("token", "", "the Bearer token that each request must have")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: mockforge [-port N] [-token TOKEN] FOLDER\nFOLDER holds OWNER-NAME-VERSION.tar.gz, or folders OWNER-NAME-VERSION.")
		os.Exit(2)
	}
	fmt.Fprintln(os.Stderr, "mockforge:", serve(flag.Arg(0), *port, *token))
	os.Exit(1)
}

func serve(folder string, port int, token string) error {
	releases, err := mockforge.Read(folder)
	if err != nil {
		return err
	}
	forge := &mockforge.Forge{Token: token}
	forge.Add(releases...)
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return http.Serve(listener, forge)
}
