package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"tfsecrets/internal/fault"
)

// archive packs names and contents, given in turn, beside a Chart.yaml.
func archive(tb testing.TB, name string, files ...string) []byte {
	tb.Helper()
	var out bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	require.NoError(tb, err)
	w := tar.NewWriter(zipped)
	for files = append(files, "Chart.yaml", "name: "+name); len(files) > 0; files = files[2:] {
		require.NoError(tb, w.WriteHeader(&tar.Header{Name: name + "/" + files[0], Size: int64(len(files[1]))}))
		_, err := w.Write([]byte(files[1]))
		require.NoError(tb, err)
	}
	require.NoError(tb, w.Close())
	require.NoError(tb, zipped.Close())
	return out.Bytes()
}

func TestUnpackedSizeIsBoundedAcrossSubcharts(t *testing.T) {
	half := string(archive(t, "sub", "zeros", string(make([]byte, maxUnpacked/2+1))))
	open := func(files ...string) error {
		path := filepath.Join(t.TempDir(), "top.tgz")
		require.NoError(t, os.WriteFile(path, archive(t, "top", files...), 0o600))
		_, err := Open(t.Context(), Reference{Chart: path})
		return err
	}
	require.NoError(t, open("charts/a.tgz", half))
	require.ErrorContains(t, open("charts/a.tgz", half, "charts/b.tgz", half), "charts/b.tgz: unpacks to more than the limit of 100 MiB")
}

func FuzzArchive(f *testing.F) {
	whole, err := gzip.NewReader(bytes.NewReader(archive(f, "top", Values, "a: 1", "charts/sub.tgz", string(archive(f, "sub")), "charts/x/Chart.yaml", "name: x")))
	require.NoError(f, err)
	var seed bytes.Buffer
	_, err = seed.ReadFrom(whole)
	require.NoError(f, err)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, tarball []byte) {
		var zipped bytes.Buffer
		w, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
		_, _ = w.Write(tarball)
		require.NoError(t, w.Close())
		budget := 1 << 20
		files, err := unpack(zipped.Bytes(), &budget)
		var c *Chart
		if err == nil {
			c, err = assemble(files, &budget, 0)
		}
		if err != nil {
			require.NotContains(t, fault.Of(err).Cause, "unexpected failure")
			return
		}
		require.GreaterOrEqual(t, budget, 0)
		c.pair(true)
		for _, each := range c.All() {
			require.NotEmpty(t, each.Mounts())
		}
	})
}
