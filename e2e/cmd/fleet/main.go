//go:build linux

// Fleet runs a command on a throwaway bridge host, with throwaway SSH hosts around it.
package main

import (
	"os"

	"hoist/e2e/fleet"
)

func main() { os.Exit(fleet.Main(os.Args[1:])) }
