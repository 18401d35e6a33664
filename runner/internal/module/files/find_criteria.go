package files

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/py/codec"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// criterion is one test that a file must pass.
type criterion func(path string, info fs.FileInfo) (bool, error)

// compile returns the tests that the parameters ask for, the cheapest first.
func (p *findParams) compile(c *host.Call) (criteria []criterion, err error) {
	byAge := func() (criterion, error) { return p.byAge(c) }
	bySize := func() (criterion, error) { return p.bySize(c) }
	byContent := func() (criterion, error) { return p.byContent(c.FS) }
	for _, build := range []func() (criterion, error){p.byType, p.byName, byAge, bySize, p.byMode, byContent} {
		test, err := build()
		if err != nil {
			return nil, err
		} else if test != nil {
			criteria = append(criteria, test)
		}
	}
	return criteria, nil
}

func (p *findParams) byType() (criterion, error) {
	kind, limited := map[string]fs.FileMode{"file": 0, "directory": fs.ModeDir, "link": fs.ModeSymlink}[p.FileType]
	return func(_ string, info fs.FileInfo) (bool, error) { return !limited || info.Mode().Type() == kind, nil }, nil
}

func (p *findParams) byName() (criterion, error) {
	matchesAny := func(patterns []string, name string) (bool, error) {
		for _, pattern := range patterns {
			if !p.UseRegex {
				if pyre.Fnmatch(pattern, name) {
					return true, nil
				}
				continue
			}
			re, _ := pyre.Compile(pattern, 0)
			if match, err := re.Match(name); match != nil || err != nil {
				return err == nil, err
			}
		}
		return false, nil
	}
	for _, pattern := range slices.Concat(p.Patterns, p.Excludes) {
		if _, err := pyre.Compile(pattern, 0); p.UseRegex && err != nil {
			return nil, fmt.Errorf("'%s' is not a valid regular expression: %w", pattern, err)
		}
	}
	return func(_ string, info fs.FileInfo) (bool, error) {
		if excluded, err := matchesAny(p.Excludes, info.Name()); excluded || err != nil || len(p.Patterns) == 0 {
			return !excluded && err == nil, err
		}
		return matchesAny(p.Patterns, info.Name())
	}, nil
}

// parseBound reads a number with a unit. It returns a test for "at least that", or after a minus "at most that".
func parseBound(parameter, text, units string, scales ...float64) (func(float64) bool, error) {
	digits, scale := strings.ToLower(text), 1.0
	if unit := strings.IndexByte(units, digits[len(digits)-1]); unit >= 0 {
		digits, scale = digits[:len(digits)-1], scales[unit]
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("failed to process %s: '%s' is not a whole number with one of the units %s", parameter, text, units)
	}
	bound := float64(number) * scale
	return func(actual float64) bool { return bound >= 0 && actual >= bound || bound < 0 && actual <= -bound }, nil
}

func (p *findParams) byAge(c *host.Call) (criterion, error) {
	if p.Age == "" {
		return nil, nil
	}
	within, err := parseBound("age", p.Age, "smhdw", 1, 60, 3600, 86400, 7*86400)
	now := time.Now()
	return func(_ string, info fs.FileInfo) (bool, error) {
		stamp, variance := info.ModTime(), host.VariesModified
		if accessed, changed := host.TimesOf(info); p.AgeStamp == "atime" {
			stamp, variance = accessed, host.VariesAccessed
		} else if p.AgeStamp == "ctime" {
			stamp, variance = changed, host.VariesChanged
		}
		age := now.Sub(stamp)
		youngest := age
		if host.VarianceOf(info)&variance != 0 {
			youngest = 0
		}
		if within(youngest.Seconds()) != within((age + untilRealRun).Seconds()) {
			matchesVary(c)
		}
		return within(age.Seconds()), nil
	}, err
}

func (p *findParams) bySize(c *host.Call) (criterion, error) {
	if p.Size == "" {
		return nil, nil
	}
	within, err := parseBound("size", p.Size, "bkmgt", 1, 1<<10, 1<<20, 1<<30, 1<<40)
	return func(_ string, info fs.FileInfo) (bool, error) {
		if info.Mode().IsRegular() && host.VarianceOf(info)&host.VariesSize != 0 {
			matchesVary(c)
		}
		return !info.Mode().IsRegular() || within(float64(info.Size())), nil
	}, err
}

func (p *findParams) byMode() (criterion, error) {
	if !value.Truthy(p.Mode) {
		return nil, nil
	}
	if _, isText := p.Mode.(string); !isText {
		return nil, fmt.Errorf("argument 'mode' is not a string and conversion is not allowed, value is of type %s", value.TypeName(p.Mode))
	}
	wanted, err := fsutil.ResolveMode(p.Mode, 0, false)
	return func(_ string, info fs.FileInfo) (bool, error) {
		return fsutil.Perm(info) == wanted || !p.ExactMode && fsutil.Perm(info)&wanted != 0, nil
	}, err
}

func (p *findParams) byContent(fsys host.FS) (criterion, error) {
	if p.Contains == nil || p.FileType != "file" {
		return nil, nil
	}
	re, err := pyre.Compile(*p.Contains, 0)
	if err != nil {
		return nil, fmt.Errorf("contains is not a valid regular expression: %w", err)
	}
	onError := codec.Strict
	if p.Encoding == "" {
		onError = codec.KeepBytes
	}
	_, err = codec.Decode("", p.Encoding, onError)
	return func(path string, _ fs.FileInfo) (bool, error) {
		file, err := fsys.Open(path)
		if err != nil {
			return false, err
		}
		defer func() { _ = file.Close() }()
		if !p.ReadWholeFile && p.Encoding == "" {
			return hasLine(re, file)
		}
		data, err := io.ReadAll(file)
		text, decodeErr := codec.Decode(string(data), p.Encoding, onError)
		if err := cmp.Or(err, decodeErr); err != nil {
			return false, fmt.Errorf("failed to read the file %s: %w", path, err)
		} else if !p.ReadWholeFile {
			return hasLine(re, strings.NewReader(text))
		}
		match, err := re.Search(strings.ReplaceAll(text, "\r\n", "\n"))
		return match != nil, err
	}, err
}

func hasLine(re *pyre.Regexp, content io.Reader) (bool, error) {
	for lines := bufio.NewReader(content); ; {
		line, err := lines.ReadString('\n')
		if line == "" {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return false, err
		}
		if match, err := re.Match(strings.Replace(line, "\r\n", "\n", 1)); match != nil || err != nil {
			return err == nil, err
		}
	}
}
