//go:build !linux

package sshlink

// acknowledge does nothing: only Linux can be told not to delay an ACK.
func acknowledge(uintptr) {}
