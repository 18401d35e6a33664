// Package all registers every native module. Each family has a file here that imports it.
package all
