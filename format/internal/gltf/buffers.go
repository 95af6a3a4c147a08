package gltf

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// A GLB is a header of magic, version and length, and then chunks that each open with a length and a type.
const (
	glbMagic         = "glTF"
	glbHeaderBytes   = 12
	chunkHeaderBytes = 8
)

const smallerModel = "export a smaller part of the model"

// unpack returns a file's JSON, and the binary chunk if it is a GLB that has one.
func unpack(file *io.SectionReader) (json, bin *io.SectionReader, err error) {
	header, err := io.ReadAll(io.NewSectionReader(file, 0, glbHeaderBytes))
	switch {
	case err != nil || !bytes.HasPrefix(header, []byte(glbMagic)):
		return io.NewSectionReader(file, 0, file.Size()), nil, err
	case len(header) < glbHeaderBytes:
		return nil, nil, table.ErrTruncated
	case binary.LittleEndian.Uint32(header[4:]) != 2:
		return nil, nil, errVersion
	}
	end := int64(binary.LittleEndian.Uint32(header[8:]))
	if err := table.CheckRoom(uint64(end), "bytes", 1, file.Size()); err != nil {
		return nil, nil, err
	}
	// The JSON comes first and the binary chunk second; any others belong to extensions.
	for at, chunks := int64(glbHeaderBytes), 0; chunks < 2 && at+chunkHeaderBytes <= end; chunks++ {
		if _, err := file.ReadAt(header[:chunkHeaderBytes], at); err != nil {
			return nil, nil, table.EndIsTruncation(err)
		}
		at += chunkHeaderBytes
		length := int64(binary.LittleEndian.Uint32(header))
		if err := table.CheckRoom(uint64(length), "bytes in a chunk", 1, file.Size()-at); err != nil {
			return nil, nil, err
		}
		switch string(header[4:chunkHeaderBytes]) {
		case "JSON":
			json = io.NewSectionReader(file, at, length)
		case "BIN\x00":
			bin = io.NewSectionReader(file, at, length)
		}
		at += length
	}
	if json == nil {
		return nil, nil, errors.New("the GLB has no JSON chunk; export it again")
	}
	return json, bin, nil
}

// store loads the buffers that geometry uses, each once.
type store struct {
	*document
	input table.Input
	bin   *io.SectionReader

	buffers    map[whole][]byte
	companions map[string][]byte
	accessors  map[whole]*accessor
	// size counts the bytes of the file and of the companions loaded so far.
	size int64
	// sparseValues counts those checked so far. Accessors may share them, so the file's size is no bound.
	sparseValues int
}

func openStore(input table.Input) (*store, error) {
	json, bin, err := unpack(input.SectionReader)
	if err != nil {
		return nil, err
	}
	doc, err := readDocument(json)
	return &store{
		document: doc, input: input, bin: bin, size: input.Size(),
		buffers: map[whole][]byte{}, companions: map[string][]byte{}, accessors: map[whole]*accessor{},
	}, err
}

// view returns a buffer view's bytes and stride, which is 0 if its elements are packed.
func (s *store) view(index whole) (data []byte, stride int, err error) {
	view, err := lookUp(s.BufferViews, index, "buffer view")
	if err != nil {
		return nil, 0, err
	}
	data, loaded := s.buffers[view.Buffer]
	if !loaded {
		if data, err = s.load(view.Buffer); err != nil {
			return nil, 0, err
		}
		s.buffers[view.Buffer] = data
	}
	if int(view.ByteOffset+view.ByteLength) > len(data) {
		return nil, 0, fmt.Errorf("buffer view %d runs past the end of its buffer; export the file again", index)
	}
	return data[view.ByteOffset:][:view.ByteLength], int(view.ByteStride), nil
}

func (s *store) load(index whole) (data []byte, err error) {
	buffer, err := lookUp(s.Buffers, index, "buffer")
	switch {
	case err != nil:
		return nil, err
	case strings.EqualFold(scheme.FindString(buffer.URI), "data:"):
		data, err = decodeData(buffer.URI)
	case buffer.URI != "":
		if data, err = s.readCompanion(buffer.URI); err != nil {
			return nil, fmt.Errorf("buffer %.200q: %w", buffer.URI, err)
		}
	case index == 0 && s.bin != nil:
		if err := table.CheckWhole(s.bin.Size(), smallerModel); err != nil {
			return nil, err
		}
		data = make([]byte, s.bin.Size())
		err = table.FillFrom(s.bin)(data)
	default:
		err = cmp.Or(s.checkUncompressed(), fmt.Errorf("buffer %d has no data; export the file again", index))
	}
	if err == nil && len(data) < int(buffer.ByteLength) {
		err = fmt.Errorf("buffer %d (%.40q) has %d of its %d bytes: %w", index, buffer.URI, len(data), buffer.ByteLength, table.ErrTruncated)
	}
	return data, err
}

func decodeData(uri string) ([]byte, error) {
	kind, content, _ := strings.Cut(uri, ",")
	content, err := url.PathUnescape(content)
	data := []byte(content)
	if err == nil && strings.HasSuffix(kind, ";base64") {
		data, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(data, "="))
	}
	if err != nil {
		return nil, fmt.Errorf("a buffer's data URI is damaged (%w); export the file again", err)
	}
	return data, nil
}

// scheme matches the start of a URL, and a Windows drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

// Companions returns the paths of the buffers that the glTF at path keeps in other files.
func Companions(content *io.SectionReader, path string) (paths []string, err error) {
	s, err := openStore(table.Input{SectionReader: content})
	if err != nil {
		return nil, err
	}
	for _, buffer := range s.Buffers {
		if !scheme.MatchString(buffer.URI) && buffer.URI != "" {
			if companion, err := companionPath(path, buffer.URI); err == nil {
				paths = append(paths, companion)
			}
		}
	}
	return paths, nil
}

func companionPath(gltfPath, uri string) (string, error) {
	name, err := url.PathUnescape(uri)
	if err != nil {
		name = uri // Many exporters leave a % as it is.
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if scheme.MatchString(name) || strings.HasPrefix(name, "/") || gltfPath == "" {
		return "", errors.New("only a relative path is followed, never a URL or an absolute path; put the file beside the glTF, or export a .glb")
	}
	return filepath.Join(filepath.Dir(gltfPath), filepath.FromSlash(name)), nil
}

func (s *store) readCompanion(uri string) ([]byte, error) {
	if s.input.Alone {
		return nil, errors.New("it is another file, and this glTF must stand alone; export a .glb")
	}
	path, err := companionPath(s.input.Path, uri)
	if err != nil {
		return nil, err
	}
	data, loaded := s.companions[path]
	if loaded {
		return data, nil
	}
	if data, err = readRegular(path); errors.Is(err, memory.ErrTooLarge) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w; copy that file along with the glTF", table.WithoutPath(err))
	}
	s.companions[path] = data
	s.size += int64(len(data))
	return data, nil
}

// readRegular looks before it opens, since a pipe or a device might never end.
func readRegular(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() == 0:
		return nil, errors.New("it is empty")
	default:
		if err := table.CheckWhole(info.Size(), smallerModel); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(path)
}
