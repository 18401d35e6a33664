package files

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type findParams struct {
	Paths         []string `arg:"paths,required,path" alias:"name,path" doc:"The directories to search."`
	Patterns      []string `arg:"patterns" alias:"pattern" null:"checked" doc:"A name must match one of these shell patterns."`
	Excludes      []string `arg:"excludes" alias:"exclude" doc:"A name must match none of these."`
	UseRegex      bool     `arg:"use_regex" doc:"Reads patterns and excludes as regular expressions, matched from the start."`
	FileType      string   `arg:"file_type" default:"file" choices:"any,directory,file,link" doc:"The kind to find."`
	Contains      *string  `arg:"contains" doc:"A regular expression that must match from the start of one of a file's lines."`
	ReadWholeFile bool     `arg:"read_whole_file" doc:"Searches the whole file for contains, not line by line."`
	Encoding      string   `arg:"encoding" doc:"The files' encoding, for contains."`
	Age           string   `arg:"age" doc:"The least age, or with a minus the greatest, in seconds or with a unit: s, m, h, d or w."`
	AgeStamp      string   `arg:"age_stamp" default:"mtime" choices:"atime,ctime,mtime" doc:"The time that age is counted from."`
	Size          string   `arg:"size" doc:"The least size, or with a minus the greatest, in bytes or with a unit: b, k, m, g or t."`
	Mode          any      `arg:"mode" doc:"Permissions to look for, as quoted octal or in symbolic form."`
	ExactMode     bool     `arg:"exact_mode" default:"true" doc:"Needs exactly that mode. If false, any one of its bits will do."`
	Recurse       bool     `arg:"recurse" doc:"Searches the directories below too."`
	Depth         int      `arg:"depth" doc:"How many levels recurse goes down."`
	Follow        bool     `arg:"follow" doc:"Goes into links to directories."`
	Hidden        bool     `arg:"hidden" doc:"Finds names that start with a dot too."`
	Limit         *int     `arg:"limit" doc:"Stops at this many matches."`
	GetChecksum   bool     `arg:"get_checksum" doc:"Adds each file's checksum."`
	Algorithm     string   `arg:"checksum_algorithm" alias:"checksum,checksum_algo" default:"sha1" choices:"md5,sha1,sha224,sha256,sha384,sha512" doc:"The algorithm of the checksum."`
}

type findResult struct {
	module.Result
	Files    []*value.Map      `out:"files"`
	Matched  int               `out:"matched"`
	Examined int               `out:"examined"`
	Unread   map[string]string `out:"skipped_paths"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "find", Summary: "Lists the files that meet given criteria.",
		Traits: modspec.ReadsOnly | modspec.FilesOnly | modspec.Probed | modspec.ReportsTimes,
	}, find)
}

type search struct {
	*findParams
	call     *host.Call
	criteria []criterion
	names    fsutil.Names
	result   findResult
	warned   bool
}

func find(c *host.Call, p *findParams) (*findResult, error) {
	if p.Limit != nil && *p.Limit <= 0 {
		return nil, fmt.Errorf("limit cannot be %d (use None for unlimited)", *p.Limit)
	}
	criteria, err := p.compile(c)
	if err != nil {
		return nil, err
	}
	s := &search{findParams: p, call: c, criteria: criteria, result: findResult{Unread: map[string]string{}}}
	for _, path := range p.Paths {
		if info, err := c.FS.Stat(path); err != nil || !info.IsDir() {
			s.skip(path, fmt.Errorf("'%s' is not a directory", path))
		} else {
			s.walk(path, []fs.FileInfo{info})
		}
	}
	s.result.Matched = len(s.result.Files)
	switch {
	case s.warned:
		s.result.Msg = "Not all paths examined, check warnings for details"
	case s.full():
		s.result.Msg = "Limit of matches reached"
	default:
		s.result.Msg = "All paths examined"
	}
	return &s.result, c.Ctx.Err()
}

func (s *search) full() bool { return s.Limit != nil && len(s.result.Files) == *s.Limit }

func (s *search) skip(path string, reason error) {
	s.result.Unread[path], s.warned = module.Describe(reason), true
	s.call.Warnf("Skipped '%s' path due to this access issue: %v", path, reason)
}

// walk examines a folder's files, then its folders, and then goes into those. above ends with the folder itself.
func (s *search) walk(folder string, above []fs.FileInfo) {
	if s.full() || s.call.Ctx.Err() != nil {
		return
	}
	entries, err := s.call.FS.ReadDir(folder)
	if err != nil {
		s.result.Unread[folder] = module.Describe(err)
	}
	s.result.Examined += len(entries)
	if s.Depth > 0 && len(above) > s.Depth {
		return
	}
	var folders []string
	for _, entry := range entries {
		if path := tree.Join(folder, entry.Name()); entry.IsDir() || entry.Type() == fs.ModeSymlink && s.call.FS.IsDir(path) {
			folders = append(folders, path)
		} else {
			s.examine(path)
		}
	}
	for _, path := range folders {
		s.examine(path)
	}
	look := s.call.FS.Lstat
	if s.Follow {
		look = s.call.FS.Stat
	}
	for i := 0; s.Recurse && i < len(folders); i++ {
		info, err := look(folders[i])
		if err == nil && info.IsDir() && !slices.ContainsFunc(above, func(seen fs.FileInfo) bool { return host.SameFile(seen, info) }) {
			s.walk(folders[i], append(above, info))
		}
	}
}

func (s *search) examine(path string) {
	if s.full() || !s.Hidden && filepath.Base(path)[0] == '.' {
		return
	}
	info, err := s.call.FS.Lstat(path)
	meets := err == nil
	for i := 0; meets && i < len(s.criteria); i++ {
		meets, err = s.criteria[i](path, info)
	}
	if err != nil {
		s.skip(path, err)
	}
	if !meets {
		return
	}
	noteVarying(s.call, "files", info)
	if strings.HasPrefix(path, "/proc/") {
		matchesVary(s.call)
	}
	fields := statFields(filepath.Clean(path), info)
	uid, gid := fsutil.Owner(info)
	user, group := s.names.Of(s.call, uid, gid)
	fields.Set("pw_name", user)
	fields.Set("gr_name", group)
	if s.GetChecksum && info.Mode().IsRegular() {
		sum, err := checksumOf(s.call, path, info, s.Algorithm)
		if err != nil {
			s.skip(path, err)
			return
		}
		fields.Set("checksum", sum)
	}
	s.result.Files = append(s.result.Files, fields)
}
