package format_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save writes content under a name without an extension, since the first bytes must choose the reader.
func save(t testing.TB, content string) string {
	t.Helper()
	return saveAs(t, "scan", content)
}

func saveAs(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func open(t testing.TB, path string) *format.File {
	t.Helper()
	file, err := format.Open(t.Context(), path, format.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	return file
}

func load(t testing.TB, path string) (*geom.Mesh, error) {
	t.Helper()
	file, err := format.Open(t.Context(), path, format.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { check(t, file.Close()) }()
	return file.Mesh(t.Context())
}

func meshOf(t testing.TB, content string) *geom.Mesh {
	t.Helper()
	mesh, err := load(t, save(t, content))
	check(t, err)
	return mesh
}

func cloudOf(t testing.TB, content string) geom.Cloud {
	t.Helper()
	return meshOf(t, content).Vertices
}

// equal leaves the depth that colours were stored in to TestReadersTellTheDepthOfColors.
func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateNaNs(), cmpopts.IgnoreFields(geom.Cloud{}, "ColorBits")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantError checks for one line that names the file once, and then the cause.
func wantError(t testing.TB, err error, path, cause string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one about %q", cause)
	}
	rest, named := strings.CutPrefix(err.Error(), path+": ")
	if !named || strings.Contains(rest, path) || strings.ContainsAny(rest, "\r\n") || !strings.Contains(rest, cause) {
		t.Errorf("error %q; want one line with the path and %q", err, cause)
	}
}

// wantRefusals checks that each content is refused with the cause that is its key.
func wantRefusals(t *testing.T, contents map[string]string) {
	t.Helper()
	wantRefusalsAs(t, "scan", contents)
}

func wantRefusalsAs(t *testing.T, name string, contents map[string]string) {
	t.Helper()
	for cause, content := range contents {
		t.Run(cause, func(t *testing.T) {
			path := saveAs(t, name, content)
			_, err := load(t, path)
			wantError(t, err, path, cause)
		})
	}
}

func packIn(order binary.ByteOrder, values ...any) string {
	var packed bytes.Buffer
	for _, value := range values {
		if err := binary.Write(&packed, order, value); err != nil {
			panic(err)
		}
	}
	return packed.String()
}

func pack(values ...any) string { return packIn(binary.LittleEndian, values...) }

func named[T geom.Element](name string, data []T, shape ...int) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(data, shape...)}
}

func attribute(t testing.TB, cloud geom.Cloud, name string) any {
	t.Helper()
	for _, a := range cloud.Attributes {
		if a.Name == name {
			return a.Data
		}
	}
	t.Fatalf("no attribute %q", name)
	return nil
}

// wantWarning reads all of a file, and checks for one warning that names it and holds some words, or for none.
func wantWarning(t testing.TB, path, words string) *geom.Mesh {
	t.Helper()
	file := open(t, path)
	mesh, err := file.Mesh(t.Context())
	check(t, err)
	got := file.Warnings()
	if words == "" && got != nil || words != "" && (len(got) != 1 || !strings.HasPrefix(got[0], path+" ") || !strings.Contains(got[0], words)) {
		t.Errorf("warnings %q; want %q", got, words)
	}
	return mesh
}
