package shadow

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"syscall"

	"hoist/runner/internal/host"
)

// openFile is a file that a request has opened.
type openFile struct {
	files                  *files
	at                     *place
	name                   string
	reads, writes, appends bool
	// discards says that what is written goes nowhere, as it is meant for the kernel or a device.
	discards bool

	// real is the origin, for as long as the content is that. content outlives the file's last name.
	real    host.File
	content *content
	offset  int64
	// unlisted are the names that Readdirnames has yet to give.
	unlisted       []string
	listed, closed bool
}

func (o *openFile) Name() string { return o.name }
func (o *openFile) Sync() error  { return nil }

// begin needs the shadow's lock. It brings the file up to date with what was done by way of other names and descriptors.
func (o *openFile) begin() error {
	if o.closed {
		return fs.ErrClosed
	}
	o.files.refresh(o.at)
	if !o.at.isGone() {
		o.content = o.files.tree.contents[o.at.id()]
	}
	return nil
}

func (o *openFile) Close() error {
	defer o.files.lock()()
	if o.closed {
		return pathError("close", o.name, fs.ErrClosed)
	}
	o.closed = true
	if o.real != nil {
		return o.real.Close()
	}
	return nil
}

func (o *openFile) Stat() (fs.FileInfo, error) {
	defer o.files.lock()()
	if err := o.begin(); err != nil {
		return nil, pathError("stat", o.name, err)
	}
	return o.files.infoOf(o.at, o.name), nil
}

// data returns the content of a file that the shadow has written.
func (o *openFile) data() ([]byte, error) {
	at := o.at
	switch {
	case at.Guessed:
		return nil, o.files.blame(at.GuessedBy, "writes "+at.path+" with content that may differ in the real run")
	case at.Stat.Size == 0:
		return nil, nil
	case o.content == nil || o.content.version != at.Version:
		return nil, o.files.giveUp("reads " + at.path + ", which " + withheld)
	case o.content.missing != "":
		return nil, o.files.giveUp("reads " + at.path + ", which " + o.content.missing)
	}
	if at.Varying&host.VariesContent != 0 {
		o.files.readVarying = true
	}
	return o.content.data, nil
}

// readWritten is ReadAt for content in memory. It leaves any other to the caller, who need not hold the lock for that.
func (o *openFile) readWritten(buffer []byte, offset int64) (count int, inMemory bool, err error) {
	defer o.files.lock()()
	switch err := o.begin(); {
	case err != nil:
		return 0, true, err
	case !o.reads:
		return 0, true, syscall.EBADF
	case o.at.isDir():
		return 0, true, syscall.EISDIR
	case !o.at.written():
		return 0, false, nil
	}
	data, err := o.data()
	return copy(buffer, data[min(offset, int64(len(data))):]), true, err
}

func (o *openFile) Read(buffer []byte) (int, error) {
	count, inMemory, err := o.readWritten(buffer, o.offset)
	if !inMemory {
		count, err = o.real.Read(buffer)
	} else if err == nil && count == 0 && len(buffer) > 0 {
		err = io.EOF
	}
	o.offset += int64(count)
	return count, o.readError(err)
}

func (o *openFile) ReadAt(buffer []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, pathError("readat", o.name, errors.New("negative offset"))
	}
	count, inMemory, err := o.readWritten(buffer, offset)
	if !inMemory {
		count, err = o.real.ReadAt(buffer, offset)
	} else if err == nil && count < len(buffer) {
		err = io.EOF
	}
	return count, o.readError(err)
}

func (o *openFile) readError(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return pathError("read", o.name, bare(err))
}

func (o *openFile) Seek(offset int64, whence int) (int64, error) {
	defer o.files.lock()()
	if err := o.begin(); err != nil {
		return 0, pathError("seek", o.name, err)
	}
	if o.real != nil && !o.at.written() {
		reached, err := o.real.Seek(offset, whence)
		if err == nil {
			o.offset = reached
		}
		return reached, pathError("seek", o.name, bare(err))
	}
	switch whence {
	case io.SeekCurrent:
		offset += o.offset
	case io.SeekEnd:
		offset += o.at.Stat.Size
	}
	if offset < 0 || whence > io.SeekEnd {
		return 0, pathError("seek", o.name, syscall.EINVAL)
	}
	o.offset, o.listed = offset, false
	return offset, nil
}

func (o *openFile) Write(data []byte) (int, error) {
	defer o.files.lock()()
	if err := o.write(data); err != nil {
		return 0, pathError("write", o.name, err)
	}
	return len(data), nil
}

func (o *openFile) write(data []byte) error {
	switch err := o.begin(); {
	case err != nil:
		return err
	case !o.writes:
		return syscall.EBADF
	case o.discards && o.at.isFile():
		o.files.assume("writes to " + o.at.path + ", which the kernel may refuse")
		return nil
	case o.discards || len(data) == 0:
		return nil
	}
	if o.appends {
		o.offset = o.at.Stat.Size
	}
	if err := o.resize(max(o.at.Stat.Size, o.offset+int64(len(data)))); err != nil {
		return err
	}
	o.offset += int64(copy(o.content.data[o.offset:], data))
	return nil
}

func (o *openFile) Truncate(size int64) error {
	defer o.files.lock()()
	err := o.begin()
	switch {
	case err != nil:
	case !o.writes || size < 0 || !o.at.isFile():
		err = syscall.EINVAL
	case o.files.lockingFlags(o.at) != 0:
		err = syscall.EPERM
	case !o.discards:
		err = o.resize(size)
	}
	return pathError("truncate", o.name, err)
}

// resize gives the file content of a size, which is this request's own to change.
func (o *openFile) resize(size int64) error {
	f, at := o.files, o.at
	growth := size
	if at.written() && !at.isGone() {
		growth -= at.Stat.Size
	}
	if err := f.reserve(growth); err != nil {
		return err
	}
	earlier, noted := f.journal.contents[at.id()]
	if !noted || o.content == nil || o.content == earlier {
		kept, err := o.copyOfStart(size)
		if err != nil {
			return err
		}
		o.content = &content{version: newNumber(), data: kept}
	}
	data := o.content.data
	if missing := int(size) - len(data); missing > 0 {
		data = append(data, make([]byte, missing)...)
	}
	o.content.data = data[:size]
	f.dropCapabilities(at)
	f.alter(at, func(n *node) {
		n.Version, n.Guessed = o.content.version, false
		n.Stat.Size, n.Stat.Blocks = size, (size+4095)/4096*8
		n.Varying = n.Varying&^contentVariance | host.VariesBlocks
		n.stamp(host.VariesModified)
		if !f.who.can(capKeepSetID) {
			n.setPerm(f.permWithoutPrivileges(n))
		}
	})
	if !at.isGone() {
		f.tree.setContent(at.id(), o.content)
	}
	return nil
}

// copyOfStart returns at most size bytes of the content.
func (o *openFile) copyOfStart(size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if o.at.written() {
		data, err := o.data()
		return slices.Clone(data[:min(size, int64(len(data)))]), err
	}
	real, err := o.files.openOnDisk(o.at, 0)
	if err != nil {
		return nil, o.files.giveUp("adds to " + o.at.path + ", which its user cannot read")
	}
	defer func() { _ = real.Close() }()
	data, err := io.ReadAll(io.LimitReader(real, size))
	return data, bare(err)
}

func (o *openFile) Readdirnames(count int) ([]string, error) {
	defer o.files.lock()()
	if err := o.list(); err != nil {
		return []string{}, pathError("readdirent", o.name, err)
	}
	if count > 0 && len(o.unlisted) == 0 {
		return []string{}, io.EOF
	}
	if count <= 0 || count > len(o.unlisted) {
		count = len(o.unlisted)
	}
	names := append([]string{}, o.unlisted[:count]...)
	o.unlisted = o.unlisted[count:]
	return names, nil
}

func (o *openFile) list() error {
	switch err := o.begin(); {
	case err != nil || o.listed:
		return err
	case !o.at.isDir():
		return syscall.ENOTDIR
	}
	names, err := o.files.namesIn(o.at)
	o.unlisted, o.listed = names, true
	o.files.noteListed(o.at)
	return o.files.diskError(o.at, err)
}
