// Package version orders version strings by the schemes of Ansible's version test.
package version

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// A Scheme turns a version into a key that Python's ordering of tuples sorts rightly.
type Scheme func(text string) (key value.Tuple, err error)

// Compare orders two versions.
func (s Scheme) Compare(a, b string) (int, error) {
	x, err := s(a)
	if err != nil {
		return 0, err
	}
	y, err := s(b)
	if err != nil {
		return 0, err
	}
	return jinja.Compare(x, y)
}

const (
	semverNumber = `(0|[1-9]\d*)`
	semverLabel  = `(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)`
)

var (
	looseParts = once.Regexp(`\d+|[a-z]+|[^\da-z.]+`)
	strictForm = once.Regexp(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`)
	semverForm = once.Regexp(`^` + semverNumber + `\.` + semverNumber + `\.` + semverNumber +
		`(?:-(` + semverLabel + `(?:\.` + semverLabel + `)*))?(?:\+[0-9a-zA-Z-]+(?:\.[0-9a-zA-Z-]+)*)?\n?$`)
	pep440Form = once.Regexp(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)` +
		`(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?([-_.]?dev[-_.]?(\d*))?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`)
)

// number reads digits, of which there may be none. Other text stays text.
func number(text string) any {
	if strings.Trim(text, "0123456789") != "" {
		return text
	}
	n, _ := new(big.Int).SetString("0"+text, 10)
	return value.Integer(n)
}

// Loose accepts any text. A number and a word in the same place have no order.
func Loose(text string) (value.Tuple, error) {
	var key value.Tuple
	for _, part := range looseParts().FindAllString(text, -1) {
		key = append(key, number(part))
	}
	return key, nil
}

// Strict accepts two or three numbers, and then a or b with a number.
func Strict(text string) (value.Tuple, error) {
	m := strictForm().FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf("invalid version number '%s'", text)
	}
	return value.Tuple{number(m[1]), number(m[2]), number(m[3]), m[4] == "", m[4], number(m[5])}, nil
}

// Semantic follows semver.org 2.0.
func Semantic(text string) (value.Tuple, error) {
	m := semverForm().FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf("invalid semantic version '%s'", text)
	}
	return value.Tuple{number(m[1]), number(m[2]), number(m[3]), m[4] == "", labels(strings.Split(m[4], "."), true)}, nil
}

// labels ranks each label by its kind first, so that numbers and words never meet.
func labels(parts []string, wordsLast bool) value.Tuple {
	var key value.Tuple
	for _, part := range parts {
		_, isWord := number(part).(string)
		key = append(key, isWord == wordsLast, number(part))
	}
	return key
}

// PEP440 follows Python's packaging.
func PEP440(text string) (value.Tuple, error) {
	m := pep440Form().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return nil, fmt.Errorf("invalid version: '%s'", text)
	}
	release, _ := Loose(m[2])
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	var post, dev any = -1, math.Inf(1)
	if m[5] != "" {
		post = number(m[6] + m[7])
	}
	if m[8] != "" {
		dev = number(m[9])
	}
	local := strings.FieldsFunc(m[10], func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return value.Tuple{number(m[1]), release, stage(m[3], m[5] == "" && m[8] != ""), number(m[4]), post, dev, labels(local, false)}, nil
}

// stage ranks a pre-release's name: a bare development release comes before them all, and a final one after.
func stage(name string, onlyDev bool) int {
	switch {
	case name == "" && onlyDev:
		return 0
	case name == "":
		return 4
	case name[0] == 'a':
		return 1
	case name[0] == 'b':
		return 2
	}
	return 3
}
