package export

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxDirectoryBytes = 128 << 20
	// An archive may unpack to so many times its size, and so many bytes more.
	maxExpansion, freeExpansion = 100, 64 << 20

	unpackIt = "unpack it yourself if you trust it, and verify the folder"
)

// From the ZIP format (PKWARE's APPNOTE, 4.3 to 4.6).
const (
	localSignature, descriptorSignature, directorySignature = "PK\x03\x04", "PK\x07\x08", "PK\x01\x02"

	localBytes, directoryEntryBytes, endBytes, end64Bytes = 30, 46, 22, 56 + 20

	flagEncrypted, flagDescriptor = 1 << 0, 1 << 3
	unicodePathField              = 0x7075
)

var (
	errAmbiguous   = errors.New("programs could unpack this archive in different ways")
	errNoDirectory = errors.New("the archive has no directory at its end, so its download was cut short: export it again")
)

func ambiguous(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{errAmbiguous}, args...)...)
}

// IsArchive reports whether a file that begins so is a ZIP archive.
func IsArchive(start []byte) bool { return bytes.HasPrefix(start, []byte("PK")) }

// InArchive lists a ZIP archive. It is stricter than archive/zip, which reads only the directory: the files must follow
// one another with nothing between them, each under a header that agrees with the directory.
func InArchive(archive io.ReaderAt, size int64) (*Files, error) {
	start := make([]byte, 200)
	if n, _ := archive.ReadAt(start, 0); !IsArchive(start) {
		return nil, fmt.Errorf("it is no ZIP archive, and begins %q", start[:n])
	}
	bounded := &boundedReader{archive, maxDirectoryBytes}
	directory, err := zip.NewReader(bounded, size)
	switch {
	case errors.Is(err, zip.ErrFormat), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return nil, errNoDirectory
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, err
	case len(directory.File) > maxFiles:
		return nil, errTooManyFiles
	}
	bounded.left = math.MaxInt64

	files := &Files{open: func(f *file) (io.ReadCloser, error) { return unpack(archive, f), nil }}
	if err := files.addAll(archive, size, directory); err != nil {
		return nil, err
	}
	return files, files.index()
}

// boundedReader keeps archive/zip from taking in a directory of any length.
type boundedReader struct {
	io.ReaderAt
	left int64
}

func (r *boundedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errTooManyFiles
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// member is an entry of the directory, and where its data begins.
type member struct {
	*zip.File
	offset int64
}

func (files *Files) addAll(archive io.ReaderAt, size int64, directory *zip.Reader) (err error) {
	members, room := make([]member, len(directory.File)), uint64(size)*maxExpansion+freeExpansion
	trailerBytes := int64(endBytes + len(directory.Comment))
	for i, entry := range directory.File {
		if err := checkEntry(entry, size); err != nil {
			return err
		}
		if entry.UncompressedSize64 > room {
			return fmt.Errorf("it would unpack to over %d times its size: %s", maxExpansion, unpackIt)
		}
		room -= entry.UncompressedSize64
		trailerBytes += int64(directoryEntryBytes + len(entry.Name) + len(entry.Extra) + len(entry.Comment))
		members[i].File = entry
		if members[i].offset, err = entry.DataOffset(); err != nil {
			return ambiguous("%.200q is not where the directory says", entry.Name)
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
	directory.File, files.all = nil, make([]file, 0, len(members))
	var position int64
	for i, m := range members {
		members[i].File = nil // so that the directory is freed as its shorter form grows
		if position, err = m.follow(archive, position); err != nil {
			return err
		}
		if m.hidesFile(archive) {
			return ambiguous("%.200q has another file inside it", m.Name)
		}
		if !m.isFolder() {
			files.all = append(files.all, file{
				name: cleanName(m.Name), size: int64(m.UncompressedSize64),
				offset: m.offset, packed: int64(m.CompressedSize64), crc: m.CRC32, deflated: m.Method == zip.Deflate,
			})
		}
	}
	if rest := size - position - trailerBytes; rest != 0 && rest != end64Bytes {
		return ambiguous("it has bytes that its directory does not account for")
	}
	return nil
}

func (m member) isFolder() bool {
	return strings.HasSuffix(m.Name, "/") || strings.HasSuffix(m.Name, `\`)
}

var localHeader = regexp.MustCompile(localSignature)

// hidesFile looks into the members that are never unpacked, where a program that streams could find a file of any name.
func (m member) hidesFile(archive io.ReaderAt) bool {
	return (m.isFolder() || IsClutter(cleanName(m.Name))) &&
		localHeader.MatchReader(bufio.NewReader(io.NewSectionReader(archive, m.offset, int64(m.CompressedSize64))))
}

// cleanName takes the backslashes that some Windows programs write.
func cleanName(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func leavesFolder(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return path.IsAbs(name) || strings.Contains("/"+name+"/", "/../") || strings.IndexByte(name, ':') == 1 || strings.ContainsRune(name, 0)
}

func checkEntry(entry *zip.File, archiveSize int64) error {
	switch {
	case leavesFolder(entry.Name):
		return ambiguous("the name %.200q leads out of its folder", entry.Name)
	case entry.Mode().Type()&^fs.ModeDir != 0:
		return ambiguous("%.200q is a link or a device", entry.Name)
	case entry.CompressedSize64 > uint64(archiveSize), entry.UncompressedSize64 > 0 && (member{File: entry}).isFolder():
		return ambiguous("%.200q cannot have the size that the directory gives it", entry.Name)
	case entry.Flags&flagEncrypted != 0:
		return errors.New("it is encrypted: " + unpackIt)
	case entry.Method != zip.Store && entry.Method != zip.Deflate:
		return fmt.Errorf("it is compressed by method %d, and only Deflate is read: %s", entry.Method, unpackIt)
	}
	return nil
}

// follow checks that the member's header stands at position, and returns where the member ends.
func (m member) follow(archive io.ReaderAt, position int64) (end int64, err error) {
	le := binary.LittleEndian
	header := make([]byte, min(max(m.offset-position, 0), localBytes+2*math.MaxUint16))
	if _, err := archive.ReadAt(header, position); err != nil || len(header) < localBytes || !bytes.HasPrefix(header, []byte(localSignature)) ||
		position+localBytes+int64(le.Uint16(header[26:]))+int64(le.Uint16(header[28:])) != m.offset {
		return 0, ambiguous("%.200q overlaps another file, or follows bytes that the directory does not account for", m.Name)
	}
	flags, extraStart := le.Uint16(header[6:]), localBytes+int(le.Uint16(header[26:]))
	agrees := func(at int, want uint64) bool { // all ones stand for a 64-bit size elsewhere, and 0 for one that comes after the data
		got := le.Uint32(header[at:])
		return uint64(got) == want || got == math.MaxUint32 || got == 0 && flags&flagDescriptor != 0
	}
	if string(header[localBytes:extraStart]) != m.Name || m.renamedBy(header[extraStart:]) || m.renamedBy(m.Extra) ||
		le.Uint16(header[8:]) != m.Method || flags&flagEncrypted != 0 ||
		!agrees(14, uint64(m.CRC32)) || !agrees(18, m.CompressedSize64) || !agrees(22, m.UncompressedSize64) {
		return 0, ambiguous("the header of %.200q differs from the directory", m.Name)
	}
	end = m.offset + int64(m.CompressedSize64)
	if flags&flagDescriptor == 0 {
		return end, nil
	}
	// A descriptor has a checksum and two sizes of 4 or 8 bytes, perhaps after a signature. Only what follows tells which.
	after := make([]byte, 28)
	_, _ = archive.ReadAt(after, end) // zeros match nothing below
	for length := 12; length <= 24; length += 4 {
		signed, next := length%8 == 0, string(after[length:length+4])
		if signed == bytes.HasPrefix(after, []byte(descriptorSignature)) && (next == localSignature || next == directorySignature) {
			return end + int64(length), nil
		}
	}
	return 0, ambiguous("%.200q does not end where the directory says", m.Name)
}

// renamedBy reports whether an extra field gives the file another name, which some programs would use.
// The names of folders may differ, since the field is there to spell them in Unicode.
func (m member) renamedBy(extra []byte) bool {
	const nameStart = 9
	for len(extra) >= 4 {
		end := min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		if binary.LittleEndian.Uint16(extra) == unicodePathField && end > nameStart {
			name := string(extra[nameStart:end])
			if leavesFolder(name) || !m.isFolder() && path.Base(cleanName(name)) != path.Base(cleanName(m.Name)) {
				return true
			}
		}
		extra = extra[end:]
	}
	return false
}

// unpack reads a file without its *zip.File, which would treble the memory that each entry takes.
func unpack(archive io.ReaderAt, f *file) io.ReadCloser {
	u := &unpacker{file: f, packed: bufio.NewReader(io.NewSectionReader(archive, f.offset, f.packed)), sum: crc32.NewIEEE()}
	if u.content = u.packed; f.deflated {
		u.content = flate.NewReader(u.packed)
	}
	return io.NopCloser(u)
}

type unpacker struct {
	*file
	packed  *bufio.Reader
	content io.Reader
	sum     hash.Hash32
	given   int64
}

var errChecksum = errors.New("it does not match the size and checksum that the archive gives it")

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.content.Read(p)
	u.sum.Write(p[:n])
	if u.given += int64(n); u.given > u.size {
		return 0, errChecksum
	}
	if errors.Is(err, io.EOF) {
		if unused, _ := u.packed.Peek(1); len(unused) > 0 || u.given < u.size || u.sum.Sum32() != u.crc {
			return 0, errChecksum
		}
	}
	return n, err
}
