// Package e2e tests the hoist binary from outside, on throwaway hosts with real sshd. README.md describes the cases.
package e2e
